//! The memory store's vectors. Rolling back undoes none of this, as with the word index.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::MemoryStore;
use crate::model::{ChainKey, Place, Position, ProjectId, Timestamp};
use crate::store::{Block, Claim, StoreResult, VectorIndex};

#[derive(Default)]
pub struct MemoryVectors {
    model: Option<String>,
    /// With the time of each chain's claim.
    queue: BTreeMap<ChainKey, Option<Timestamp>>,
    blocks: BTreeMap<ChainKey, BTreeMap<Position, Block>>,
}

impl MemoryVectors {
    pub fn remove_chain(&mut self, chain: ChainKey) {
        self.queue.remove(&chain);
        self.blocks.remove(&chain);
    }
}

fn is_free(claimed: Option<Timestamp>, busy: &RangeInclusive<Timestamp>) -> bool {
    claimed.is_none_or(|at| !busy.contains(&at))
}

impl VectorIndex for MemoryStore {
    fn model(&mut self) -> StoreResult<Option<String>> {
        Ok(self.vectors.model.clone())
    }

    fn reset(&mut self, model: &str) -> StoreResult<()> {
        let queue = self.logs.keys().map(|&chain| (chain, None)).collect();
        self.vectors = MemoryVectors { model: Some(model.into()), queue, blocks: BTreeMap::new() };
        Ok(())
    }

    fn enqueue(&mut self, chains: &[ChainKey]) -> StoreResult<()> {
        for chain in chains {
            if self.vectors.model.is_some() && self.logs.contains_key(chain) {
                self.vectors.queue.entry(*chain).or_default();
            }
        }
        Ok(())
    }

    fn next_queued(&mut self, busy: &RangeInclusive<Timestamp>) -> StoreResult<Option<ChainKey>> {
        let newest = self.vectors.queue.iter().rfind(|&(_, &claimed)| is_free(claimed, busy));
        Ok(newest.map(|(&chain, _)| chain))
    }

    fn claim(&mut self, claim: Claim, busy: &RangeInclusive<Timestamp>) -> StoreResult<bool> {
        let free = self.vectors.queue.get_mut(&claim.chain).filter(|it| is_free(**it, busy));
        Ok(free.map(|claimed| *claimed = Some(claim.at)).is_some())
    }

    fn save_block(&mut self, claim: Claim, block: &Block, next: Place) -> StoreResult<()> {
        let MemoryVectors { queue, blocks, .. } = &mut self.vectors;
        if queue.get(&claim.chain) == Some(&Some(claim.at)) {
            blocks.entry(claim.chain).or_default().insert(block.start.position, block.clone());
            queue.remove(&claim.chain);
            let log = self.logs.get(&claim.chain);
            queue.extend(
                log.filter(|it| next.position <= it.chain.head.last).map(|_| (claim.chain, None)),
            );
        }
        Ok(())
    }

    fn last_block(&mut self, chain: ChainKey) -> StoreResult<Option<Block>> {
        Ok(self.vectors.blocks.get(&chain).and_then(|own| own.values().next_back()).cloned())
    }

    fn blocks(&mut self, starts: &[Place]) -> StoreResult<Vec<Block>> {
        let block = |start: &Place| self.vectors.blocks.get(&start.chain)?.get(&start.position);
        Ok(starts.iter().filter_map(block).cloned().collect())
    }

    fn scan(
        &mut self,
        project: Option<&ProjectId>,
        visit: &mut dyn FnMut(Place, &[u8]),
    ) -> StoreResult<()> {
        let logs =
            self.logs.values().filter(|log| project.is_none_or(|it| *it == log.chain.project));
        let blocks = logs.filter_map(|log| self.vectors.blocks.get(&log.chain.key));
        blocks.flat_map(BTreeMap::values).for_each(|block| visit(block.start, &block.sketches));
        Ok(())
    }
}
