//! The terms of a text, read alike for entries, queries and snippets.

use crate::words::{self, Word};

/// Longer words are cut, so a long hash is still found by pasting it.
const TERM_BYTES: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A word, or one part of an identifier.
    Word,
    /// An identifier, file name or code as a whole, without its separators.
    Whole,
    /// One character of an unspaced script.
    Character,
    /// Two such characters in a row.
    Pair,
}

/// Visits each term, folded but not yet stemmed, with the byte offset at which it starts.
pub fn each_term(text: &str, mut visit: impl FnMut(&str, Kind, usize)) {
    let mut visit = |term: &str, kind, at| {
        if !term.is_empty() {
            visit(&term[..term.floor_char_boundary(TERM_BYTES)], kind, at);
        }
    };
    // In `pool.max_size`, the name is `max_size` and the path is all of it.
    let (mut name, mut path) = (Joined::default(), Joined::default());
    let mut previous: Option<Word<'_>> = None;
    for word in words::words(text) {
        let folded = words::fold(word.text);
        let is_joined =
            word.is_joined() && !word.is_unspaced && previous.is_some_and(|it| !it.is_unspaced);
        if !is_joined {
            path.finish(name.words, &mut visit);
        }
        if !is_joined || !word.gap.starts_with(b"_") {
            name.finish(1, &mut visit);
        }
        if word.is_unspaced {
            if let Some(before) = previous.filter(|it| it.is_unspaced && word.gap.is_empty()) {
                visit(&(words::fold(before.text).into_owned() + &folded), Kind::Pair, before.at);
            }
            visit(&folded, Kind::Character, word.at);
        } else {
            name.push(&folded, word.at);
            path.push(&folded, word.at);
            if word.is_simple || words::parts(word.text).next() == Some(word.text) {
                visit(&folded, Kind::Word, word.at);
            } else {
                words::parts(word.text).for_each(|it| visit(&words::fold(it), Kind::Word, word.at));
                visit(&folded, Kind::Whole, word.at);
            }
        }
        previous = Some(word);
    }
    path.finish(name.words, &mut visit);
    name.finish(1, &mut visit);
}

#[derive(Default)]
struct Joined {
    text: String,
    at: usize,
    words: usize,
}

impl Joined {
    fn push(&mut self, word: &str, at: usize) {
        let is_digit = |c: char| c.is_ascii_digit();
        if self.words == 0 {
            self.at = at;
        } else if self.text.ends_with(is_digit) && word.starts_with(is_digit) {
            // Keeps 1.12 apart from 11.2 and from 112.
            self.text.push('·');
        }
        self.text.push_str(word);
        self.words += 1;
    }

    /// Visits the whole if it has more words than were visited as one term already.
    fn finish(&mut self, visited: usize, visit: &mut impl FnMut(&str, Kind, usize)) {
        if self.words > visited {
            visit(&self.text, Kind::Whole, self.at);
        }
        self.text.clear();
        self.words = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> String {
        let mut found = Vec::new();
        each_term(text, |term, _, _| found.push(term.to_owned()));
        found.join(" ")
    }

    #[test]
    fn identifiers_give_their_parts_and_one_whole_in_any_spelling() {
        assert_eq!(terms("maxPoolSize"), "max pool size maxpoolsize");
        assert_eq!(terms("MAX_POOL_SIZE."), "max pool size maxpoolsize");
        assert_eq!(terms("pool.max_size"), "pool max size poolmaxsize maxsize");
        assert_eq!(terms("ORA-00942 in 1.12"), "ora 00942 ora00942 in 1 12 1·12");
        assert_eq!(terms("DB接続。池"), "db 接 接続 続 池");
    }
}
