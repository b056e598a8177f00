//! What a store keeps so that entries can be matched by meaning. It knows nothing of vectors but
//! their bytes.

use std::ops::RangeInclusive;

use super::StoreResult;
use crate::model::{ChainKey, Place, ProjectId, Timestamp};

/// The vectors of one model, and a queue of the chains that may lack some. Derived from entries, so
/// it can be rebuilt. Changes need a write transaction.
pub trait VectorIndex {
    /// The model that made the vectors. `None` in a store that has never met one.
    fn model(&mut self) -> StoreResult<Option<String>>;

    /// Discards every vector and claim, and queues every chain for this model.
    fn reset(&mut self, model: &str) -> StoreResult<()>;

    /// Queues those of the chains that exist, unless the store has never met a model.
    fn enqueue(&mut self, chains: &[ChainKey]) -> StoreResult<()>;

    /// The newest queued chain that was not claimed at a `busy` time.
    fn next_queued(&mut self, busy: &RangeInclusive<Timestamp>) -> StoreResult<Option<ChainKey>>;

    /// Takes a chain if it is queued, and was not claimed at a `busy` time.
    fn claim(&mut self, claim: Claim, busy: &RangeInclusive<Timestamp>) -> StoreResult<bool>;

    /// Adds or replaces a block, and ends the claim. The chain stays queued if it has an entry at
    /// `next`. Does nothing if the claim has been lost.
    fn save_block(&mut self, claim: Claim, block: &Block, next: Place) -> StoreResult<()>;

    fn last_block(&mut self, chain: ChainKey) -> StoreResult<Option<Block>>;

    /// The blocks that start at these places, in any order, without those that do not exist.
    fn blocks(&mut self, starts: &[Place]) -> StoreResult<Vec<Block>>;

    /// Shows the start and the sketches of each block, in one project or in all, in any order.
    fn scan(
        &mut self,
        project: Option<&ProjectId>,
        visit: &mut dyn FnMut(Place, &[u8]),
    ) -> StoreResult<()>;
}

/// One process's hold on a queued chain, which keeps others from doing the same work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Claim {
    pub chain: ChainKey,
    pub at: Timestamp,
}

/// What is kept for a run of one chain's entries.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Block {
    pub start: Place,
    pub vectors: Vec<u8>,
    /// An eighth of the size of the vectors, and stored apart, since a query reads all of these.
    pub sketches: Vec<u8>,
}
