//! Finds the ruled-out approaches that a text proposes.
//!
//! The [`sieve`] passes the few approaches that a sentence may name. Only then are the sentence and
//! those approaches parsed, to find a mention and judge its [`stance`].

mod approach;
mod context;
mod lexicon;
mod sentence;
mod sieve;
mod stance;

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

use self::approach::Approach;
use self::sieve::Sieve;
use self::stance::Proposal;
use crate::model::Place;
use crate::words;

/// Text with no full stop is cut into sentences of this many words.
const SENTENCE_WORDS: usize = 96;
/// How many sentences of one text are examined for one approach, which bounds the work.
const EXAMINATIONS: u8 = 32;

/// One project's dead ends. Whether one still stands is for the caller to check.
#[derive(Debug, Default)]
pub struct DeadEnds {
    all: Vec<DeadEnd>,
    sieve: Sieve,
}

#[derive(Debug)]
struct DeadEnd {
    place: Place,
    label: String,
    parsed: Option<Box<Approach>>,
}

/// How far one approach got with one text.
#[derive(Default)]
struct Progress {
    examinations: u8,
    /// Whether all of its words were there, and how many those are.
    quality: Option<(bool, usize)>,
}

impl DeadEnds {
    pub fn add(&mut self, place: Place, approach: String) {
        self.sieve.add(self.all.len() as u32, &approach);
        self.all.push(DeadEnd { place, label: approach, parsed: None });
    }

    /// The dead ends that the text proposes, best match first, and latest first among equals.
    pub fn proposed_in(&mut self, text: &str) -> Vec<Place> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let (mut progress, mut passed) = (HashMap::default(), Vec::new());
        for prose in outside_code(text) {
            let (mut start, mut end, mut length) = (0, 0, 0);
            for word in words::words(prose) {
                if word.opens_sentence() || length == SENTENCE_WORDS {
                    self.sieve.end_sentence(&mut passed);
                    self.examine(prose, start..end, &passed, &mut progress);
                    (start, length) = (word.at, 0);
                }
                self.sieve.read(&word);
                (end, length) = (word.at + word.text.len(), length + 1);
            }
            self.sieve.end_sentence(&mut passed);
            self.examine(prose, start..end, &passed, &mut progress);
        }

        let found = progress.into_iter().filter_map(|(index, it)| Some((it.quality?, index)));
        let mut found: Vec<_> = found.collect();
        found.sort_unstable_by_key(|&it| Reverse(it));
        found.into_iter().map(|(_, index)| self.all[index as usize].place).collect()
    }

    fn examine(
        &mut self,
        text: &str,
        sentence: Range<usize>,
        approaches: &[u32],
        progress: &mut HashMap<u32, Progress>,
    ) {
        let mut tokens = None;
        for &index in approaches {
            let progress = progress.entry(index).or_default();
            if progress.examinations == EXAMINATIONS || progress.quality.is_some() {
                continue;
            }
            progress.examinations += 1;
            let DeadEnd { label, parsed, .. } = &mut self.all[index as usize];
            let approach = parsed.get_or_insert_with(|| Box::new(Approach::parse(label)));
            let tokens = tokens.get_or_insert_with(|| sentence::tokens(&text[sentence.clone()]));
            let stands = |proposal| {
                (proposal == Proposal::Firm || !context::is_taken_back_next(text, &sentence))
                    && !context::is_listed_as_rejected(text, sentence.start)
            };
            progress.quality = (approach.mentions(tokens))
                .find(|mention| stance::proposal(tokens, mention).is_some_and(stands))
                .map(|mention| (mention.is_whole, approach.word_count()));
        }
    }
}

/// The stretches between fenced blocks, whose code is quoted and not proposed.
fn outside_code(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let ticks = memchr::memchr_iter(b'`', text.as_bytes());
        let mut fences = ticks.filter(|&at| text[at..].starts_with("```"));
        let block =
            fences.next().and_then(|open| Some(open..fences.find(|&at| at > open + 3)? + 3));
        rest = block.as_ref().map(|block| &text[block.end..]);
        Some(block.map_or(text, |block| &text[..block.start]))
    })
}
