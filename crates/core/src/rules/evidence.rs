//! Weighs a call against the chains that it may be meant for.

use std::collections::HashSet;

use super::caller::ChainCursor;
use crate::model::{Chain, Position};
use crate::store::{StoreResult, Transaction};
use crate::words;

/// Only the start of a long text is read.
const TEXT_BYTES: usize = 8 << 10;

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct Evidence {
    /// The words that the call shares with this chain and no other, for the chain's size.
    pub rare_words: f32,
    pub has_same_total: bool,
}

impl Evidence {
    /// Whether it is clearly better in one way, and no worse in the other.
    pub fn outweighs(self, other: Self) -> bool {
        (self.rare_words > 2.0 * other.rare_words || self.has_same_total && !other.has_same_total)
            && self.rare_words >= other.rare_words
            && self.has_same_total >= other.has_same_total
    }
}

/// A chain is known by its first step and its last sure one, since a guessed step may be another's.
pub fn weigh(
    transaction: &mut dyn Transaction,
    text: &str,
    total: Option<u32>,
    candidates: &[(Chain, ChainCursor)],
) -> StoreResult<Vec<Evidence>> {
    let mut vocabularies = Vec::new();
    for (chain, cursor) in candidates {
        let places = [Position::FIRST, cursor.sure].map(|position| chain.place(position));
        let entries = transaction.entries_at(&places)?;
        let steps = entries.iter().filter_map(|(_, entry)| entry.step());
        vocabularies.push(steps.flat_map(|step| terms(&step.text)).collect::<HashSet<_>>());
    }
    let mut rare: HashSet<_> = terms(text).collect();
    rare.retain(|term| vocabularies.iter().filter(|it| it.contains(term)).count() == 1);
    let evidence = candidates.iter().zip(&vocabularies).map(|((_, cursor), vocabulary)| Evidence {
        rare_words: rare.intersection(vocabulary).count() as f32
            / (vocabulary.len().max(1) as f32).sqrt(),
        has_same_total: total.is_some_and(|total| cursor.totals.contains(&total)),
    });
    Ok(evidence.collect())
}

/// Small numbers are left out, since agents number their steps in the text.
fn terms(text: &str) -> impl Iterator<Item = String> {
    let text = &text[..text.floor_char_boundary(TEXT_BYTES)];
    let folded = words::words(text).map(|word| words::fold(word.text));
    let telling = folded.filter(|word| !words::is_stop_word(word) && word.parse::<u8>().is_err());
    telling.map(|word| words::stem(&word).into_owned())
}
