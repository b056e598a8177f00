//! A fixed-size summary of a text's words, from which to tell how alike two texts are.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::words;

/// Two texts are near-identical if at most one word in this many differs...
const WORDS_PER_CHANGE: usize = 6;
/// ...and no more than this many in all.
const MAX_CHANGES: usize = 3;
const BUCKETS: usize = 256;

#[derive(Debug, Clone)]
pub struct Wording {
    /// Hash of all the words in order.
    hash: u64,
    words: usize,
    /// How many words hash to each bucket, modulo 256.
    counts: [u8; BUCKETS],
}

impl Wording {
    pub fn of(text: &str) -> Self {
        let mut wording = Self { hash: 0, words: 0, counts: [0; BUCKETS] };
        for word in words::words(text) {
            let hash = FixedState::default().hash_one(words::fold(word.text));
            let count = &mut wording.counts[hash as usize % BUCKETS];
            *count = count.wrapping_add(1);
            wording.hash = FixedState::default().hash_one((wording.hash, hash));
            wording.words += 1;
        }
        wording
    }

    /// Whether the texts are equal but for case, spacing and punctuation.
    pub fn is_same(&self, other: &Self) -> bool {
        self.hash == other.hash
    }

    pub fn is_near(&self, other: &Self) -> bool {
        let differences = self.counts.iter().zip(other.counts).map(|(a, b)| a.wrapping_sub(b));
        let distance: usize = differences.map(|it| usize::from(it.min(it.wrapping_neg()))).sum();
        // A replaced word shows in two buckets, and an added one in one bucket and in the length.
        let changes = (distance + self.words.abs_diff(other.words)) / 2;
        changes <= MAX_CHANGES.min(self.words.min(other.words) / WORDS_PER_CHANGE)
    }
}
