//! Tells a call that was sent again from a new one that says the same. In doubt it is new, since a
//! double is better than a loss.

use super::Writer;
use crate::Result;
use crate::model::{Chain, Digest, Entry, FileRef};
use crate::store::{ChainBy, FindingRow};

/// How long a call may be sent again once other entries have followed it.
const WINDOW_MILLIS: i64 = 2 * 60 * 1000;

impl Writer<'_> {
    /// The entry that an equal call made: the author's last in a chain, or else the caller's last.
    pub(super) fn original(
        &mut self,
        chain: Option<&Chain>,
        digest: &Digest,
    ) -> Result<Option<(Chain, Entry)>> {
        let found = match (chain, self.caller.last_call_if(digest)) {
            (Some(chain), _) => {
                let tip = chain.head.tip(&self.context.author).filter(|tip| tip.digest == *digest);
                tip.map(|tip| (chain.clone(), tip.position))
            }
            (None, Some(place)) => {
                self.transaction.chain(ChainBy::Key(place.chain))?.map(|it| (it, place.position))
            }
            (None, None) => None,
        };
        let Some((chain, position)) = found else { return Ok(None) };
        let (entry, now) = (self.transaction.entry(chain.place(position))?, self.env.now());
        let is_fresh = |entry: &Entry| {
            position == chain.head.last
                || (0..WINDOW_MILLIS).contains(&now.0.saturating_sub(entry.at.0))
        };
        Ok(entry.filter(is_fresh).map(|entry| (chain, entry)))
    }

    /// Whether storing a step again would change nothing that the original recorded.
    pub(super) fn still_holds(
        &mut self,
        (chain, entry): &(Chain, Entry),
        files: &[FileRef],
        withdraws: &[String],
    ) -> Result<bool> {
        for id in withdraws.iter().filter_map(|id| id.parse().ok()) {
            if self.finding(id, Some(&chain.project))?.is_some_and(|row| row.stands()) {
                return Ok(false);
            }
        }
        let Some(step) = entry.step() else { return Ok(false) };
        Ok(step.files == self.hashed_for(chain, files.to_vec())
            && (step.findings.is_empty()
                || self.findings_at(chain, entry.position)?.iter().all(FindingRow::stands)))
    }
}
