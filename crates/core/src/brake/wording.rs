//! Tells how alike two texts are, by their words.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::quality::FixedState;

use crate::words;

/// Two texts are near-identical if at most one word in this many differs...
const WORDS_PER_CHANGE: usize = 6;
/// ...and no more than this many in all.
const MAX_CHANGES: usize = 3;
/// Most texts differ within this many words of their starts, and so are never read whole.
const OPENING_WORDS: usize = 20;
/// A longer text is read at once, so as not to be kept in memory.
const MAX_KEPT_BYTES: usize = 16 << 10;
const BUCKETS: usize = 256;

#[derive(Debug)]
pub struct Wording {
    opening: Fingerprint,
    text: Box<str>,
    whole: OnceLock<Fingerprint>,
}

impl Wording {
    pub fn of(text: &str) -> Self {
        let opening = Fingerprint::of(text, OPENING_WORDS);
        match text.len() {
            ..=MAX_KEPT_BYTES => Self { opening, text: text.into(), whole: OnceLock::new() },
            _ => Self { opening, text: "".into(), whole: Fingerprint::of(text, usize::MAX).into() },
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.text.len()
    }

    /// Whether the texts are equal but for case, spacing and punctuation.
    pub fn is_same(&self, other: &Self) -> bool {
        self.opening.hash == other.opening.hash && self.whole().hash == other.whole().hash
    }

    pub fn is_near(&self, other: &Self) -> bool {
        self.opening.changes(&other.opening) <= MAX_CHANGES && {
            let (own, theirs) = (self.whole(), other.whole());
            own.changes(theirs) <= MAX_CHANGES.min(own.words.min(theirs.words) / WORDS_PER_CHANGE)
        }
    }

    fn whole(&self) -> &Fingerprint {
        self.whole.get_or_init(|| Fingerprint::of(&self.text, usize::MAX))
    }
}

#[derive(Debug)]
struct Fingerprint {
    /// Hash of all the words in order.
    hash: u64,
    words: usize,
    /// How many words hash to each bucket, modulo 256.
    counts: [u8; BUCKETS],
}

impl Fingerprint {
    fn of(text: &str, max_words: usize) -> Self {
        let mut summary = Self { hash: 0, words: 0, counts: [0; BUCKETS] };
        for word in words::words(text).take(max_words) {
            let hash = FixedState::default().hash_one(words::fold(word.text));
            let count = &mut summary.counts[hash as usize % BUCKETS];
            *count = count.wrapping_add(1);
            summary.hash = FixedState::default().hash_one((summary.hash, hash));
            summary.words += 1;
        }
        summary
    }

    /// How many words must be added, dropped or replaced to make one text the other, in any order.
    fn changes(&self, other: &Self) -> usize {
        let differences = self.counts.iter().zip(other.counts).map(|(a, b)| a.wrapping_sub(b));
        let distance: usize = differences.map(|it| usize::from(it.min(it.wrapping_neg()))).sum();
        // A replaced word shows in two buckets, and an added one in one bucket and in the length.
        (distance + self.words.abs_diff(other.words)) / 2
    }
}
