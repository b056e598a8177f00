//! Guesses a text's language from its function words, and stems in that language.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashMap;
use rust_stemmers::Stemmer;
use unicode_normalization::UnicodeNormalization;

use super::english::LONGEST_STEMMED;
use super::function_words::FUNCTION_WORDS;
use super::{fold, is_stop_word, words};

/// How many words at the start of a text decide its language.
const SAMPLE_WORDS: usize = 120;
/// A text this short may well have no function word, whatever its language.
const FEW_WORDS: usize = 10;
/// Places in [`FUNCTION_WORDS`]: how many are in Latin script, and then each other script.
const LATIN: usize = 13;
const SCRIPTS: [(char, char); 4] = [
    ('\u{600}', '\u{6ff}'),
    ('\u{370}', '\u{3ff}'),
    ('\u{400}', '\u{4ff}'),
    ('\u{b80}', '\u{bff}'),
];

/// The languages that a text may be in besides English, which is always assumed. One bit each.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Languages(u32);

impl Languages {
    const ANY: Self = Self((1 << FUNCTION_WORDS.len()) - 1);

    pub fn of(text: &str) -> Self {
        let (mut votes, mut english, mut count) = ([0; FUNCTION_WORDS.len()], 0, 0);
        let mut has_accents = false;
        for word in words(text).take(SAMPLE_WORDS).filter(|word| !word.is_unspaced) {
            let folded = fold(word.text);
            count += 1;
            has_accents |= !word.text.is_ascii();
            if is_stop_word(&folded) {
                english += 1;
            } else if !word.is_joined() {
                Self::using(&folded).each().for_each(|language| votes[language] += 1);
            }
        }
        match votes.into_iter().max().unwrap_or(0) {
            0 if count <= FEW_WORDS && (english == 0 || has_accents) => Self::ANY,
            most if most >= english.max(1) => {
                Self((0..votes.len()).filter(|&it| votes[it] == most).map(|it| 1 << it).sum())
            }
            _ => Self::default(),
        }
    }

    /// The one language to go by where several would cost too much: English, if nothing is known.
    #[must_use]
    pub fn likeliest(self) -> Self {
        match self.each().next() {
            Some(language) if self != Self::ANY => Self(1 << language),
            _ => Self::default(),
        }
    }

    pub fn has_function_word(self, folded: &str) -> bool {
        self.0 != 0 && self.0 & Self::using(folded).0 != 0
    }

    /// A word's folded stem in each of these languages, or in the language of its script.
    pub fn stems(self, word: &str) -> impl Iterator<Item = String> {
        let languages = match word.chars().next() {
            Some(first) if first.is_alphabetic() && word.len() <= LONGEST_STEMMED => {
                let script = SCRIPTS.iter().position(|&(from, to)| (from..=to).contains(&first));
                script.map_or(self.0 & ((1 << LATIN) - 1), |script| 1 << (LATIN + script))
            }
            _ => 0,
        };
        // The stemmers are half the size limit of the WASM plugin, which does without them.
        let languages = if cfg!(target_family = "wasm") { 0 } else { languages };
        let lower: String =
            if languages == 0 { String::new() } else { word.to_lowercase().nfc().collect() };
        Self(languages).each().map(move |language| {
            if cfg!(target_family = "wasm") {
                return String::new();
            }
            fold(&Stemmer::create(FUNCTION_WORDS[language].0).stem(&lower)).into_owned()
        })
    }

    /// The languages in which a folded word is a function word.
    fn using(folded: &str) -> Self {
        static USERS: LazyLock<HashMap<Cow<'static, str>, u32>> = LazyLock::new(|| {
            let mut users = HashMap::default();
            for (language, (_, list)) in FUNCTION_WORDS.iter().enumerate() {
                list.split(' ').for_each(|it| *users.entry(fold(it)).or_default() |= 1 << language);
            }
            users
        });
        Self(USERS.get(folded).copied().unwrap_or(0))
    }

    fn each(self) -> impl Iterator<Item = usize> {
        (0..(u32::BITS - self.0.leading_zeros()) as usize).filter(move |it| self.0 >> it & 1 == 1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn english_with_a_stray_foreign_word_is_english() {
        for text in ["The workers die when the pool is empty.", "It is in os.path and in var."] {
            assert_eq!(Languages::of(text), Languages::default(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_word_upsets_a_stemmer(
            word in "[a-zà-ÿğışőűăț]{1,12}|[α-ωάέήίόύώa]{1,9}|[а-яёa]{1,9}|[\u{621}-\u{652}a]{1,9}|[\u{b85}-\u{bcd}a]{1,9}"
        ) {
            prop_assert!(Languages::ANY.stems(&word).count() <= LATIN);
        }
    }
}
