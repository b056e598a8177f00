//! Finds where words begin and end.

use unicode_normalization::char::is_combining_mark;

/// A run of letters and digits, or one character of a script that puts no spaces between words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Word<'a> {
    pub text: &'a str,
    /// The byte offset of `text`.
    pub at: usize,
    /// All that lies between the word before and this one.
    pub gap: &'a [u8],
    pub is_unspaced: bool,
    /// Whether it is ASCII letters with no capital but the first, and so needs no splitting.
    pub is_simple: bool,
}

impl Word<'_> {
    /// Whether it continues a name, path or number: `a_b`, `a.b`, `a-b` or `a::b`.
    pub fn is_joined(&self) -> bool {
        matches!(self.gap, b"_" | b"__" | b"." | b"-" | b"::")
    }
}

pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        if let Some(word) = simple_word(text, from) {
            from = word.at + word.text.len();
            return Some(word);
        }
        let (skipped, first) = text[from..].char_indices().find(|(_, c)| c.is_alphanumeric())?;
        let (at, stands_alone) = (from + skipped, is_unspaced(first));
        let rest = &text[at + first.len_utf8()..];
        let length = rest.find(|c| !continues(c, stands_alone)).unwrap_or(rest.len());
        let end = at + first.len_utf8() + length;
        let gap = &text.as_bytes()[std::mem::replace(&mut from, end)..at];
        let is_simple =
            first.is_ascii_alphabetic() && rest[..length].bytes().all(|it| it.is_ascii_lowercase());
        Some(Word { text: &text[at..end], at, gap, is_unspaced: stands_alone, is_simple })
    })
}

/// Nearly every word of English prose, found without decoding characters.
fn simple_word(text: &str, from: usize) -> Option<Word<'_>> {
    let bytes = text.as_bytes();
    let is_gap = |byte: &&u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
    let at = from + bytes[from..].iter().take_while(is_gap).count();
    bytes.get(at).filter(|first| first.is_ascii_alphabetic())?;
    let end = at + 1 + bytes[at + 1..].iter().take_while(|it| it.is_ascii_lowercase()).count();
    let word = Word {
        text: text.get(at..end)?,
        at,
        gap: &bytes[from..at],
        is_unspaced: false,
        is_simple: true,
    };
    bytes.get(end).is_none_or(|next| is_gap(&next)).then_some(word)
}

fn continues(c: char, stands_alone: bool) -> bool {
    if c.is_ascii() {
        return !stands_alone && c.is_ascii_alphanumeric();
    }
    is_combining_mark(c)
        || matches!(c, 'ﾞ' | 'ﾟ')
        || !stands_alone && c.is_alphanumeric() && !is_unspaced(c)
}

/// Thai, Lao, Myanmar, Khmer, kana and Han; and Hangul, which attaches particles to its words.
fn is_unspaced(c: char) -> bool {
    matches!(c as u32,
        0xE00..=0xEFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3005..=0x9FFF | 0xAC00..=0xD7AF
        | 0xF900..=0xFAFF | 0xFF66..=0xFF9F | 0x20000..=0x3FFFF)
}

/// The parts of `parseHTTPHeader` or `100ms`. A hash, or any other word, is its own one part.
pub fn parts(word: &str) -> impl Iterator<Item = &str> {
    let is_plain = word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
        && !word.starts_with(|c: char| c.is_ascii_digit());
    let digit_edges = || {
        let pairs = word.as_bytes().windows(2);
        pairs.filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count()
    };
    let is_whole = is_plain || digit_edges() > 2;
    let mut rest = word;
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        let edge = (!is_whole).then(|| (1..bytes.len()).find(|&at| opens_part(bytes, at)));
        let part;
        (part, rest) = rest.split_at(edge.flatten().unwrap_or(rest.len()));
        (!part.is_empty()).then_some(part)
    })
}

fn opens_part(word: &[u8], at: usize) -> bool {
    let (before, this) = (word[at - 1], word[at]);
    // Two small letters, so that `URLs` stays whole.
    let leads_word =
        word.get(at + 1..at + 3).is_some_and(|it| it.iter().all(u8::is_ascii_lowercase));
    before.is_ascii()
        && this.is_ascii()
        && (before.is_ascii_digit() != this.is_ascii_digit()
            || this.is_ascii_uppercase() && (before.is_ascii_lowercase() || leads_word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_end_at_punctuation_and_at_each_unspaced_character() {
        let found: Vec<_> = words("a_b—Cafe\u{301} l’été API接続ﾌﾟ 🙂").map(|it| it.text).collect();
        assert_eq!(found, ["a", "b", "Cafe\u{301}", "l", "été", "API", "接", "続", "ﾌﾟ"]);
    }

    #[test]
    fn identifiers_come_apart_and_hashes_do_not() {
        let cases: [(&str, &[&str]); 5] = [
            ("parseHTTPHeader", &["parse", "HTTP", "Header"]),
            ("100ms", &["100", "ms"]),
            ("URLs", &["URLs"]),
            ("9f3a7c1", &["9f3a7c1"]),
            ("Größe", &["Größe"]),
        ];
        for (word, expected) in cases {
            assert_eq!(parts(word).collect::<Vec<_>>(), expected);
        }
    }
}
