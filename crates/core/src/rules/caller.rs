//! What is remembered of one caller, so that their calls need no `chainId`.

use std::collections::BTreeSet;

use crate::brake::Brake;
use crate::call::StepCall;
use crate::model::{ArtifactId, ChainKey, Digest, Place, Status, Step};
use crate::read::Target;
use crate::store::{ChainBy, StoreResult, Transaction};

/// How many of a caller's chains are remembered.
const TRAILS: usize = 64;

#[derive(Debug, Default, Clone)]
pub struct Caller {
    /// The chains that they wrote, latest last.
    trails: Vec<Trail>,
    /// What they resumed since their last write.
    pub(super) resumed: Option<Resumption>,
    last_call: Option<(Digest, Place)>,
    pub(super) brake: Brake,
    /// The dead ends that they were told of, by the chain that they were in.
    pub(super) warned: BTreeSet<(ChainKey, Place)>,
}

#[derive(Debug, Clone, Copy)]
pub enum Resumption {
    Chain(ChainKey),
    Artifact(ArtifactId),
}

/// Where a caller left a chain.
#[derive(Debug, Clone, Copy)]
pub struct Trail {
    pub chain: ChainKey,
    number: u32,
    /// The total as stated, and as raised to the number: a caller may repeat either.
    totals: [u32; 2],
    is_open: bool,
}

impl Trail {
    /// Whether a step has the next number and the same total.
    pub fn is_followed_by(&self, call: &StepCall) -> bool {
        call.number.is_some_and(|number| number.0.checked_sub(1) == Some(self.number))
            && call.total.is_none_or(|total| self.totals.contains(&total))
    }
}

impl Caller {
    /// The chain that they wrote last, or resumed since.
    pub(crate) fn latest(&self) -> Option<ChainKey> {
        match self.resumed {
            Some(Resumption::Chain(chain)) => Some(chain),
            _ => self.trails.last().map(|trail| trail.chain),
        }
    }

    pub(super) fn trail(&self, chain: ChainKey) -> Option<&Trail> {
        self.trails.iter().rev().find(|trail| trail.chain == chain)
    }

    /// The chains that they left unfinished, latest first. Someone else may have finished one.
    pub(super) fn open_trails(&self) -> impl Iterator<Item = &Trail> {
        self.trails.iter().rev().filter(|trail| trail.is_open)
    }

    pub(super) fn last_call_if(&self, digest: &Digest) -> Option<Place> {
        self.last_call.as_ref().filter(|(last, _)| last == digest).map(|&(_, place)| place)
    }

    pub(super) fn wrote_step(&mut self, place: Place, step: &Step, stated_total: Option<u32>) {
        let totals = [stated_total.unwrap_or(step.total), step.total];
        let (number, is_open) = (step.number.0, step.next_needed);
        self.wrote(place, &step.digest, Trail { chain: place.chain, number, totals, is_open });
    }

    pub(super) fn concluded(&mut self, place: Place, digest: &Digest) {
        let fresh = Trail { chain: place.chain, number: 0, totals: [0; 2], is_open: false };
        let trail = self.trail(place.chain).map_or(fresh, |&it| Trail { is_open: false, ..it });
        self.wrote(place, digest, trail);
    }

    fn wrote(&mut self, place: Place, digest: &Digest, trail: Trail) {
        self.trails.retain(|known| known.chain != trail.chain);
        if self.trails.len() >= TRAILS {
            let oldest = self.trails.iter().position(|known| !known.is_open).unwrap_or(0);
            let forgotten = self.trails.remove(oldest).chain;
            self.warned.retain(|&(chain, _)| chain != forgotten);
        }
        self.trails.push(trail);
        self.resumed = None;
        self.last_call = Some((digest.clone(), place));
    }

    /// Notes a resume, and says whether their next step goes on from it.
    pub fn resume(
        &mut self,
        transaction: &mut dyn Transaction,
        target: &Target,
    ) -> StoreResult<bool> {
        let resumption = match target {
            Target::Artifact(artifact) => Resumption::Artifact(artifact.conclusion.artifact),
            Target::Chain(chain) if chain.head.status == Status::Concluded => return Ok(false),
            Target::Chain(chain) => Resumption::Chain(chain.key),
        };
        for trail in self.open_trails() {
            let chain = transaction.chain(ChainBy::Key(trail.chain))?;
            if chain.is_some_and(|chain| chain.head.status == Status::Open) {
                return Ok(false);
            }
        }
        self.resumed = Some(resumption);
        Ok(true)
    }
}
