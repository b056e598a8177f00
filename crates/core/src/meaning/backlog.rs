//! Gives entries their vectors: claim a batch, embed it outside any transaction, and save it.

use std::ops::RangeInclusive;

use super::vector::{DIMENSIONS, SKETCH_BYTES};
use super::{Embedder, Unavailable, Vector};
use crate::model::{Body, Entry, Place, Position, Timestamp};
use crate::store::{Access, Block, Claim, Store, StoreResult};

/// Most chains fit in one block, and a query's work is bounded however long a chain is.
pub(super) const BLOCK_ENTRIES: u32 = 32;
/// After this long, a claim is taken to be that of a process that has ended.
const CLAIM_MILLISECONDS: i64 = 30_000;

/// The texts that one block lacks vectors for.
pub struct Batch {
    claim: Claim,
    block: Block,
    texts: Vec<Option<String>>,
}

pub struct EmbeddedBatch {
    claim: Claim,
    block: Block,
}

impl Batch {
    /// The newest work that no other process has in hand. `None` if there is none, and then
    /// nothing is written.
    pub fn claim(store: &mut dyn Store, model: &str, now: Timestamp) -> StoreResult<Option<Self>> {
        // A claim from the far future is that of a wrong clock, and must not hide a chain for good.
        let busy = Timestamp(now.0 - CLAIM_MILLISECONDS)..=Timestamp(now.0 + CLAIM_MILLISECONDS);
        Self::claim_unless(store, model, now, &busy)
    }

    /// Like [`Self::claim`], but once nothing else is left it takes over what others have in hand.
    pub fn seize(store: &mut dyn Store, model: &str, now: Timestamp) -> StoreResult<Option<Self>> {
        match Self::claim(store, model, now)? {
            None => Self::claim_unless(store, model, now, &(now..=Timestamp(now.0 - 1))),
            free => Ok(free),
        }
    }

    fn claim_unless(
        store: &mut dyn Store,
        model: &str,
        now: Timestamp,
        busy: &RangeInclusive<Timestamp>,
    ) -> StoreResult<Option<Self>> {
        while !store.is_read_only() {
            let mut reading = store.begin(Access::Read)?;
            let is_ours = reading.vectors().model()?.as_deref() == Some(model);
            let chain = reading.vectors().next_queued(busy)?;
            drop(reading);
            if is_ours && chain.is_none() {
                break;
            }
            let mut writing = store.begin(Access::Write)?;
            let vectors = writing.vectors();
            if vectors.model()?.as_deref() != Some(model) {
                vectors.reset(model)?;
            }
            let claim = vectors.next_queued(busy)?.map(|chain| Claim { chain, at: now });
            let is_won = claim.map_or(Ok(false), |claim| vectors.claim(claim, busy))?;
            writing.commit()?;
            if let Some(claim) = claim.filter(|_| is_won) {
                return Self::read(store, claim).map(Some);
            }
        }
        Ok(None)
    }

    fn read(store: &mut dyn Store, claim: Claim) -> StoreResult<Self> {
        let mut transaction = store.begin(Access::Read)?;
        let empty = |start| Block { start, vectors: Vec::new(), sketches: Vec::new() };
        let block = match transaction.vectors().last_block(claim.chain)? {
            None => empty(Place { chain: claim.chain, position: Position::FIRST }),
            Some(full) if length(&full) == BLOCK_ENTRIES => empty(next_place(&full)),
            Some(open) => open,
        };
        let last = Position(block.start.position.0 + BLOCK_ENTRIES - 1);
        let entries = transaction.entries(claim.chain, next_place(&block).position..=last)?;
        Ok(Self { claim, block, texts: entries.iter().map(text_of).collect() })
    }

    pub fn entries(&self) -> usize {
        self.texts.len()
    }

    /// The slow part, which needs no store and may run on another thread.
    pub fn embed(self, embedder: &dyn Embedder) -> Result<EmbeddedBatch, Unavailable> {
        let Self { claim, mut block, texts } = self;
        for text in texts {
            let vector = text.map_or(Ok(None), |text| embedder.embed(&text))?;
            block.vectors.extend(vector.as_ref().map_or([0; DIMENSIONS], Vector::pack));
            block.sketches.extend(vector.as_ref().map_or([0; SKETCH_BYTES], Vector::sketch));
        }
        Ok(EmbeddedBatch { claim, block })
    }
}

impl EmbeddedBatch {
    pub fn save(&self, store: &mut dyn Store) -> StoreResult<()> {
        let mut transaction = store.begin(Access::Write)?;
        transaction.vectors().save_block(self.claim, &self.block, next_place(&self.block))?;
        transaction.commit()
    }
}

fn length(block: &Block) -> u32 {
    (block.vectors.len() / DIMENSIONS) as u32
}

fn next_place(block: &Block) -> Place {
    Place { position: Position(block.start.position.0 + length(block)), ..block.start }
}

/// Headings come first, since a model reads only the start of a long text. A tool's output says
/// little about a subject, and is left to words.
fn text_of(entry: &Entry) -> Option<String> {
    let parts: Vec<&str> = match &entry.body {
        Body::Step(step) => step
            .findings
            .iter()
            .map(|it| &it.label)
            .chain([&step.text])
            .map(String::as_str)
            .collect(),
        Body::Conclusion(it) => vec![&it.title, &it.text],
        _ => return None,
    };
    Some(parts.join("\n"))
}
