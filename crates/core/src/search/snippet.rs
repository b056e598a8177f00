//! Picks the short stretch of an entry that shows why it was found.

use super::document::fields;
use super::query::Query;
use super::terms::each_term;
use crate::model::Entry;
use crate::{text, words};

const SNIPPET_CHARS: usize = 200;
/// Matches within this many bytes of each other count as one stretch.
const STRETCH_BYTES: usize = 140;
/// How much is shown before the stretch.
const LEAD_CHARS: usize = 50;

pub fn snippet(entry: &Entry, query: &Query) -> String {
    let fields = fields(entry);
    // Reversed, so that the main text wins a tie.
    let stretches = fields.iter().rev().map(|it| (best_stretch(&it.text, query), &it.text));
    let Some(((_, at), text)) = stretches.max_by_key(|((score, _), _)| *score) else {
        return String::new();
    };
    let fits = text.chars().nth(SNIPPET_CHARS).is_none();
    let lead = text[..at].char_indices().rev().nth(LEAD_CHARS).filter(|_| !fits);
    let Some((from, _)) = lead else { return text::line(text, SNIPPET_CHARS) };
    let from = from + text[from..at].find(char::is_whitespace).unwrap_or(0);
    format!("…{}", text::line(&text[from..], SNIPPET_CHARS - 1))
}

/// The score and the offset of the first stretch that has the most of the query.
fn best_stretch(text: &str, query: &Query) -> (u32, usize) {
    let mut wanted: Vec<_> = (query.concepts.iter().enumerate())
        .flat_map(|(index, concept)| {
            // With no counts at hand, a longer term is taken to be a rarer one.
            let worth = |term: &str, share| concept.weight * share * (4 + term.len()) as f32;
            concept.terms.iter().map(move |(it, share)| (it.as_str(), index, worth(it, share)))
        })
        .collect();
    wanted.sort_by_key(|&(term, ..)| term);
    let mut last_seen = vec![None; query.concepts.len()];
    let mut best = (0, 0);
    each_term(text, |term, _, at| {
        // Stemming is the cost here, and it keeps a word's first letter.
        let initial = term.bytes().next();
        let from = wanted.partition_point(|(it, ..)| it.bytes().next() < initial);
        if wanted.get(from).is_none_or(|(it, ..)| it.bytes().next() != initial) {
            return;
        }
        let stem = words::stem(term);
        let Ok(found) = wanted.binary_search_by_key(&&*stem, |&(term, ..)| term) else { return };
        let (_, concept, worth) = wanted[found];
        last_seen[concept] = Some((at, worth));
        let near = last_seen.iter().flatten().filter(|(seen, _)| seen + STRETCH_BYTES >= at);
        let (score, start) =
            near.fold((0.0, at), |(score, start), &(seen, worth)| (score + worth, start.min(seen)));
        if score as u32 > best.0 {
            best = (score as u32, start);
        }
    });
    best
}
