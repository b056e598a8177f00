//! Brings the search index up to date with the entries that a store reports as pending.

use super::Indexer;
use crate::model::ProjectId;
use crate::store::{
    Access, Budget, IndexedEntry, Matches, PendingEntry, SearchIndex, Store, StoreResult, TermHash,
};

/// Entries indexed in one transaction while someone waits for the index.
pub const BATCH_ENTRIES: usize = 2_000;
/// A batch ends past this many bytes of entries, which bounds how long it holds the write lock.
const BATCH_BYTES: usize = 1 << 20;

#[derive(Debug, Default, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct IndexProgress {
    /// How many entries the batch had.
    pub entries: usize,
    pub has_more: bool,
}

impl dyn Store + '_ {
    /// The work of an idle moment: indexes up to `limit` entries of any project, or with none
    /// pending continues a wipe. Says whether there is more to do.
    pub fn index_pending(&mut self, limit: usize) -> StoreResult<bool> {
        Ok(index_batch(self, None, limit)?.has_more || self.continue_wipe()?)
    }
}

/// Indexes all that is pending in one project, or in all.
pub fn catch_up(store: &mut dyn Store, project: Option<&ProjectId>) -> StoreResult<()> {
    while index_batch(store, project, BATCH_ENTRIES)?.has_more {}
    Ok(())
}

/// Empties both indexes and makes every entry pending, for [`catch_up`] or idle servers to index.
pub fn rebuild_index(store: &mut dyn Store) -> StoreResult<()> {
    let mut transaction = store.begin(Access::Write)?;
    transaction.index().requeue_all()?;
    if let Some(model) = transaction.vectors().model()? {
        transaction.vectors().reset(&model)?;
    }
    transaction.commit()
}

/// Adds to a look-up's matches what it would have found if the pending entries were indexed.
pub fn match_pending(
    index: &mut dyn SearchIndex,
    project: Option<&ProjectId>,
    terms: &[&str],
    matches: &mut Matches,
) -> StoreResult<()> {
    let pending = index.pending(project, Budget { entries: usize::MAX, bytes: usize::MAX })?;
    let terms: Vec<_> = terms.iter().map(|term| TermHash::of(term)).collect();
    for entry in with_terms(pending.entries) {
        matches.documents += 1;
        for (term, postings) in terms.iter().zip(&mut matches.postings) {
            postings.extend(entry.terms.contains(term).then_some(entry.posting));
        }
    }
    Ok(())
}

/// Indexes up to `limit` pending entries. Their terms are found between the two transactions, so
/// that writers wait only for the saving.
pub fn index_batch(
    store: &mut dyn Store,
    project: Option<&ProjectId>,
    limit: usize,
) -> StoreResult<IndexProgress> {
    if store.is_read_only() {
        return Ok(IndexProgress::default());
    }
    let budget = Budget { entries: limit, bytes: BATCH_BYTES };
    let pending = store.begin(Access::Read)?.index().pending(project, budget)?;
    let mut entries: Vec<_> = with_terms(pending.entries).collect();
    if !entries.is_empty() {
        entries.sort_unstable_by_key(|entry| entry.posting);
        let mut transaction = store.begin(Access::Write)?;
        transaction.index().save(&entries)?;
        // Queued here, so that saving a step costs the same with a model as without.
        let mut chains: Vec<_> = entries.iter().map(|it| it.posting.place().chain).collect();
        chains.dedup();
        transaction.vectors().enqueue(&chains)?;
        transaction.commit()?;
    }
    Ok(IndexProgress { entries: entries.len(), has_more: pending.has_more })
}

fn with_terms(pending: Vec<PendingEntry>) -> impl Iterator<Item = IndexedEntry> {
    let mut indexer = Indexer::default();
    pending.into_iter().map(move |PendingEntry { place, name, entry }| {
        let document = indexer.document(place.chain, name.as_deref(), &entry);
        let terms = document.terms.iter().map(|term| TermHash::of(term)).collect();
        IndexedEntry { posting: document.posting, terms }
    })
}
