//! Finds the entries nearest to a text: a scan of the sketches, then the vectors of a few blocks.

use std::collections::BTreeMap;

use super::backlog::BLOCK_ENTRIES;
use super::vector::SketchScorer;
use super::{Embedder, Vector};
use crate::model::{ChainKey, Place, Position, ProjectId};
use crate::store::{Block, StoreResult, Transaction};

/// How many blocks are read for their sketches alone.
const CANDIDATES: usize = 32;
/// How many of the places that words found have their blocks read too.
const MAX_WANTED: usize = 256;

/// The cosines of a text with the entries of some blocks.
pub struct Nearest {
    pub(super) blocks: BTreeMap<Place, Cosines>,
    /// How many blocks the scan found vectors in, which is about the number of chains.
    pub(super) rivals: usize,
}

pub(super) struct Cosines {
    /// With the mean of the block's vectors.
    pub mean: f32,
    pub entries: Vec<Option<f32>>,
}

impl Nearest {
    /// Reads the nearest blocks, and those that hold the `wanted` places. `None` where meaning has
    /// nothing to add: there is no model, it cannot read the text, or the store lacks its vectors.
    pub fn find(
        transaction: &mut dyn Transaction,
        embedder: Option<&dyn Embedder>,
        project: Option<&ProjectId>,
        text: &str,
        wanted: impl Iterator<Item = Place>,
        skipped: &[ChainKey],
    ) -> StoreResult<Option<Self>> {
        // The WASM plugin has no model, and must stay small: this leaves the rest out of it.
        let Some(embedder) = embedder.filter(|_| !cfg!(target_family = "wasm")) else {
            return Ok(None);
        };
        let index = transaction.vectors();
        let Some(model) = embedder.model() else { return Ok(None) };
        if index.model()?.as_deref() != Some(model) {
            return Ok(None);
        }
        let Ok(Some(query)) = embedder.embed(text) else { return Ok(None) };

        let (scorer, mut scored) = (SketchScorer::new(&query), Vec::new());
        index.scan(project, &mut |start, sketches| {
            let best = sketches.as_chunks().0.iter().filter_map(|it| scorer.score(it)).max();
            scored.extend(best.filter(|_| !skipped.contains(&start.chain)).map(|it| (it, start)));
        })?;
        scored.sort_unstable();
        let nearest = scored.iter().rev().take(CANDIDATES).map(|&(_, start)| start);
        let mut starts: Vec<_> = nearest.chain(wanted.take(MAX_WANTED).map(block_start)).collect();
        starts.sort_unstable();
        starts.dedup();
        let blocks = index.blocks(&starts)?;
        let blocks = blocks.iter().filter_map(|it| Some((it.start, Cosines::of(it, &query)?)));
        Ok(Some(Self { blocks: blocks.collect(), rivals: scored.len() }))
    }

    pub(super) fn has_vector(&self, place: Place) -> bool {
        let start = block_start(place);
        let at = (place.position.0 - start.position.0) as usize;
        self.blocks.get(&start).is_some_and(|it| matches!(it.entries.get(at), Some(Some(_))))
    }
}

impl Cosines {
    fn of(block: &Block, query: &Vector) -> Option<Self> {
        let vectors: Vec<_> = block.vectors.as_chunks().0.iter().map(Vector::unpack).collect();
        Some(Self {
            mean: query.cosine(&Vector::mean(vectors.iter().flatten())?),
            entries: vectors.iter().map(|it| it.as_ref().map(|it| query.cosine(it))).collect(),
        })
    }

    /// The entries that have a vector.
    pub fn each(&self, start: Place) -> impl Iterator<Item = (Place, f32)> {
        let places = (start.position.0..).map(move |it| Place { position: Position(it), ..start });
        self.entries.iter().zip(places).filter_map(|(cosine, place)| Some((place, (*cosine)?)))
    }
}

pub(super) fn block_start(place: Place) -> Place {
    let before = place.position.0.saturating_sub(1) / BLOCK_ENTRIES * BLOCK_ENTRIES;
    Place { position: Position((before + 1).min(place.position.0)), ..place }
}
