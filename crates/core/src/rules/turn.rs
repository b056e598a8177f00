//! Lets a caller's calls go to any replica of a server, though each replica has its own memory.

use super::caller::{Caller, ChainCursor, Resumption};
use crate::answer::{Answer, Resumed};
use crate::call::{Call, Numbering};
use crate::context::{Context, Turn};
use crate::model::{Chain, ChainId};
use crate::read::{self, Target};
use crate::store::{ChainBy, ChainOrder, ChainQuery, StoreResult, Transaction};
use crate::{Error, Result};

/// How many of the project's latest chains are looked through for a conversation's own.
const RECENT_CHAINS: usize = 128;

impl Turn {
    /// `random` keeps a process from being taken for an earlier one of the same conversation.
    pub fn first(random: u32) -> Self {
        Self { count: random, ..Self::default() }
    }

    /// The turn that follows a call.
    pub fn after(self, call: &Call, answer: &Result<Answer>) -> Self {
        let mut next = Self { count: self.count.wrapping_add(1), ..self };
        let wrote = |chain: &Chain, numbering| Self {
            latest: Some(chain.id),
            numbering,
            ..Self::first(next.count)
        };
        match (call, answer) {
            (Call::Step(call), Ok(Answer::Step(it))) => {
                next = wrote(&it.chain, Numbering::of(call))
            }
            (_, Ok(Answer::Concluded { artifact, .. })) => {
                next = wrote(&artifact.chain, next.numbering);
            }
            (_, Ok(Answer::Resumed(Resumed { target: Some(target), is_adopted: true, .. }))) => {
                (next.resumed_chain, next.resumed_artifact) = match target {
                    Target::Chain(chain) => (Some(chain.id), None),
                    Target::Artifact(artifact) => (None, Some(artifact.conclusion.artifact)),
                };
            }
            (_, Err(Error::Store(_))) => next.is_in_doubt |= call.writes(),
            _ => {}
        }
        next
    }
}

impl Caller {
    /// Learns from the store what the caller did through other replicas, if they did anything.
    pub(crate) fn catch_up(
        &mut self,
        transaction: &mut dyn Transaction,
        context: &Context,
        call: &Call,
    ) -> StoreResult<()> {
        let Some(turn) = &context.turn else { return Ok(()) };
        let is_next = self.turn.replace(turn.count) == Some(turn.count.wrapping_sub(1));
        self.last_numbering = turn.numbering;
        if turn.resumed_chain.is_none() && turn.resumed_artifact.is_none() {
            self.resumed = None;
        }
        if is_next && !turn.is_in_doubt {
            return Ok(());
        }
        // The chain's lock waits for a commit that is still on its way through another replica.
        let mut named = |id: Option<ChainId>| -> StoreResult<_> {
            let chain = id.map(|id| transaction.chain(ChainBy::Id(id))).transpose()?.flatten();
            Ok(chain.filter(|chain| context.scope.reaches(chain)))
        };
        let (latest, resumed) = (named(turn.latest)?, named(turn.resumed_chain)?);
        let (recent, conversation) = (recent_chains(transaction, context)?, context.conversation());
        let (own, others): (Vec<_>, Vec<_>) = recent.into_iter().partition(|it| {
            conversation.as_ref().is_some_and(|id| it.head.conversations.contains(id))
        });

        let digest = match call {
            Call::Step(call) if turn.is_in_doubt => Some(call.digest()),
            Call::Conclude(call) if turn.is_in_doubt => Some(call.digest()),
            _ => None,
        };
        let has_this_call = |chain: &&Chain| {
            chain.head.tip(&context.author).is_some_and(|tip| Some(&tip.digest) == digest.as_ref())
        };
        // Only a step names its conversation, so a lone conclusion is known by its author alone.
        let without_steps = others.iter().filter(|it| it.head.steps == 0);
        let stored = own.iter().chain(&resumed).chain(without_steps).find(has_this_call);
        for chain in own.iter().rev().chain(&latest).chain(stored) {
            let found = cursor_in(transaction, chain, &context.author)?;
            let known = self.cursor(chain.key).cloned();
            let is_unmoved =
                |it: &ChainCursor| (it.number, it.status) == (found.number, found.status);
            self.make_latest(known.filter(is_unmoved).unwrap_or(found));
        }
        self.last_call = stored.or(latest.as_ref()).and_then(|chain| {
            let tip = chain.head.tip(&context.author)?;
            Some((tip.digest.clone(), chain.place(tip.position)))
        });
        self.resumed = resumed.map(|chain| Resumption::Chain(chain.key));
        if let Some(id) = turn.resumed_artifact {
            let found = read::find_artifact(transaction, &context.scope, &id.to_string())?;
            self.resumed = found.map(|_| Resumption::Artifact(id));
        }
        Ok(())
    }
}

/// The project's latest chains, among which a conversation's own are looked for.
pub(super) fn recent_chains(
    transaction: &mut dyn Transaction,
    context: &Context,
) -> StoreResult<Vec<Chain>> {
    let (project, order) = (&context.scope.project.id, ChainOrder::Recent { before: None });
    transaction.chains(&ChainQuery { project: Some(project), order, limit: RECENT_CHAINS })
}

/// Where an author left a chain, by what is stored.
pub(super) fn cursor_in(
    transaction: &mut dyn Transaction,
    chain: &Chain,
    author: &str,
) -> StoreResult<ChainCursor> {
    let head = &chain.head;
    let place = chain.place(head.tip(author).map_or(head.last, |it| it.position));
    let entry = transaction.entry(place)?;
    let step = entry.as_ref().and_then(|it| it.step());
    let number = step.map_or(head.highest_number, |it| it.number.0);
    Ok(ChainCursor::new(place, number, [head.total; 2], head.status))
}
