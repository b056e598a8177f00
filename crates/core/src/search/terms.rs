//! The terms of a text, read alike for entries, queries and snippets.

use std::borrow::Cow;

use crate::words::{self, Languages, Word};

/// Longer words are cut, so a long hash is still found by pasting it.
const TERM_BYTES: usize = 64;
/// Starts a stem of another language, so that German's `serv` for `server` is not English `serve`.
const FOREIGN: char = '·';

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

impl Kind {
    /// What a term of this kind counts for, before its rarity is known.
    pub fn weight(self) -> f32 {
        match self {
            Self::Word => 1.0,
            Self::Whole => 1.3,
            Self::Character => 0.3,
            // About half of all pairs lie across two words.
            Self::Pair => 0.6,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Term<'a> {
    /// Folded, but not yet stemmed.
    pub folded: &'a str,
    /// With its accents, which stemmers need. Empty unless it is a [`Kind::Word`].
    pub written: &'a str,
    pub kind: Kind,
    /// The byte offset at which its word starts.
    pub at: usize,
}

impl<'a> Term<'a> {
    /// The English stem, which every term has: code and jargon are English in any language.
    pub fn stem(&self) -> Cow<'a, str> {
        words::stem(self.folded)
    }

    /// Its distinct stems in other languages.
    pub fn foreign_stems(&self, languages: Languages) -> Vec<String> {
        let stems = languages.stems(self.written).map(|stem| format!("{FOREIGN}{stem}"));
        let mut stems: Vec<_> = stems.filter(|stem| stem.len() <= TERM_BYTES).collect();
        stems.sort_unstable();
        stems.dedup();
        stems
    }

    /// Whether it says little of a text's subject, however rare it is in a project.
    pub fn is_plain(&self, stem: &str, languages: Languages) -> bool {
        match self.kind {
            Kind::Character => true,
            Kind::Pair => self.folded.chars().any(words::is_function_character),
            Kind::Word | Kind::Whole => {
                self.folded.chars().nth(1).is_none()
                    || self.folded.len() == 2 && self.folded.bytes().all(|it| it.is_ascii_digit())
                    || words::is_everyday(stem)
                    || languages.has_function_word(self.folded)
            }
        }
    }
}

/// Visits each term but the English stop words.
pub fn each_term(text: &str, mut visit: impl FnMut(Term<'_>)) {
    let mut visit = |folded: &str, written: &str, kind, at| {
        if !folded.is_empty() && !words::is_stop_word(folded) {
            let folded = &folded[..folded.floor_char_boundary(TERM_BYTES)];
            visit(Term { folded, written, kind, at });
        }
    };
    // In `pool.max_size`, the name is `max_size` and the path is all of it.
    let (mut name, mut path) = (Joined::default(), Joined::default());
    let mut previous: Option<Word<'_>> = None;
    for word in words::words(text) {
        let folded = words::fold(word.text);
        let is_joined =
            word.is_joined() && !word.is_unspaced && previous.is_some_and(|it| !it.is_unspaced);
        // Most words stand alone, so a name is begun only once its second word is seen.
        if let Some(first) = previous.filter(|_| is_joined && path.words == 0) {
            let folded = words::fold(first.text);
            name.push(&folded, first.at);
            path.push(&folded, first.at);
        }
        if !is_joined {
            path.finish(name.words, &mut visit);
        }
        if !is_joined || !word.gap.starts_with(b"_") {
            name.finish(1, &mut visit);
        }
        if word.is_unspaced {
            if let Some(before) = previous.filter(|it| it.is_unspaced && word.gap.is_empty()) {
                let pair = words::fold(before.text).into_owned() + &folded;
                visit(&pair, "", Kind::Pair, before.at);
            }
            visit(&folded, "", Kind::Character, word.at);
        } else {
            if is_joined {
                name.push(&folded, word.at);
                path.push(&folded, word.at);
            }
            if word.is_simple || words::parts(word.text).next() == Some(word.text) {
                visit(&folded, word.text, Kind::Word, word.at);
            } else {
                words::parts(word.text)
                    .for_each(|it| visit(&words::fold(it), it, Kind::Word, word.at));
                visit(&folded, "", Kind::Whole, word.at);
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
    fn finish(&mut self, visited: usize, visit: &mut impl FnMut(&str, &str, Kind, usize)) {
        if self.words > visited {
            visit(&self.text, "", Kind::Whole, self.at);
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
        each_term(text, |term| found.push(term.folded.to_owned()));
        found.join(" ")
    }

    #[test]
    fn identifiers_give_their_parts_and_one_whole_in_any_spelling() {
        assert_eq!(terms("maxPoolSize"), "max pool size maxpoolsize");
        assert_eq!(terms("MAX_POOL_SIZE."), "max pool size maxpoolsize");
        assert_eq!(terms("pool.max_size"), "pool max size poolmaxsize maxsize");
        assert_eq!(terms("ORA-00942 in 1.12"), "ora 00942 ora00942 1 12 1·12");
        assert_eq!(terms("DB接続。池"), "db 接 接続 続 池");
    }
}
