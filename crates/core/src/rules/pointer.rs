//! Which step a number means, where numbers repeat.

use super::Writer;
use crate::Result;
use crate::answer::{Notice, NoticeKind};
use crate::model::{Chain, Entry, Pointer, Position, StepNumber};
use crate::store::find_branch;

/// How many of the latest steps with one number are weighed.
pub(super) const CANDIDATES: usize = 256;
/// How many branches up a line is followed.
const MAX_FORKS: usize = 64;

impl Writer<'_> {
    /// The latest step with this number on the line that ends in `branch`, the caller's own before
    /// another author's; else the latest in the chain.
    pub(super) fn point_at(
        &mut self,
        chain: &Chain,
        branch: Option<&str>,
        number: StepNumber,
        notices: &mut Vec<Notice>,
    ) -> Result<Pointer> {
        let candidates = self.transaction.numbered(chain.key, number, CANDIDATES)?;
        let position = match candidates[..] {
            [] => None,
            [only] => Some(only),
            [latest, ..] => Some(self.on_line(chain, branch, &candidates)?.unwrap_or(latest)),
        };
        if position.is_none() {
            notices.push(NoticeKind::UnknownStep.says(format!(
                "This chain has no step {number} to revise or branch from. Your step is saved."
            )));
        }
        Ok(Pointer { number, position })
    }

    fn on_line(
        &mut self,
        chain: &Chain,
        branch: Option<&str>,
        candidates: &[Position],
    ) -> Result<Option<Position>> {
        let line = self.line(chain, branch)?;
        let mut by_another = None;
        for &position in candidates {
            let Some(entry) = self.transaction.entry(chain.place(position))? else { continue };
            let on = branch_of(&entry);
            if line.iter().any(|(branch, end)| *branch == on && position <= *end) {
                if entry.author == self.context.author {
                    return Ok(Some(position));
                }
                by_another = by_another.or(Some(position));
            }
        }
        Ok(by_another)
    }

    /// A branch and each one that it forks from, with the last position that belongs to the line.
    fn line(
        &mut self,
        chain: &Chain,
        branch: Option<&str>,
    ) -> Result<Vec<(Option<String>, Position)>> {
        let mut line = vec![(branch.map(str::to_owned), chain.head.last)];
        while line.len() <= MAX_FORKS
            && let Some((Some(branch), _)) = line.last()
            && let Some(fork) = find_branch(self.transaction, chain, branch)?.and_then(|it| it.from)
            && let Some(parent) = self.transaction.entry(chain.place(fork))?
        {
            line.push((branch_of(&parent), fork));
        }
        Ok(line)
    }
}

fn branch_of(entry: &Entry) -> Option<String> {
    entry.step().and_then(|step| step.branch.clone())
}
