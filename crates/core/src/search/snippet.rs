//! Picks the short stretch of an entry that shows why it was found.

use std::ops::Range;

use super::document::fields;
use super::query::Query;
use super::terms::{Kind, Term, each_term};
use crate::model::Entry;
use crate::{text, words};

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
    let mut last_seen = vec![None; query.concepts.len()];
    let mut best = (0, 0);
    each_match(text, query, |Term { at, .. }, concept, worth| {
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

/// Finds the words of a text that a search for a query matches.
pub struct Matcher(Query);

impl Matcher {
    pub fn new(query: &str) -> Self {
        Self(Query::parse(query))
    }

    /// Byte ranges, in order, none of which touch.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        each_match(text, &self.0, |Term { at, kind, folded, .. }, _, _| {
            // A term may span several words, as `max_size` does.
            let mut left = folded.chars().filter(|c| c.is_alphanumeric()).count();
            let last = words::words(&text[at..]).find(|word| {
                left = left.saturating_sub(word.text.chars().count());
                left == 0 || kind == Kind::Word
            });
            found.extend(last.map(|word| at..at + word.at + word.text.len()));
        });
        found.sort_by_key(|range| range.start);
        found.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        found
    }
}

/// Visits each term that is one of the query's, with its concept's index and its worth.
fn each_match(text: &str, query: &Query, mut visit: impl FnMut(Term<'_>, usize, f32)) {
    let mut wanted: Vec<_> = (query.concepts.iter().enumerate())
        .flat_map(|(index, concept)| {
            let terms = concept.terms.iter();
            terms.map(move |(it, share)| (it.as_str(), index, concept.guessed_worth() * share))
        })
        .collect();
    wanted.sort_by_key(|&(term, ..)| term);
    let find = |stem: &str| wanted.binary_search_by_key(&stem, |&(term, ..)| term).ok();
    each_term(text, |term| {
        // Stemming is the cost here. It nearly always keeps a word's first letters.
        let start = &term.folded[..term.folded.ceil_char_boundary(1)];
        let from = wanted.partition_point(|&(it, ..)| it < start);
        if wanted.get(from).is_none_or(|(it, ..)| !it.starts_with(start)) {
            return;
        }
        let foreign = || term.foreign_stems(query.languages).iter().find_map(|it| find(it));
        if let Some((_, concept, worth)) = find(&term.stem()).or_else(foreign).map(|it| wanted[it])
        {
            visit(term, concept, worth);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matcher_finds_what_a_search_does() {
        for (query, text, expected) in [
            ("the scans", "The planner is scanning the table.", "scanning"),
            ("cafe", "Le Café.", "Café"),
            ("maxPoolSize", "Raise max_pool_size now.", "max_pool_size"),
            ("pool", "maxPoolSize, not spool", "maxPoolSize"),
            ("接続", "DB接続が切れた", "接続"),
        ] {
            let found: Vec<_> =
                Matcher::new(query).find(text).into_iter().map(|it| &text[it]).collect();
            assert_eq!(found, [expected]);
        }
    }
}
