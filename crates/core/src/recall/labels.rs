//! A project's dead-end labels in memory, so that every step can be held against all of them.
//!
//! The search index would take milliseconds for what takes microseconds here.

use foldhash::{HashMap, HashSet};

use crate::search::terms::{Term, each_term};
use crate::store::FindingRow;
use crate::words::Languages;

/// The score from which a text touches a label: about two rare words of four.
pub const FLOOR: f32 = 0.85;
/// A label's words count together only within two neighbouring stretches of this many bytes.
const STRETCH_BYTES: usize = 200;
const TEXT_BYTES: usize = 32 << 10;
const PLAIN_WORD: f32 = 0.5;
/// Rarity is measured as if there were this many labels more.
const ASSUMED_LABELS: f32 = 30.0;
const REMEMBERED_WORDS: usize = 14_000;

#[derive(Default)]
pub struct Labels {
    /// Of the last dead end that was added.
    pub serial: u64,
    /// Each distinct label with its key, oldest first. The store knows whether it still stands.
    labels: Vec<(i64, String)>,
    keys: HashSet<i64>,
    /// A label is too short to show its language, so it is read in that of the text in hand.
    tables: HashMap<Languages, Table>,
}

impl Labels {
    pub fn add(&mut self, row: FindingRow) {
        self.serial = row.serial;
        if self.keys.insert(row.label_key) {
            self.labels.push((row.label_key, row.finding.label));
        }
    }

    /// The key and the score of each label that reaches a floor, best and then latest first.
    pub fn touched_by(&mut self, text: &str, floor: f32) -> Vec<(i64, f32)> {
        if self.labels.is_empty() {
            return Vec::new();
        }
        let text = &text[..text.floor_char_boundary(TEXT_BYTES)];
        let language = Languages::of(text).likeliest();
        let table = self.tables.entry(language).or_default();
        table.extend(&self.labels[table.labels.len()..], language);
        let mut scores = table.scores(text, language, floor);
        scores.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        let mut seen = HashSet::default();
        scores.retain(|&(label, _)| seen.insert(label));
        scores.into_iter().map(|(label, score)| (self.labels[label].0, score)).collect()
    }
}

#[derive(Default)]
struct Table {
    stems: Vec<Stem>,
    by_stem: HashMap<String, usize>,
    /// Spares the stemmer, which would be most of the work. `None` for a word in no label.
    by_word: HashMap<Box<str>, Option<usize>>,
    /// The sum of each label's stems.
    labels: Vec<Sum>,
}

struct Stem {
    /// Before and after its rarity among the labels is counted in.
    prior: f32,
    weight: f32,
    is_telling: bool,
    labels: Vec<usize>,
}

#[derive(Default, Clone, Copy)]
struct Sum {
    weight: f32,
    telling_stems: u32,
}

impl Sum {
    fn add(&mut self, stem: &Stem) {
        self.weight += stem.weight;
        self.telling_stems += u32::from(stem.is_telling);
    }

    /// A label that is there in full is touched, however short it is.
    fn score_of(self, matched: Self) -> f32 {
        let score = matched.weight / (self.weight + 1.0).sqrt();
        let is_whole = matched.telling_stems == self.telling_stems.max(1);
        if is_whole { score.max(FLOOR) } else { score }
    }
}

fn stem_of(term: Term<'_>, language: Languages) -> String {
    term.foreign_stems(language).pop().unwrap_or_else(|| term.stem().into_owned())
}

impl Table {
    fn extend(&mut self, labels: &[(i64, String)], language: Languages) {
        if labels.is_empty() {
            return;
        }
        self.by_word.retain(|_, stem| stem.is_some());
        for (label, (_, text)) in (self.labels.len()..).zip(labels) {
            each_term(text, |term| {
                let stem = self.intern(term, language);
                let having = &mut self.stems[stem].labels;
                having.extend((having.last() != Some(&label)).then_some(label));
            });
        }
        self.labels = vec![Sum::default(); self.labels.len() + labels.len()];
        let count = self.labels.len() as f32 + ASSUMED_LABELS;
        for stem in &mut self.stems {
            let rarity = 1.0 - (stem.labels.len() as f32).log(count);
            stem.weight = stem.prior * rarity * rarity;
            stem.labels.iter().for_each(|&label| self.labels[label].add(stem));
        }
    }

    fn intern(&mut self, term: Term<'_>, language: Languages) -> usize {
        if let Some(&Some(known)) = self.by_word.get(term.folded) {
            return known;
        }
        let stem = *self.by_stem.entry(stem_of(term, language)).or_insert_with_key(|stem| {
            let is_telling = !term.is_plain(stem, language);
            let prior = term.kind.weight().min(1.0) * if is_telling { 1.0 } else { PLAIN_WORD };
            self.stems.push(Stem { prior, weight: prior, is_telling, labels: Vec::new() });
            self.stems.len() - 1
        });
        self.by_word.insert(term.folded.into(), Some(stem));
        stem
    }

    fn find(&mut self, term: Term<'_>, language: Languages) -> Option<usize> {
        if let Some(&known) = self.by_word.get(term.folded) {
            return known;
        }
        let stem = self.by_stem.get(&stem_of(term, language)).copied();
        if self.by_word.len() < REMEMBERED_WORDS {
            self.by_word.insert(term.folded.into(), stem);
        }
        stem
    }

    /// A label is listed for each part of the text in which it reaches the floor.
    fn scores(&mut self, text: &str, language: Languages, floor: f32) -> Vec<(usize, f32)> {
        let mut stretches = vec![Vec::new(); (text.len() / STRETCH_BYTES + 1).max(2)];
        each_term(text, |term| {
            if !language.has_function_word(term.folded) {
                stretches[term.at / STRETCH_BYTES].extend(self.find(term, language));
            }
        });
        let (mut matched, mut scores) = (vec![Sum::default(); self.labels.len()], Vec::new());
        for pair in stretches.windows(2) {
            let mut stems = pair.concat();
            stems.sort_unstable();
            stems.dedup();
            let stems = || stems.iter().map(|&stem| &self.stems[stem]);
            for stem in stems() {
                stem.labels.iter().for_each(|&label| matched[label].add(stem));
            }
            for &label in stems().flat_map(|stem| &stem.labels) {
                let matched = std::mem::take(&mut matched[label]);
                if matched.telling_stems > 0 {
                    let score = self.labels[label].score_of(matched);
                    scores.extend((score >= floor).then_some((label, score)));
                }
            }
        }
        scores
    }
}
