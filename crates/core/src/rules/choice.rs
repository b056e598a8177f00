//! Which chain a step without a `chainId` belongs to.

use std::cmp::Ordering;

use super::Writer;
use super::caller::{ChainCursor, Resumption};
use super::evidence::weigh;
use super::turn::{cursor_in, recent_chains};
use crate::answer::{Notice, NoticeKind};
use crate::call::{Numbering, StepCall};
use crate::model::{Chain, ChainKey, Status, StepNumber};
use crate::store::ChainBy;
use crate::{Result, text};

pub struct ChainChoice {
    pub chain: Chain,
    /// Other chains that nothing ruled out.
    pub rivals: Vec<ChainKey>,
}

impl From<Chain> for ChainChoice {
    fn from(chain: Chain) -> Self {
        Self { chain, rivals: Vec::new() }
    }
}

impl Writer<'_> {
    pub(super) fn choose(
        &mut self,
        call: &StepCall,
        notices: &mut Vec<Notice>,
    ) -> Result<ChainChoice> {
        if let Some(Resumption::Artifact(artifact)) = self.caller.resumed {
            return Ok(self.create(None, Some(artifact))?.into());
        }
        let (before, is_resumed) = (self.caller.last_numbering, self.caller.resumed.is_some());
        let is_first = call.number == Some(StepNumber(1)) && !call.points_back();
        if is_first && before != Numbering::Zero {
            return Ok(self.create(None, None)?.into());
        }
        let last = self.caller.cursors.last();
        if !is_resumed && !last.is_some_and(|it| it.status == Status::Open && follows(call, it)) {
            self.recover_chains()?;
        }
        let starts_anew = call.is_numbered_zero && before == Numbering::Numbered;
        match (self.latest()?, call.number.filter(|_| !is_first)) {
            (Some(latest), _) if is_resumed => Ok(latest.into()),
            (Some(latest), Some(_)) => self.best_fit(latest, call, notices),
            (Some(latest), None) if latest.head.status == Status::Open && !starts_anew => {
                if !is_first {
                    self.note_unfinished(&latest, notices)?;
                }
                Ok(latest.into())
            }
            (_, number) => {
                let chain = self.create(None, None)?;
                if number > Some(StepNumber(1)) || self.context.caller.is_none() {
                    notices.push(NoticeKind::GuessedChain.says(
                        "No earlier step of yours is known here, so this began a new chain. Send \
                         chainId with each step to stay in one chain; sequential_resume with no id \
                         lists the open chains.",
                    ));
                } else if !is_first && !starts_anew {
                    self.note_unfinished(&chain, notices)?;
                }
                Ok(chain.into())
            }
        }
    }

    pub(super) fn latest(&mut self) -> Result<Option<Chain>> {
        let Some(key) = self.caller.latest() else { return Ok(None) };
        Ok(self.transaction.chain(ChainBy::Key(key))?)
    }

    /// Learns of chains that this conversation began before a restart, or through another server.
    pub(super) fn recover_chains(&mut self) -> Result<()> {
        let Some(conversation) = self.context.conversation() else { return Ok(()) };
        let mut unknown = recent_chains(self.transaction, self.context)?;
        unknown
            .truncate(unknown.iter().take_while(|it| self.caller.cursor(it.key).is_none()).count());
        for chain in unknown.iter().rev().filter(|it| it.head.conversations.contains(&conversation))
        {
            self.caller.make_latest(cursor_in(self.transaction, chain, &self.context.author)?);
        }
        Ok(())
    }

    fn note_unfinished(&mut self, chosen: &Chain, notices: &mut Vec<Notice>) -> Result<()> {
        let other = self.caller.unfinished(self.transaction, Some(chosen.key))?;
        notices.extend(other.map(|other| guessed(chosen, &other)));
        Ok(())
    }

    /// Sub-agents that share a connection take turns, and only their steps tell them apart.
    fn best_fit(
        &mut self,
        latest: Chain,
        call: &StepCall,
        notices: &mut Vec<Notice>,
    ) -> Result<ChainChoice> {
        let mut candidates = self.candidates(&latest, call, false)?;
        if candidates.is_empty() {
            candidates = self.candidates(&latest, call, true)?;
            if candidates.is_empty() {
                self.note_unfinished(&latest, notices)?;
                return Ok(latest.into());
            }
            // The writer of the latest chain may just have skipped a number.
            candidates
                .splice(..0, self.caller.cursor(latest.key).map(|it| (latest.clone(), it.clone())));
        }
        let fit: Vec<_> =
            candidates.iter().map(|(chain, cursor)| fits(call, chain, cursor)).collect();
        let (mut best, mut rivals) = (0, Vec::new());
        if candidates.len() > 1 {
            let evidence = weigh(self.transaction, &call.text, call.total, &candidates)?;
            // The last of equals is taken, and candidates come latest first.
            let rank = |at: &usize| (evidence[*at], fit[*at]);
            let by_rank =
                |a: &usize, b: &usize| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal);
            best = (0..fit.len()).rev().max_by(by_rank).unwrap_or(0);
            let others = || (0..fit.len()).filter(|&at| at != best);
            rivals.extend(others().filter(|&at| !evidence[best].outweighs(evidence[at])));
            let is_moved_back = candidates[best].1.is_left;
            let other =
                others().find(|at| fit[*at] || !fit[best] || is_moved_back || rivals.contains(at));
            notices.extend(other.map(|at| guessed(&candidates[best].0, &candidates[at].0)));
        }
        let key = candidates[best].0.key;
        let chain = if key == latest.key { latest } else { self.existing(key)? };
        Ok(ChainChoice {
            chain,
            rivals: rivals.into_iter().map(|at| candidates[at].0.key).collect(),
        })
    }

    /// The caller's chains that a step may follow, latest first: those in use, or those left.
    fn candidates(
        &mut self,
        latest: &Chain,
        call: &StepCall,
        are_left: bool,
    ) -> Result<Vec<(Chain, ChainCursor)>> {
        let mut candidates = Vec::new();
        for cursor in self.caller.cursors.iter().rev().filter(|it| it.is_left == are_left) {
            let chain = match cursor.chain == latest.key {
                true => Some(latest.clone()),
                false if follows(call, cursor) || call.branch.is_some() => {
                    self.transaction.peek(cursor.chain)?
                }
                false => None,
            };
            let chain = chain.filter(|chain| follows(call, cursor) || fits(call, chain, cursor));
            candidates.extend(chain.map(|chain| (chain, cursor.clone())));
        }
        Ok(candidates)
    }
}

