//! Scores the sentences of a chain by how much a successor needs them.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::passage::Passage;
use crate::text::{FENCE, is_narration, list_item, width};
use crate::words::words;

/// Words that begin alike are taken for forms of one word, in any language.
const STEM_CHARS: usize = 6;
/// A sentence this wide says something by itself.
const FULL_SENTENCE: f32 = 110.0;

/// How English names a cause, a choice, a failure, an obstacle or an aim. This finds a verdict that
/// opens its step; no other signal depends on the language.
const VERDICTS: &[&str] = &[
    "cause ",
    "cause:",
    "decid",
    "decision",
    "chose",
    "going with",
    "reject",
    "ruled out",
    "revert",
    "not work",
    "n't work",
    "block",
    "waiting",
    "goal",
    "next step",
    "must ",
];

impl Passage {
    /// The sentences of a text that stands alone, scored.
    pub fn of(text: &str) -> Self {
        let mut passage = Self::split(text);
        score(std::slice::from_mut(&mut passage));
        passage
    }
}

/// Scores each passage's sentences. The passages are one chain's entries, in order.
pub fn score(passages: &mut [Passage]) {
    let terms: Vec<Vec<Vec<u64>>> = (passages.iter())
        .map(|passage| passage.0.iter().map(|sentence| terms(&sentence.text)).collect())
        .collect();
    let vocabularies: Vec<HashSet<u64>> =
        terms.iter().map(|passage| passage.iter().flatten().copied().collect()).collect();
    let mut spread = HashMap::<u64, f32>::default();
    for &term in vocabularies.iter().flatten() {
        *spread.entry(term).or_default() += 1.0;
    }
    let count = passages.len() as f32;
    let rarity = |term: &u64| (count / spread[term]).ln_1p() / count.ln_1p();
    let mut said = HashSet::default();
    for (index, (passage, terms)) in passages.iter_mut().zip(&terms).enumerate() {
        let mut earlier = HashSet::default();
        for (at, (sentence, own)) in passage.0.iter_mut().zip(terms).enumerate() {
            let shared_with = |others: &HashSet<u64>| {
                let shared: f32 = own.iter().filter(|it| others.contains(it)).map(rarity).sum();
                (shared / (own.len() as f32 + 3.0).sqrt()).min(1.0)
            };
            // A verdict names again what its step set out to try, and what the chain is about.
            let sums_up = shared_with(&earlier);
            let bears_on_goal = if index == 0 { 0.0 } else { shared_with(&vocabularies[0]) };
            let pairs = || own.windows(2).map(|pair| (pair[0], pair[1]));
            let repeated = pairs().filter(|pair| said.contains(pair)).count() as f32;
            sentence.score = position(&sentence.text, at, terms.len())
                + sums_up
                + bears_on_goal
                + 1.5 * (width(&sentence.text) as f32 / FULL_SENTENCE).min(1.0)
                - 3.0 * (repeated / own.len().max(1) as f32).powi(2)
                + form(&sentence.text);
            said.extend(pairs());
            earlier.extend(own);
        }
    }
}

/// A step opens with its subject, and works towards what follows from it in its last two sentences.
/// The items of a list are equals, and less than the prose that sums them up.
fn position(sentence: &str, at: usize, count: usize) -> f32 {
    if list_item(sentence).is_some() {
        return 0.8;
    }
    let progress = (at + 1) as f32 / (count - 1).max(1) as f32;
    let subject = if at == 0 { 0.6 } else { 0.0 };
    (2.0 * progress + subject).min(if at + 1 == count { 2.2 } else { 2.0 })
}

/// What a sentence's shape says, whatever stands around it.
fn form(sentence: &str) -> f32 {
    let lower = sentence.to_lowercase();
    let opens_word = |at: usize| !lower[..at].ends_with(char::is_alphabetic);
    let names_verdict = VERDICTS.iter().any(|it| lower.find(it).is_some_and(opens_word));
    let is_labelled = (sentence.split_once([':', '：'])).is_some_and(|(label, rest)| {
        label.len() <= 20 && rest.len() > 20 && !rest.starts_with(['/', ':'])
    });
    let signs = [
        (has_command(sentence), 2.0),
        (names_verdict, 1.2),
        (is_labelled && list_item(sentence).is_none(), 0.6),
        (is_narration(sentence), -1.5),
        // A heading or a question only leads to what matters.
        (sentence.ends_with([':', '：', '*', '?', '？']), -1.5),
        (sentence.contains(FENCE) || sentence.contains('\n'), -1.5),
    ];
    signs.into_iter().filter(|&(holds, _)| holds).map(|(_, points)| points).sum()
}

/// Whether it has a command's option, or a few words of inline code that start like a command.
fn has_command(sentence: &str) -> bool {
    let is_option = |word: &str| {
        word.starts_with('-')
            && word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic())
    };
    let is_command = |code: &str| {
        let is_program =
            |word: &str| word.bytes().all(|it| it.is_ascii_lowercase() || b"./-".contains(&it));
        code.split_once(' ').is_some_and(|(program, _)| is_program(program))
            && !code.contains(['(', '=', ',', ':'])
    };
    sentence.split(' ').skip(1).any(is_option)
        || sentence.split('`').skip(1).step_by(2).any(is_command)
}

/// Hashes of the longer words, names and numbers, and of each pair of unspaced characters.
fn terms(sentence: &str) -> Vec<u64> {
    let hash = |parts: (&str, &str)| FixedState::default().hash_one(parts);
    let (mut terms, mut previous) = (Vec::new(), None);
    for word in words(sentence) {
        if word.is_unspaced {
            terms.extend(previous.map(|previous| hash((previous, word.text))));
        } else if word.text.chars().nth(3).is_some() || !word.text.ends_with(char::is_lowercase) {
            let stem: String =
                word.text.chars().take(STEM_CHARS).flat_map(char::to_lowercase).collect();
            terms.push(hash((&stem, "")));
        }
        previous = word.is_unspaced.then_some(word.text);
    }
    terms
}
