//! The one ranking: BM25 over an entry together with the entries around it.
//!
//! Reasoning names its subject once and then goes on without it, so an entry counts the words of
//! its neighbours and of its chain's goal too. A [`Focus`] says for how much.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::document::STRESS;
use super::query::{Concept, Query};
use super::terms::Kind;
use crate::model::{ChainKey, Place, Position};
use crate::store::{Matches, Posting};

/// How far apart two entries may be, and still count each other's words.
const REACH: usize = 6;
/// The size class of a short step.
const USUAL_SIZE: usize = 2;
/// The length of a usual chain, and the length past which a chain is discounted no further.
const USUAL_LENGTH: f32 = 5.0;
const MAX_LENGTH: u32 = 32;
/// Rarity is measured in chains. The index counts entries, so their ratio is assumed; and every
/// project is taken to have some chains more, because a few show nothing about what is rare.
const ENTRIES_PER_CHAIN: f32 = 6.0;
const ASSUMED_CHAINS: f32 = 30.0;

/// What an occurrence of a word counts for, by where it is.
pub struct Focus {
    /// In the entry itself.
    own: f32,
    /// By distance from 1, in an earlier entry and in a later one.
    earlier: [f32; REACH],
    later: [f32; REACH],
    /// In the chain's first entry, at any distance.
    goal: f32,
    /// The factor for an entry that has the whole query itself.
    complete: f32,
    /// In an entry that repeats it.
    stressed: f32,
    /// In an entry of the usual size, and of each larger class: a long one has any word by chance.
    by_size: [f32; 5],
    /// How steeply a chain is discounted for its length, which gives it more chances too.
    length_power: f32,
    keeps_one_per_chain: bool,
}

impl Focus {
    /// Which entry answers a question.
    pub const ENTRY: Self = Self {
        own: 1.0,
        earlier: [0.35, 0.25, 0.17, 0.12, 0.08, 0.06],
        later: [0.25, 0.17, 0.12, 0.08, 0.06, 0.04],
        goal: 0.2,
        complete: 1.6,
        stressed: 2.0,
        by_size: [1.0, 0.6, 0.35, 0.2, 0.2],
        length_power: 0.0,
        keeps_one_per_chain: false,
    };
    /// Which stretch of work is about a subject.
    pub const CHAIN: Self = Self {
        own: 1.5,
        earlier: [1.0, 1.0, 1.0, 0.0, 0.0, 0.0],
        later: [1.0, 1.0, 1.0, 0.0, 0.0, 0.0],
        goal: 3.0,
        complete: 1.0,
        stressed: 3.0,
        by_size: [1.0, 0.45, 0.2, 0.16, 0.11],
        length_power: 0.15,
        keeps_one_per_chain: true,
    };

    fn share(&self, from: u32, to: u32) -> f32 {
        let by_distance = if from < to { &self.earlier } else { &self.later };
        let near = match from.abs_diff(to) as usize {
            0 => return self.own,
            distance => by_distance.get(distance - 1).copied().unwrap_or(0.0),
        };
        if from == Position::FIRST.0 { near.max(self.goal) } else { near }
    }
}

/// What the index has of one concept.
pub struct Evidence {
    pub weight: f32,
    /// In order of place.
    occurrences: Vec<Occurrence>,
}

impl Evidence {
    pub fn is_empty(&self) -> bool {
        self.occurrences.is_empty()
    }

    pub fn within(&self, chain: ChainKey) -> Self {
        let own = self.occurrences.iter().filter(|it| it.place.chain == chain);
        Self { weight: self.weight, occurrences: own.copied().collect() }
    }
}

#[derive(Clone, Copy)]
struct Occurrence {
    place: Place,
    frequency: f32,
}

/// The terms to look up: each concept's in turn, and each of those plain and then stressed.
pub fn index_terms(query: &Query) -> Vec<String> {
    let terms = query.concepts.iter().flat_map(|concept| &concept.terms);
    terms.flat_map(|(term, _)| [term.clone(), format!("{term}{STRESS}")]).collect()
}

/// Weighs the postings of [`index_terms`]. A concept whose list is longer than `most` is left out.
pub fn weigh(query: &Query, matches: &Matches, focus: &Focus, most: usize) -> Vec<Evidence> {
    let mut postings = &matches.postings[..];
    let chains = matches.documents as f32 / ENTRIES_PER_CHAIN + ASSUMED_CHAINS;
    let rarity = |occurrences: &[Occurrence]| {
        let having = occurrences.chunk_by(|a, b| a.place.chain == b.place.chain).count().max(1);
        (chains / having as f32).ln_1p() / chains.ln_1p()
    };
    let mut evidence = Vec::new();
    for concept in &query.concepts {
        let Some(lists) = postings.split_off(..concept.terms.len() * 2) else { break };
        if lists.iter().any(|list| list.len() > most) {
            continue;
        }
        let terms = concept.terms.iter().map(|&(_, share)| share).zip(lists.chunks(2));
        let (own, synonyms): (Vec<_>, Vec<_>) = terms.partition(|&(share, _)| share >= 1.0);
        let mut all = merged(own.iter().flat_map(|(_, lists)| occurrences(concept, lists, focus)));
        let own_rarity = rarity(&all);
        for (share, lists) in synonyms {
            let mut found = merged(occurrences(concept, lists, focus));
            let share = share * (rarity(&found) / own_rarity).min(1.0);
            found.iter_mut().for_each(|it| it.frequency *= share);
            all = merged(all.into_iter().chain(found));
        }
        evidence.push(Evidence { weight: concept.weight * own_rarity, occurrences: all });
    }
    evidence
}

