//! Search over steps, conclusions and titles. Stores return candidates, and this ranks them.

mod document;
mod index;
mod query;
mod rank;
mod snippet;
mod synonyms;
mod terms;

use std::collections::HashMap;

pub use crate::store::{Matches, Posting, SearchIndex};
pub use document::{Document, Indexer};
pub use index::{
    BATCH_ENTRIES, IndexProgress, catch_up, index_batch, match_pending, rebuild_index,
};

use self::query::Query;
use crate::limits;
use crate::model::{Body, Chain, ChainKey, Entry, Place, Position, ProjectId, StepNumber};
use crate::store::{Access, ChainBy, Store, StoreResult, Transaction};

/// How far before a conclusion its step is looked for.
const LOOK_BACK: u32 = 8;

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Hit {
    pub chain: Chain,
    pub position: Position,
    /// The step's number; for a conclusion or a tool's outcome, that of the step that it follows.
    pub step: Option<StepNumber>,
    pub is_conclusion: bool,
    pub snippet: String,
}

/// The best hits first. Indexes what is still waiting, so every acknowledged step can be found.
pub fn search(
    store: &mut dyn Store,
    project: Option<&ProjectId>,
    query: &str,
    limit: usize,
) -> StoreResult<Vec<Hit>> {
    let (query, limit) = (Query::parse(query), limit.min(limits::SEARCH_RESULTS));
    if query.concepts.is_empty() || limit == 0 {
        return Ok(Vec::new());
    }
    catch_up(store, project)?;
    let transaction = &mut *store.begin(Access::Read)?;
    // Spare places make up for those that hold nothing to show.
    let ranked = rank::rank(transaction.index(), project, &query, limit * 5)?;

    let mut chains = HashMap::<ChainKey, Option<Chain>>::new();
    let mut hits = Vec::new();
    let mut unread = ranked.as_slice();
    while hits.len() < limit && !unread.is_empty() {
        let places;
        (places, unread) = unread.split_at(unread.len().min(limit + limit / 2 - hits.len()));
        let entries: HashMap<_, _> = transaction.entries_at(places)?.into_iter().collect();
        let found = places.iter().filter_map(|place| Some((*place, entries.get(place)?)));
        let shown =
            found.filter(|(_, entry)| !matches!(entry.body, Body::Upload(_) | Body::Retraction(_)));
        for (place, entry) in shown.take(limit - hits.len()) {
            let chain = match chains.get(&place.chain) {
                Some(known) => known.clone(),
                None => transaction.chain(ChainBy::Key(place.chain))?,
            };
            chains.insert(place.chain, chain.clone());
            let Some(chain) = chain else { continue };
            let step = step_number(transaction, place, entry)?;
            let snippet = snippet::snippet(entry, &query);
            let is_conclusion = entry.conclusion().is_some();
            hits.push(Hit { chain, position: place.position, step, is_conclusion, snippet });
        }
    }
    Ok(hits)
}

fn step_number(
    transaction: &mut dyn Transaction,
    place: Place,
    entry: &Entry,
) -> StoreResult<Option<StepNumber>> {
    match &entry.body {
        Body::Step(step) => return Ok(Some(step.number)),
        Body::Outcome(outcome) => return Ok(Some(outcome.number)),
        Body::Conclusion(conclusion) if conclusion.step_count == 0 => return Ok(None),
        Body::Conclusion(_) | Body::Upload(_) | Body::Retraction(_) => {}
    }
    for position in (1..place.position.0).rev().take(LOOK_BACK as usize).map(Position) {
        if let Some(Body::Step(step)) =
            transaction.entry(Place { position, ..place })?.map(|it| it.body)
        {
            return Ok(Some(step.number));
        }
    }
    // Numbers nearly always count the steps.
    Ok(entry.conclusion().map(|conclusion| StepNumber(conclusion.step_count)))
}
