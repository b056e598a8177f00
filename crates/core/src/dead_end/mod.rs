//! Finds the ruled-out approaches that a text proposes.
//!
//! The [`sieve`] passes the few approaches that a sentence may name. Only then are the sentence and
//! those approaches parsed, to find a mention and judge its [`stance`].

mod approach;
mod lexicon;
mod sentence;
mod sieve;
mod stance;

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use self::approach::Approach;
use self::sieve::Sieve;
use crate::model::Place;
use crate::words;

/// Text with no full stop is cut into sentences of this many words.
const SENTENCE_WORDS: usize = 96;
/// How many sentences of one text are examined for one approach, which bounds the work.
const EXAMINATIONS: u8 = 32;
/// How much of a list's heading, or of the next sentence, is read.
const CONTEXT_BYTES: usize = 100;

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
        let (mut progress, mut passed) = (FxHashMap::default(), Vec::new());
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
        progress: &mut FxHashMap<u32, Progress>,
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
            let proposal = approach.mentions(tokens).find(|it| stance::proposes(tokens, it));
            progress.quality = proposal
                .filter(|_| !is_rejected_around(text, &sentence))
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

/// Whether the sentence is in a list of rejected approaches, or the next one takes it back.
fn is_rejected_around(text: &str, sentence: &Range<usize>) -> bool {
    let rest = &text[sentence.end..];
    let rest = &rest[..rest.floor_char_boundary(CONTEXT_BYTES)];
    let next = crate::text::sentences(rest.trim_start_matches(['.', '?', '!'])).next();
    let is_same_line = !rest.trim_start_matches(['.', '?', '!']).starts_with(['\r', '\n']);

    let is_item = |line: &&str| {
        line.trim_start().starts_with(|c: char| "-*•".contains(c) || c.is_ascii_digit())
    };
    let earlier = &text[text.ceil_char_boundary(sentence.start.saturating_sub(20 * CONTEXT_BYTES))
        ..sentence.start];
    let mut lines = earlier.rsplit('\n').peekable();
    let heading =
        lines.next_if(is_item).and_then(|_| lines.find(|it| !is_item(it) && !it.trim().is_empty()));
    let heading = heading.and_then(|line| crate::text::sentences(line).last());

    heading.is_some_and(|it| {
        it.len() <= CONTEXT_BYTES && stance::heads_rejections(&sentence::tokens(it))
    }) || is_same_line && next.is_some_and(|it| stance::is_taken_back(&sentence::tokens(it)))
}