fn occurrences(
    concept: &Concept,
    lists: &[Vec<Posting>],
    focus: &Focus,
) -> impl Iterator<Item = Occurrence> {
    // An identifier or an error code is as telling in a long entry as in a short one.
    let most_extra = if concept.kind == Kind::Whole { 0 } else { focus.by_size.len() - 1 };
    lists.iter().zip([1.0, focus.stressed]).flat_map(move |(list, frequency)| {
        list.iter().map(move |posting| {
            let extra = posting.size().saturating_sub(USUAL_SIZE).min(most_extra);
            let frequency = frequency * focus.by_size[extra];
            Occurrence { place: posting.place(), frequency }
        })
    })
}

/// In order, with the strongest of each place.
fn merged(occurrences: impl Iterator<Item = Occurrence>) -> Vec<Occurrence> {
    let mut all: Vec<_> = occurrences.collect();
    // A stable sort merges the runs that are in order already.
    all.sort_by(|a, b| a.place.cmp(&b.place).then(b.frequency.total_cmp(&a.frequency)));
    all.dedup_by_key(|it| it.place);
    all
}

fn saturated(frequency: f32) -> f32 {
    frequency / (frequency + 1.0)
}

/// The best places with their scores, best first and latest first among equals. With
/// `has_neighbours`, entries near a match are among them, and some may lie past a chain's end.
pub fn rank(
    evidence: &[Evidence],
    focus: &Focus,
    has_neighbours: bool,
    limit: usize,
) -> Vec<(Place, f32)> {
    let mut unread: Vec<_> = evidence.iter().map(|it| (it.weight, &it.occurrences[..])).collect();
    let mut best = Best { limit, heap: BinaryHeap::new() };
    let mut in_chain = Vec::new();
    while let Some(chain) = unread.iter().filter_map(|(_, it)| Some(it.last()?.place.chain)).max() {
        let mut ceiling = 0.0;
        in_chain.clear();
        for (weight, rest) in &mut unread {
            let start = rest.iter().rposition(|it| it.place.chain < chain).map_or(0, |at| at + 1);
            let own;
            (*rest, own) = rest.split_at(start);
            let frequency: f32 = own.iter().map(|it| it.frequency).sum();
            ceiling += *weight * saturated(frequency * focus.goal.max(focus.own));
            in_chain.extend((!own.is_empty()).then_some((*weight, own)));
        }
        let bonus = if in_chain.len() == evidence.len() { focus.complete } else { 1.0 };
        // The index knows no lengths, so the last match stands in for the chain's end.
        let last = in_chain.iter().filter_map(|(_, own)| Some(own.last()?.place.position.0)).max();
        let length = last.unwrap_or(1).min(MAX_LENGTH) as f32;
        let discount = (length / USUAL_LENGTH).powf(-focus.length_power);
        if !best.admits(ceiling * bonus * discount) {
            continue;
        }
        let scored = score_chain(chain, &in_chain, focus, has_neighbours, bonus);
        let scored = scored.map(|(place, score)| (place, score * discount));
        if focus.keeps_one_per_chain {
            best.extend(scored.max_by(|a, b| a.1.total_cmp(&b.1)));
        } else {
            best.extend(scored);
        }
    }
    let sorted = best.heap.into_sorted_vec().into_iter();
    sorted.map(|Reverse((score, place))| (place, f32::from_bits(score))).collect()
}

/// Scores a chain's entries from the last to the first. The bonus is for having every concept.
fn score_chain(
    chain: ChainKey,
    concepts: &[(f32, &[Occurrence])],
    focus: &Focus,
    has_neighbours: bool,
    bonus: f32,
) -> impl Iterator<Item = (Place, f32)> {
    let (reach, spread) = (REACH as u32, if has_neighbours { REACH as u32 } else { 0 });
    let all = concepts.iter().flat_map(|(_, occurrences)| *occurrences);
    let mut matched: Vec<_> = all.map(|it| it.place.position.0).collect();
    matched.sort();
    let mut lowest = u32::MAX;
    let positions = matched.into_iter().rev().flat_map(move |at| {
        let from = at.saturating_sub(spread).max(Position::FIRST.0);
        (from..std::mem::replace(&mut lowest, from).min(at + spread + 1)).rev()
    });
    let mut unread = concepts.to_vec();
    positions.map(move |at| {
        let (mut score, mut factor) = (0.0, bonus);
        for (weight, rest) in &mut unread {
            while rest.last().is_some_and(|it| it.place.position.0 > at + reach) {
                rest.split_off_last();
            }
            let is_near = |it: &&Occurrence| it.place.position.0 + reach >= at;
            let near = rest.iter().rev().take_while(is_near);
            let (mut frequency, mut has_own) = (0.0, false);
            for it in near.chain(rest.first().filter(|it| !is_near(it))) {
                frequency += it.frequency * focus.share(it.place.position.0, at);
                has_own |= it.place.position.0 == at;
            }
            score += *weight * saturated(frequency);
            factor = if has_own { factor } else { 1.0 };
        }
        (Place { chain, position: Position(at) }, score * factor)
    })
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

    fn extend(&mut self, scored: impl IntoIterator<Item = (Place, f32)>) {
        for (place, score) in scored {
            if self.admits(score) {
                self.heap.push(Reverse((score.to_bits(), place)));
                if self.heap.len() > self.limit {
                    self.heap.pop();
                }
            }
        }
    }
}
