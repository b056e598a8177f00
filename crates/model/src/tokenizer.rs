//! BERT's uncased WordPiece tokenizer.
//!
//! The tokenizer crates bring a regex engine, and take longer to load than a hook may run.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const UNKNOWN: i32 = 100;
const START: i32 = 101;
const END: i32 = 102;
/// A longer word is one unknown token.
const LONGEST_WORD: usize = 100;
/// Each of these is a word by itself.
const IDEOGRAPHS: RangeInclusive<char> = '\u{3400}'..='\u{9fff}';

#[derive(Deserialize)]
pub struct Tokenizer {
    model: WordPiece,
}

#[derive(Deserialize)]
struct WordPiece {
    /// A piece that continues a word starts with `##`.
    vocab: HashMap<Box<str>, i32>,
}

impl Tokenizer {
    /// At most `limit` tokens from the start of a text, the start and end marks among them.
    pub fn tokens(&self, text: &str, limit: usize) -> Vec<i32> {
        let mut tokens = vec![START];
        for word in words(&normalize(text)) {
            if tokens.len() >= limit {
                break;
            }
            tokens.extend(self.pieces(word).unwrap_or_else(|| vec![UNKNOWN]));
        }
        tokens.truncate(limit - 1);
        tokens.push(END);
        tokens
    }

    /// Whether most of a text's prose, by length, is words that the vocabulary has whole. That is
    /// about 88% of technical English, and a third or less of other languages. Code does not count.
    pub fn knows_language(&self, text: &str) -> bool {
        let (mut known, mut all) = (0, 0);
        for word in text.split_whitespace() {
            let word = word.trim_matches(|c| ".,;:!?()\"'*".contains(c));
            let has_inner_capital = word.chars().skip(1).any(char::is_uppercase);
            let is_prose = match word.is_ascii() {
                true => word.chars().all(char::is_alphabetic) && !has_inner_capital,
                false => word.chars().any(|c| !c.is_ascii() && c.is_alphabetic()),
            };
            if is_prose {
                all += word.len();
                if word.is_ascii() && self.model.vocab.contains_key(&*word.to_ascii_lowercase()) {
                    known += word.len();
                }
            }
        }
        known > 0 && known * 2 >= all
    }

    /// Takes the longest known piece each time.
    fn pieces(&self, word: &str) -> Option<Vec<i32>> {
        if word.chars().nth(LONGEST_WORD).is_some() {
            return None;
        }
        let (mut pieces, mut rest, mut mark) = (Vec::new(), word.to_owned(), 0);
        while rest.len() > mark {
            let mut ends = (mark + 1..=rest.len()).rev();
            let (end, &piece) =
                ends.find_map(|end| Some((end, self.model.vocab.get(rest.get(..end)?)?)))?;
            pieces.push(piece);
            rest.replace_range(..end, "##");
            mark = 2;
        }
        Some(pieces)
    }
}

/// In lower case, without accents and control characters.
fn normalize(text: &str) -> String {
    let is_dropped = |c: char| is_combining_mark(c) || c.is_control() && !c.is_whitespace();
    text.nfd().filter(|&c| !is_dropped(c)).flat_map(char::to_lowercase).collect()
}

/// Runs of letters and digits, and each other character that is not a space.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let run = text.find(|c: char| !c.is_alphanumeric() || IDEOGRAPHS.contains(&c));
        let word;
        (word, text) =
            text.split_at(run.unwrap_or(text.len()).max(text.chars().next()?.len_utf8()));
        Some(word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokenizer() -> Tokenizer {
        let pieces = ["the", "cache", "##s", "is", "stale", "_", "die", "文"];
        let vocab = pieces.into_iter().map(Box::from).zip(1..).collect();
        Tokenizer { model: WordPiece { vocab } }
    }

    #[test]
    fn words_are_folded_and_split_into_the_longest_pieces() {
        let tokens = tokenizer().tokens(" Thé\0 caches_is文文 cachex\r\n", 20);
        assert_eq!(tokens, [START, 1, 2, 3, 6, 4, 8, 8, UNKNOWN, END]);
        assert_eq!(tokenizer().tokens("the caches is", 4), [START, 1, 2, END]);
    }

    #[test]
    fn a_language_is_judged_by_prose_and_not_by_code() {
        for (text, is_known) in [
            (
                "The cache is stale: `invalidate_everything()` in src/store.rs, LruCacheBuilder",
                true,
            ),
            ("Die Tabelle im Cache ist veraltet.", false),
            ("the 文件缓存已经过期", false),
            ("E0502 src/lib.rs", false),
        ] {
            assert_eq!(tokenizer().knows_language(text), is_known, "{text}");
        }
    }
}
