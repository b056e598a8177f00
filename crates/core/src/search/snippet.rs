//! Picks the short stretch of an entry that shows why it was found.

use super::document::fields;
use super::query::Query;
use super::terms::each_term;
use crate::model::Entry;
use crate::text;

const SNIPPET_CHARS: usize = 200;
/// Of that, the most that a match outside the entry's main text may take.
const ASIDE_CHARS: usize = 80;
/// Matches within this many bytes of each other count as one stretch.
const STRETCH_BYTES: usize = 140;

/// A match in a label, a path or a tool call says little alone, so the step's text follows it.
pub fn snippet(entry: &Entry, query: &Query) -> String {
    let fields = fields(entry);
    let stretches: Vec<_> = fields.iter().map(|it| best_stretch(&it.text, query)).collect();
    let shown = |field: usize, chars| around(&fields[field].text, stretches[field].1, chars);
    // Reversed, so that the main text wins a tie.
    match (0..fields.len()).rev().max_by_key(|&field| stretches[field].0) {
        None => String::new(),
        Some(0) => shown(0, SNIPPET_CHARS),
        Some(field) => {
            let aside = shown(field, ASIDE_CHARS) + ": ";
            let room = SNIPPET_CHARS - aside.chars().count();
            aside + &shown(0, room)
        }
    }
}

/// One line of the text that starts a little before an offset.
fn around(text: &str, at: usize, chars: usize) -> String {
    let fits = text.chars().nth(chars).is_none();
    let lead = text[..at].char_indices().rev().nth(chars / 4).filter(|_| !fits);
    let Some((from, _)) = lead else { return text::line(text, chars) };
    let from = from + text[from..at].find(char::is_whitespace).unwrap_or(0);
    format!("…{}", text::line(&text[from..], chars - 1))
}

/// The score and the offset of the first stretch that has the most of the query.
pub fn best_stretch(text: &str, query: &Query) -> (u32, usize) {
    let mut wanted: Vec<_> = (query.concepts.iter().enumerate())
        .flat_map(|(index, concept)| {
            let terms = concept.terms.iter();
            terms.map(move |(it, share)| (it.as_str(), index, concept.guessed_worth() * share))
        })
        .collect();
    wanted.sort_by_key(|&(term, ..)| term);
    let find = |stem: &str| wanted.binary_search_by_key(&stem, |&(term, ..)| term).ok();
    let mut last_seen = vec![None; query.concepts.len()];
    let mut best = (0, 0);
    each_term(text, |term| {
        // Stemming is the cost here. It nearly always keeps a word's first letters.
        let start = &term.folded[..term.folded.ceil_char_boundary(1)];
        let from = wanted.partition_point(|&(it, ..)| it < start);
        if wanted.get(from).is_none_or(|(it, ..)| !it.starts_with(start)) {
            return;
        }
        let foreign = || term.foreign_stems(query.languages).iter().find_map(|it| find(it));
        let Some(found) = find(&term.stem()).or_else(foreign) else { return };
        let ((_, concept, worth), at) = (wanted[found], term.at);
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