/// Whether the step's number follows one that the chain's writer may have reached.
fn follows(call: &StepCall, cursor: &ChainCursor) -> bool {
    call.number.is_none_or(|number| cursor.possible.contains(&number.0.saturating_sub(1)))
}

/// Whether its number follows the chain's last step, or its own branch point there, or it goes on
/// with one of the chain's branches.
fn fits(call: &StepCall, chain: &Chain, cursor: &ChainCursor) -> bool {
    let previous = call.number.map_or(0, |number| number.0.saturating_sub(1));
    let highest = chain.head.highest_number;
    [cursor.number, highest].contains(&previous)
        || call.branch_from.is_some_and(|from| from.0 == previous && previous <= highest)
        || call
            .branch
            .as_ref()
            .is_some_and(|id| chain.head.branch(id).is_some() && previous <= highest)
}

pub(super) fn guessed(chosen: &Chain, other: &Chain) -> Notice {
    let name = |chain: &Chain| match chain.head.title.as_str() {
        "" => format!("the new chain {}", chain.handle()),
        title => format!("{} ({})", chain.handle(), text::quoted(title, usize::MAX)),
    };
    NoticeKind::GuessedChain.says(format!(
        "You have several chains. This went to {} rather than {}. Send the chain's id with each \
         call to be sure.",
        name(chosen),
        name(other),
    ))
}
