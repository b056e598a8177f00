//! Ranks entries by BM25, with each borrowing from the entries around it.
//!
//! Reasoning names its subject once and then goes on without it, so the step that holds an answer
//! often lacks words that the question has and that its neighbours or its chain's goal supply.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::document::STRESS;
use super::query::{Concept, Query};
use super::{Posting, SearchIndex};
use crate::model::{ChainKey, Place, Position, ProjectId};
use crate::store::StoreResult;

/// BM25's constants, and the frequency that a stressed term is taken to have.
const K1: f32 = 1.2;
const B: f32 = 0.4;
const STRESSED_FREQUENCY: f32 = 2.0;
/// The share of a match that is lent to an entry so many places after it, or before it.
const FORWARD: [f32; 4] = [1.0, 0.68, 0.6, 0.55];
const BACKWARD: [f32; 4] = [1.0, 0.58, 0.52, 0.5];
/// The share that is lent further off. It halves at the given distance, except from the goal.
const DISTANT: f32 = 0.5;
const HALVING_DISTANCE: f32 = 30.0;
/// What an entry with its own match still gains from one nearby.
const ECHO: f32 = 0.15;
/// The factor for an entry that has the whole query itself, which no borrowing should outdo.
const COMPLETE: f32 = 1.6;
/// How far from a match an entry with none may be, and still answer a question.
const REACH: u32 = 6;

/// An entry that has a concept, and what that is worth.
#[derive(Clone, Copy)]
struct Match {
    posting: Posting,
    score: f32,
}

impl Match {
    fn position(&self) -> u32 {
        self.posting.place().position.0
    }
}

/// The best places, best first and latest first among equals. Some may lie past a chain's end.
pub fn rank(
    index: &mut dyn SearchIndex,
    project: Option<&ProjectId>,
    query: &Query,
    limit: usize,
) -> StoreResult<Vec<Place>> {
    let concepts = find_matches(index, project, &query.concepts)?;
    let mut unread: Vec<&[Match]> = concepts.iter().map(Vec::as_slice).collect();
    let mut best = Best { limit, heap: BinaryHeap::new() };
    let reach = if query.is_question { REACH } else { 0 };
    let mut in_chain = Vec::new();
    while let Some(last) = unread.iter().filter_map(|it| Some(it.last()?.posting)).max() {
        let chain = last.place().chain;
        let (first, _) = Posting::bounds(chain);
        let mut ceiling = 0.0;
        in_chain.clear();
        for matches in &mut unread {
            let start = matches.iter().rposition(|it| it.posting < first).map_or(0, |at| at + 1);
            let own;
            (*matches, own) = matches.split_at(start);
            ceiling += own.iter().map(|it| it.score).fold(0.0, f32::max) * (1.0 + ECHO);
            in_chain.extend((!own.is_empty()).then_some(own));
        }
        let bonus = if in_chain.len() == concepts.len() { COMPLETE } else { 1.0 };
        if best.admits(ceiling * bonus) {
            rank_chain(chain, &in_chain, reach, bonus, &mut best);
        }
    }
    Ok(best.heap.into_sorted_vec().into_iter().map(|Reverse((_, place))| place).collect())
}

/// Each concept's matches, in order of place.
fn find_matches(
    index: &mut dyn SearchIndex,
    project: Option<&ProjectId>,
    concepts: &[Concept],
) -> StoreResult<Vec<Vec<Match>>> {
    let mut terms: Vec<_> = concepts.iter().flat_map(|it| &it.terms).map(|it| &it.0).collect();
    terms.sort_unstable();
    terms.dedup();
    let forms: Vec<_> =
        terms.iter().flat_map(|&it| [it.clone(), format!("{it}{STRESS}")]).collect();
    let found = index.look_up(project, &forms.iter().map(String::as_str).collect::<Vec<_>>())?;
    let lists_of = |term: &String| {
        let at = terms.binary_search(&term).unwrap_or_default() * 2;
        found.postings.get(at..at + 2).unwrap_or_default()
    };
    let count = |term: &String| lists_of(term).iter().map(Vec::len).sum::<usize>();
    let saturation = saturation(&found.postings);

    let matches_of = |concept: &Concept| {
        let mut matches = Vec::new();
        for (term, share) in &concept.terms {
            // A stand-in is never taken to be rarer than the word that was asked for.
            let having = count(term).max(count(&concept.terms[0].0)) as f32;
            let rarity = ((found.documents as f32 - having).max(0.0) + 0.5) / (having + 0.5);
            let weight = concept.weight * share * rarity.ln_1p();
            for (postings, by_size) in lists_of(term).iter().zip(&saturation) {
                let scored =
                    |&posting: &Posting| Match { posting, score: weight * by_size[posting.size()] };
                matches.extend(postings.iter().map(scored));
            }
        }
        // A stable sort merges the runs that are in order already.
        matches.sort_by_key(|it| it.posting);
        matches.dedup_by(|next, kept| {
            let is_same = next.posting == kept.posting;
            kept.score = if is_same { kept.score.max(next.score) } else { kept.score };
            is_same
        });
        matches
    };
    Ok(concepts.iter().map(matches_of).collect())
}

