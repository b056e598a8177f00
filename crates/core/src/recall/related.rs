//! Scores a project's chains against a step, a prompt or a plan.

use foldhash::HashMap;

use crate::context::Scope;
use crate::meaning::{Embedder, Nearest};
use crate::model::{ChainKey, Place, ProjectId};
use crate::search::Indexer;
use crate::search::query::Query;
use crate::search::rank::{self, Evidence, Focus};
use crate::store::{Budget, Matches, SearchIndex, StoreResult, Transaction};

/// The score from which a chain is worth a mention. It is the same in a project of any size.
pub const FLOOR: f32 = 0.179;

const CANDIDATES: usize = 8;
/// A term in more entries than this is too common to tell chains apart, and is not read further.
const MAX_POSTINGS: usize = 256;
/// How much of what the index lacks is read instead. Only a large import leaves more.
const PENDING: Budget = Budget { entries: 512, bytes: 256 << 10 };
/// A word that the project has never used is a sign of a new subject.
const UNKNOWN_WORD: f32 = 1.8;
/// A score is the share of the text that a chain matches, bent so that one word of a short text
/// is too little, and that a long text need not match throughout.
const ADDED_WEIGHT: f32 = 3.5;
const LENGTH_POWER: f32 = 0.8;
/// What the third chain scores is what the project's shared vocabulary gives to any chain. Part of
/// it is taken off, up to a limit, since several chains may truly share a subject.
const BACKGROUND_SHARE: f32 = 0.5;
const MAX_BACKGROUND: f32 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Related {
    /// The chain, and its entry that matches best.
    pub place: Place,
    /// To be held against [`FLOOR`]. Seldom above 1.
    pub score: f32,
}

/// The chains that share the most with a text, best first, whether or not they reach [`FLOOR`].
///
/// It only reads, and matches by meaning too if the scope has a model. A home or root folder has no
/// related chains.
pub fn related(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    text: &str,
    skipped: &[ChainKey],
) -> StoreResult<Vec<Related>> {
    related_with(transaction, scope, scope.embedder.as_deref(), text, skipped)
}

/// With no model, the work is bounded whatever the size of the project.
pub(super) fn related_with(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    embedder: Option<&dyn Embedder>,
    text: &str,
    skipped: &[ChainKey],
) -> StoreResult<Vec<Related>> {
    let query = Query::subject_of(text);
    if scope.is_home_or_root || query.concepts.is_empty() {
        return Ok(Vec::new());
    }
    let matches = look_up(transaction.index(), &scope.project.id, &query, skipped)?;
    let evidence = rank::weigh(&query, &matches, &Focus::CHAIN, MAX_POSTINGS);
    let asked = |it: &Evidence| it.weight * if it.is_empty() { UNKNOWN_WORD } else { 1.0 };
    let scale = (evidence.iter().map(asked).sum::<f32>() + ADDED_WEIGHT).powf(-LENGTH_POWER);

    let ranked = rank::rank(&evidence, &Focus::CHAIN, false, CANDIDATES);
    let background = ranked.get(2).map_or(0.0, |&(_, score)| (score * scale).min(MAX_BACKGROUND));
    let related = ranked.into_iter().map(|(place, score)| {
        let own: Vec<_> = evidence.iter().map(|it| it.within(place.chain)).collect();
        let place = rank::rank(&own, &Focus::ENTRY, false, 1).pop().map_or(place, |(it, _)| it);
        (place, (score * scale - BACKGROUND_SHARE * background) / FLOOR)
    });
    let mut related: Vec<_> = related.collect();
    let (project, places) = (Some(&scope.project.id), related.iter().map(|&(place, _)| place));
    if let Some(nearest) = Nearest::find(transaction, embedder, project, text, places, skipped)? {
        related = nearest.rank_chains(text, &related);
    }
    let best = related.into_iter().take(CANDIDATES);
    Ok(best.map(|(place, score)| Related { place, score: score * FLOOR }).collect())
}

/// What the index has, and what it will have once the latest entries are in it.
fn look_up(
    index: &mut dyn SearchIndex,
    project: &ProjectId,
    query: &Query,
    skipped: &[ChainKey],
) -> StoreResult<Matches> {
    let terms = rank::index_terms(query);
    let terms: Vec<_> = terms.iter().map(String::as_str).collect();
    let mut matches = index.look_up_at_most(Some(project), &terms, MAX_POSTINGS + 1)?;
    for list in matches.postings.iter_mut().filter(|list| list.len() <= MAX_POSTINGS) {
        list.retain(|posting| !skipped.contains(&posting.place().chain));
    }
    let mut lists: HashMap<_, _> = terms.into_iter().zip(&mut matches.postings).collect();
    let mut indexer = Indexer::default();
    let pending = index.pending(Some(project), PENDING)?.entries;
    for it in pending.iter().filter(|it| !skipped.contains(&it.place.chain)) {
        let document = indexer.document(it.place.chain, it.name.as_deref(), &it.entry);
        for term in &document.terms {
            if let Some(list) = lists.get_mut(term.as_str()) {
                list.push(document.posting);
            }
        }
        matches.documents += 1;
    }
    Ok(matches)
}
