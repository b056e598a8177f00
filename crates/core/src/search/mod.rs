//! Search over steps, conclusions and titles. Stores return candidates, and this ranks them.

mod document;
mod hit;
mod index;
pub(crate) mod query;
pub(crate) mod rank;
pub(crate) mod snippet;
mod synonyms;
pub(crate) mod terms;

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;

pub use crate::store::{Matches, Posting, SearchIndex};
pub use document::{Document, Indexer};
pub use hit::{Hit, HitKind, HitStatus};
pub use index::{
    BATCH_ENTRIES, IndexProgress, catch_up, index_batch, match_pending, rebuild_index,
};
pub use snippet::Matcher;

use self::query::Query;
use self::rank::Focus;
use crate::limits;
use crate::meaning::{Embedder, Nearest};
use crate::model::{Chain, ChainKey, Entry, Place, ProjectId};
use crate::store::{Access, Store, StoreResult, Transaction};

/// The most hits that one search gives.
pub const MAX_HITS: usize = 1000;
/// What is left of the score of a hit that no longer stands.
const NO_LONGER_STANDS: f32 = 0.6;

/// [`search_with`], by words alone.
pub fn search(
    store: &mut dyn Store,
    project: Option<&ProjectId>,
    query: &str,
    limit: usize,
) -> StoreResult<Vec<Hit>> {
    search_with(store, None, project, query, limit)
}

/// The best hits first. Indexes the words that are still waiting, so every acknowledged step can be
/// found.
pub fn search_with(
    store: &mut dyn Store,
    embedder: Option<&dyn Embedder>,
    project: Option<&ProjectId>,
    text: &str,
    limit: usize,
) -> StoreResult<Vec<Hit>> {
    let (query, limit) = (Query::parse(text), limit.min(MAX_HITS));
    if query.concepts.is_empty() || limit == 0 {
        return Ok(Vec::new());
    }
    catch_up(store, project)?;
    let transaction = &mut *store.begin(Access::Read)?;
    let terms = rank::index_terms(&query);
    let terms: Vec<_> = terms.iter().map(String::as_str).collect();
    let matches = transaction.index().look_up(project, &terms)?;
    let evidence = rank::weigh(&query, &matches, &Focus::ENTRY, usize::MAX);
    // Spare places make up for those that hold nothing to show, or no longer stand.
    let mut ranked = rank::rank(&evidence, &Focus::ENTRY, query.is_question, limit * 5 + 10);
    let places = ranked.iter().map(|&(place, _)| place);
    if let Some(nearest) = Nearest::find(transaction, embedder, project, text, places, &[])? {
        let asked: f32 = evidence.iter().map(|it| it.weight).sum();
        ranked.iter_mut().for_each(|(_, score)| *score /= asked);
        ranked = nearest.rank_entries(&ranked);
    }

    let mut reader = Reader { transaction, project, query: &query, chains: HashMap::new() };
    let mut found = reader.read_best(&ranked, limit)?;
    found.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    reader.with_replacements(found.into_iter().map(|(_, it)| it), limit)
}

/// A hit, and the step that replaced it.
type Found = (Hit, Option<Place>);

struct Reader<'a> {
    transaction: &'a mut dyn Transaction,
    project: Option<&'a ProjectId>,
    query: &'a Query,
    chains: HashMap<ChainKey, Option<Chain>>,
}

impl Reader<'_> {
    /// Reads on until `limit` hits stand, and gives each hit's final score.
    fn read_best(
        &mut self,
        ranked: &[(Place, f32)],
        limit: usize,
    ) -> StoreResult<Vec<(f32, Found)>> {
        let (mut scored, mut standing) = (Vec::new(), 0);
        for batch in ranked.chunks(limit + limit / 2) {
            let places: Vec<_> = batch.iter().map(|&(place, _)| place).collect();
            let entries: HashMap<_, _> =
                self.transaction.entries_at(&places)?.into_iter().collect();
            for &(place, score) in batch {
                let Some(found) = self.read(place, entries.get(&place))? else { continue };
                let stands = found.0.status == HitStatus::Standing;
                scored.push((if stands { score } else { score * NO_LONGER_STANDS }, found));
                standing += usize::from(stands);
                if standing == limit {
                    return Ok(scored);
                }
            }
        }
        Ok(scored)
    }

    /// Puts what replaced a hit above it, even where that shares no word with the query.
    fn with_replacements(
        &mut self,
        found: impl Iterator<Item = Found>,
        limit: usize,
    ) -> StoreResult<Vec<Hit>> {
        let mut hits = Vec::<Hit>::new();
        for first in found {
            let (at, mut next) = (hits.len(), Some(first));
            if at >= limit {
                break;
            }
            while let Some((hit, replacement)) = next.take()
                && hits.len() - at < limits::SEARCH_RESULTS
                && hits.iter().all(|known| known.place() != hit.place())
            {
                hits.insert(at, hit);
                if let Some(place) = replacement {
                    let entry = self.transaction.entry(place)?;
                    next = self.read(place, entry.as_ref())?;
                }
            }
        }
        hits.truncate(limit);
        Ok(hits)
    }

    fn read(&mut self, place: Place, entry: Option<&Entry>) -> StoreResult<Option<Found>> {
        let chain = match self.chains.entry(place.chain) {
            Slot::Occupied(known) => known.into_mut(),
            Slot::Vacant(slot) => slot.insert(self.transaction.peek(place.chain)?),
        };
        // An import can put a finding and the step that withdrew it in different projects.
        let chain = chain.as_ref().filter(|it| self.project.is_none_or(|id| *id == it.project));
        let Some((chain, entry)) = chain.zip(entry) else { return Ok(None) };
        Hit::read(self.transaction, chain.clone(), entry, self.query)
    }
}