/// BM25's factor for a plain and a stressed term, by an entry's size class.
fn saturation(lists: &[Vec<Posting>]) -> [[f32; Posting::SIZES]; 2] {
    let (sum, count) = (lists.iter().flatten())
        .fold((0_u64, 0_u64), |(sum, count), it| (sum + it.size() as u64, count + 1));
    let usual_size = sum as f32 / count.max(1) as f32;
    [1.0, STRESSED_FREQUENCY].map(|frequency| {
        std::array::from_fn(|size| {
            let length = (size as f32 - usual_size).exp2();
            frequency * (K1 + 1.0) / (frequency + K1 * (1.0 - B + B * length))
        })
    })
}

/// Scores each entry within reach of a match, from the last to the first. The bonus goes to
/// those that have every concept.
fn rank_chain(chain: ChainKey, concepts: &[&[Match]], reach: u32, bonus: f32, best: &mut Best) {
    // For each concept, how many of its matches lie at or before the position in hand.
    let mut cursors: Vec<_> = concepts.iter().map(|matches| matches.len()).collect();
    let last = concepts.iter().filter_map(|it| it.last()).map(Match::position).max();
    let mut position = last.unwrap_or_default() + reach;
    while position > 0 {
        let (mut score, mut factor, mut next) = (0.0, bonus, 0);
        for (matches, cursor) in concepts.iter().zip(&mut cursors) {
            while *cursor > 0 && matches[*cursor - 1].position() > position {
                *cursor -= 1;
            }
            let (before, after) = matches.split_at(*cursor);
            let (own, before) = match before.split_last() {
                Some((own, before)) if own.position() == position => (own.score, before),
                _ => (0.0, before),
            };
            let lenders = [before.first(), before.last(), after.first()].into_iter().flatten();
            let borrowed = lenders.map(|it| lent(it, position)).fold(0.0, f32::max);
            score += own.max(borrowed) + ECHO * own.min(borrowed);
            factor = if own > 0.0 { factor } else { 1.0 };
            next = next.max(before.last().map_or(0, |it| it.position() + reach));
        }
        best.offer(score * factor, Place { chain, position: Position(position) });
        position = next.min(position - 1);
    }
}

fn lent(lender: &Match, to: u32) -> f32 {
    let from = lender.position();
    let distance = from.abs_diff(to);
    let share = match if from < to { &FORWARD } else { &BACKWARD }.get(distance as usize) {
        Some(&share) => share,
        None if from == Position::FIRST.0 => DISTANT,
        None => DISTANT * HALVING_DISTANCE / (HALVING_DISTANCE + distance as f32),
    };
    lender.score * share
}

struct Best {
    limit: usize,
    /// The worst on top. Positive floats sort as their bits do.
    heap: BinaryHeap<Reverse<(u32, Place)>>,
}

impl Best {
    fn admits(&self, score: f32) -> bool {
        self.heap.len() < self.limit
            || self.heap.peek().is_some_and(|Reverse((worst, _))| score.to_bits() > *worst)
    }

    fn offer(&mut self, score: f32, place: Place) {
        if self.admits(score) {
            self.heap.push(Reverse((score.to_bits(), place)));
            if self.heap.len() > self.limit {
                self.heap.pop();
            }
        }
    }
}
