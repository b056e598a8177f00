//! Which chain a step without a `chainId` belongs to.

use super::Writer;
use super::caller::Resumption;
use crate::Result;
use crate::answer::{Notice, NoticeKind};
use crate::call::StepCall;
use crate::model::{Chain, Status, StepNumber};
use crate::store::ChainBy;

impl Writer<'_> {
    pub(super) fn choose(&mut self, call: &StepCall, notices: &mut Vec<Notice>) -> Result<Chain> {
        if let Some(Resumption::Artifact(artifact)) = self.caller.resumed {
            return self.create(None, Some(artifact));
        }
        if call.number == Some(StepNumber(1)) && !call.points_back() {
            return self.create(None, None);
        }
        match (self.latest()?, call.number) {
            (Some(latest), Some(_)) => self.latest_or_older(latest, call, notices),
            (Some(latest), None)
                if latest.head.status == Status::Open || self.caller.resumed.is_some() =>
            {
                Ok(latest)
            }
            (_, Some(StepNumber(2..))) => {
                notices.push(NoticeKind::GuessedChain.says(
                    "No earlier step of yours is known here, so this began a new chain. To continue \
                     an earlier one instead, send its chainId; sequential_resume with no id lists \
                     the open chains.",
                ));
                self.create(None, None)
            }
            _ => self.create(None, None),
        }
    }

    pub(super) fn latest(&mut self) -> Result<Option<Chain>> {
        let Some(key) = self.caller.latest() else { return Ok(None) };
        Ok(self.transaction.chain(ChainBy::Key(key))?)
    }

    /// Sub-agents that share a connection take turns, and only their numbers tell them apart.
    fn latest_or_older(
        &mut self,
        latest: Chain,
        call: &StepCall,
        notices: &mut Vec<Notice>,
    ) -> Result<Chain> {
        let Some(older) = self.older_followed(&latest, call)? else { return Ok(latest) };
        let follows_latest =
            self.caller.trail(latest.key).is_some_and(|it| it.is_followed_by(call));
        let (chosen, other) = if follows_latest { (latest, older) } else { (older, latest) };
        notices.push(NoticeKind::GuessedChain.says(format!(
            "You have several chains open. This went to {} ({:?}) rather than {} ({:?}). Send \
             chainId with each step to be sure.",
            chosen.handle(),
            chosen.head.title,
            other.handle(),
            other.head.title,
        )));
        Ok(chosen)
    }

    fn older_followed(&mut self, latest: &Chain, call: &StepCall) -> Result<Option<Chain>> {
        if call.points_back() {
            return Ok(None);
        }
        let older = self.caller.open_trails().filter(|trail| trail.chain != latest.key);
        for trail in older.filter(|trail| trail.is_followed_by(call)) {
            let chain = self.transaction.chain(ChainBy::Key(trail.chain))?;
            if let Some(chain) = chain.filter(|chain| chain.head.status == Status::Open) {
                return Ok(Some(chain));
            }
        }
        Ok(None)
    }
}
