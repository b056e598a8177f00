//! What is remembered of one caller, so that their calls need no `chainId`.

use std::ops::RangeInclusive;

use crate::brake::Brake;
use crate::call::{Numbering, StepCall};
use crate::model::{ArtifactId, Chain, ChainKey, Digest, Place, Position, Status, Step};
use crate::read::Target;
use crate::store::{ChainBy, StoreResult, Transaction};

/// How many of a caller's chains are remembered.
const MAX_CURSORS: usize = 64;

#[derive(Debug, Default, Clone)]
pub struct Caller {
    /// The chains that they wrote, latest last.
    pub(super) cursors: Vec<ChainCursor>,
    /// What they resumed since their last write, if their next step goes on from it.
    pub(super) resumed: Option<Resumption>,
    pub(super) last_read: Option<ChainKey>,
    pub(super) last_numbering: Numbering,
    pub(super) last_call: Option<(Digest, Place)>,
    /// The count of their last [`Turn`](crate::context::Turn) here.
    pub(super) turn: Option<u32>,
    /// What they would be if their last commit, which was not confirmed, did go through.
    unconfirmed: Option<Box<Self>>,
    pub(crate) brake: Brake,
}

#[derive(Debug, Clone, Copy)]
pub enum Resumption {
    Chain(ChainKey),
    Artifact(ArtifactId),
}

/// Where a caller left a chain.
#[derive(Debug, Clone)]
pub struct ChainCursor {
    pub chain: ChainKey,
    pub status: Status,
    /// The number of the last step that was put in it.
    pub number: u32,
    /// The numbers that its real writer may have reached, if a toss-up went the wrong way.
    pub possible: RangeInclusive<u32>,
    /// The last step that surely belongs to it.
    pub sure: Position,
    /// The total as that step stated it, and as the last reply gave it: a caller may repeat either.
    pub totals: [u32; 2],
    /// It was over before a later chain began, so its writer has probably moved on.
    pub is_left: bool,
}

impl ChainCursor {
    pub fn new(place: Place, number: u32, totals: [u32; 2], status: Status) -> Self {
        let (chain, sure, possible) = (place.chain, place.position, number..=number);
        Self { chain, status, number, possible, sure, totals, is_left: false }
    }

    fn widen(&mut self, number: u32) {
        self.possible = number.min(*self.possible.start())..=number.max(*self.possible.end());
    }
}

impl Caller {
    /// The chain that they wrote last, or resumed since.
    pub(crate) fn latest(&self) -> Option<ChainKey> {
        match self.resumed {
            Some(Resumption::Chain(chain)) => Some(chain),
            _ => self.cursors.last().map(|cursor| cursor.chain),
        }
    }

    pub(super) fn cursor(&self, chain: ChainKey) -> Option<&ChainCursor> {
        self.cursors.iter().rev().find(|cursor| cursor.chain == chain)
    }

    /// The latest chain that they left unfinished and that still is, other than `except`.
    pub(super) fn unfinished(
        &self,
        transaction: &mut dyn Transaction,
        except: Option<ChainKey>,
    ) -> StoreResult<Option<Chain>> {
        let open = self.cursors.iter().rev().filter(|cursor| cursor.status == Status::Open);
        for cursor in open.filter(|cursor| Some(cursor.chain) != except) {
            let chain = transaction.peek(cursor.chain)?;
            if chain.as_ref().is_some_and(|chain| chain.head.status == Status::Open) {
                return Ok(chain);
            }
        }
        Ok(None)
    }

    pub(super) fn last_call_if(&self, digest: &Digest) -> Option<Place> {
        self.last_call.as_ref().filter(|(last, _)| last == digest).map(|&(_, place)| place)
    }

    /// `rivals` are the other chains that the step may just as well have been meant for.
    pub(super) fn wrote_step(
        &mut self,
        place: Place,
        step: &Step,
        call: &StepCall,
        rivals: &[ChainKey],
    ) {
        let (number, totals) = (step.number.0, [call.total.unwrap_or(step.total), step.total]);
        let status = if step.next_needed { Status::Open } else { Status::Finished };
        let mut cursor = match self.cursor(place.chain).filter(|_| !rivals.is_empty()) {
            Some(known) => {
                let totals = [known.totals[0], step.total];
                ChainCursor { number, status, totals, is_left: false, ..known.clone() }
            }
            None => ChainCursor::new(place, number, totals, status),
        };
        cursor.widen(number);
        self.cursors
            .iter_mut()
            .filter(|it| rivals.contains(&it.chain))
            .for_each(|it| it.widen(number));
        self.wrote(place, &step.digest, cursor);
        self.last_numbering = Numbering::of(call);
    }

    pub(super) fn concluded(&mut self, place: Place, digest: &Digest) {
        let status = Status::Concluded;
        let cursor = match self.cursor(place.chain) {
            Some(known) => ChainCursor { status, ..known.clone() },
            None => ChainCursor::new(place, 0, [0; 2], status),
        };
        self.wrote(place, digest, cursor);
    }

    fn wrote(&mut self, place: Place, digest: &Digest, cursor: ChainCursor) {
        self.make_latest(cursor);
        (self.resumed, self.last_read) = (None, None);
        self.last_call = Some((digest.clone(), place));
    }

    pub(super) fn make_latest(&mut self, cursor: ChainCursor) {
        match self.cursors.iter().rposition(|known| known.chain == cursor.chain) {
            Some(at) => drop(self.cursors.remove(at)),
            None => self.cursors.iter_mut().for_each(|known| {
                known.is_left |=
                    known.status != Status::Open && known.possible.start() == known.possible.end();
            }),
        }
        if self.cursors.len() >= MAX_CURSORS {
            let oldest = self.cursors.iter().position(|known| known.is_left).unwrap_or(0);
            self.cursors.remove(oldest);
        }
        self.cursors.push(cursor);
    }

    /// Keeps what a commit would have made of them, where the store could not say if it held.
    pub(crate) fn or_perhaps(self, mut after: Self) -> Self {
        after.unconfirmed = None;
        Self { unconfirmed: Some(Box::new(after)), ..self }
    }

    /// Finds out whether an unconfirmed commit went through, so that its call can be sent again.
    pub(super) fn confirm(&mut self, transaction: &mut dyn Transaction) -> StoreResult<()> {
        let Some(after) = &self.unconfirmed else { return Ok(()) };
        let mut is_saved = false;
        // The chain's lock waits for a commit that is still on its way.
        if let Some((digest, place)) = &after.last_call
            && transaction.chain(ChainBy::Key(place.chain))?.is_some()
        {
            is_saved = transaction.entry(*place)?.is_some_and(|it| it.digest() == Some(digest));
        }
        if let Some(after) = self.unconfirmed.take().filter(|_| is_saved) {
            *self = *after;
        }
        Ok(())
    }

    /// Notes a resume, and says whether their next step goes on from it.
    pub fn resume(
        &mut self,
        transaction: &mut dyn Transaction,
        target: &Target,
    ) -> StoreResult<bool> {
        self.last_read = Some(target.chain().key);
        let resumption = match target {
            Target::Artifact(artifact) => Resumption::Artifact(artifact.conclusion.artifact),
            Target::Chain(chain) if chain.head.status == Status::Concluded => return Ok(false),
            Target::Chain(chain) => Resumption::Chain(chain.key),
        };
        if self.unfinished(transaction, None)?.is_some() {
            return Ok(false);
        }
        self.resumed = Some(resumption);
        Ok(true)
    }
}
