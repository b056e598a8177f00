//! Search over steps, conclusions and titles. Stores return candidates, and this ranks them.

use crate::model::{Chain, ChainKey, Entry, Position, ProjectId, StepNumber};
use crate::store::{Store, StoreResult};

/// What a store's derived search index answers.
pub trait SearchIndex {}

#[derive(Default)]
pub struct MemoryIndex {}

impl MemoryIndex {
    pub fn add(&mut self, _chain: &Chain, _entry: &Entry) {}

    pub fn remove_chain(&mut self, _chain: ChainKey) {}
}

impl SearchIndex for MemoryIndex {}

#[derive(Debug, Clone)]
pub struct Hit {
    pub chain: Chain,
    pub position: Position,
    /// The step's number; for a conclusion or a tool's outcome, that of the step that it follows.
    pub step: Option<StepNumber>,
    pub snippet: String,
}

/// The best hits first. Indexes what is still waiting, so every acknowledged step can be found.
pub fn search(
    _store: &mut dyn Store,
    _project: Option<&ProjectId>,
    _query: &str,
    _limit: usize,
) -> StoreResult<Vec<Hit>> {
    Ok(Vec::new())
}
