//! Bounds the store's memory: chains that were used longest ago go first, and none grows for ever.

use std::collections::HashMap;

use seqthink_core::answer::Answer;
use seqthink_core::model::{Chain, ChainKey, Position};
use seqthink_core::store::{MemoryStore, Store, StoreResult};
use serde_json::{Value, json};

const TOTAL_BYTES: usize = 32 << 20;
/// Dropping stops here, so that it is done in batches.
const TRIMMED_BYTES: usize = TOTAL_BYTES / 4 * 3;
/// Small enough that a full chain can still be read while the next one is written.
const CHAIN_BYTES: usize = TOTAL_BYTES / 2;

// What the store and its indexes hold beyond the text itself.
const CHAIN_OVERHEAD: usize = 2048;
const VALUE_OVERHEAD: usize = 80;
const DEAD_END_FACTOR: usize = 32;

#[derive(Default)]
pub struct Budget {
    chains: HashMap<ChainKey, Usage>,
    bytes: usize,
    calls: u64,
}

#[derive(Default)]
struct Usage {
    bytes: usize,
    counted_to: Position,
    last_call: u64,
}

impl Budget {
    /// Counts what a call stored, makes room, and says how many chains that dropped.
    pub fn settle(&mut self, answer: &Answer, store: &mut MemoryStore) -> StoreResult<usize> {
        let Some((chain, bytes)) = footprint(answer) else { return Ok(0) };
        self.calls += 1;
        let usage = self.chains.entry(chain.key).or_default();
        usage.last_call = self.calls;
        // A retry or a resume stores nothing.
        if usage.counted_to == chain.head.last {
            return Ok(0);
        }
        let added = bytes + if usage.bytes == 0 { CHAIN_OVERHEAD } else { 0 };
        usage.counted_to = chain.head.last;
        usage.bytes += added;
        self.bytes += added;
        if usage.bytes >= CHAIN_BYTES {
            store.seal(chain.key, is_full(chain))?;
        }
        if self.bytes > TOTAL_BYTES { self.trim(chain.key, store) } else { Ok(0) }
    }

    fn trim(&mut self, in_use: ChainKey, store: &mut MemoryStore) -> StoreResult<usize> {
        let mut others: Vec<_> = (self.chains.iter().filter(|&(&key, _)| key != in_use))
            .map(|(&key, usage)| (usage.last_call, key, usage.bytes))
            .collect();
        others.sort_unstable();
        let mut dropped = 0;
        for (_, key, bytes) in others {
            if self.bytes <= TRIMMED_BYTES {
                break;
            }
            store.remove_chain(key)?;
            self.chains.remove(&key);
            self.bytes -= bytes;
            dropped += 1;
        }
        Ok(dropped)
    }
}

/// The chain that a call used, and about how much memory its entry takes.
fn footprint(answer: &Answer) -> Option<(&Chain, usize)> {
    match answer {
        Answer::Step(it) => {
            let dead_end =
                it.step.findings.iter().map(|it| it.label.len() * DEAD_END_FACTOR).sum::<usize>();
            Some((&it.chain, size_of_json(&json!(it.step)) + dead_end))
        }
        Answer::Concluded { artifact: it, .. } => {
            Some((&it.chain, size_of_json(&json!(it.conclusion))))
        }
        Answer::Resumed(it) => it.target.as_ref().map(|target| (target.chain(), 0)),
        Answer::Found(_) | Answer::Retracted(..) | Answer::Saved => None,
    }
}

fn size_of_json(value: &Value) -> usize {
    let inside = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(size_of_json).sum(),
        Value::Object(fields) => fields.iter().map(|(key, it)| key.len() + size_of_json(it)).sum(),
        _ => 0,
    };
    VALUE_OVERHEAD + inside
}

fn is_full(chain: &Chain) -> String {
    format!(
        "Chain {:?} has reached this plugin's limit of {} MiB, so this was not saved. It can still \
         be resumed. Go on in a new chain: send step 1 with no chainId.",
        chain.handle(),
        CHAIN_BYTES >> 20
    )
}
