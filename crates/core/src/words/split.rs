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

    /// Whether a sentence or a line ended since the word before.
    #[inline]
    pub fn opens_sentence(&self) -> bool {
        match self.gap {
            [] | [b' '] | [b',', b' '] | [b'.' | b'_' | b'-' | b'\''] => false,
            [b'.' | b'!' | b'?', rest @ ..] => rest.iter().any(u8::is_ascii_whitespace),
            // The full-width stop, and the exclamation and question marks.
            [.., b'.', b' '] | [0xE3, 0x80, 0x82, ..] | [0xEF, 0xBC, 0x81 | 0x9F, ..] => true,
            gap => gap.contains(&b'\n'),
        }
    }
}

#[inline]
pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    Words { text, end: 0 }
}

struct Words<'a> {
    text: &'a str,
    end: usize,
}

/// How many of up to eight bytes at the start are small letters, found with no branch to mispredict.
#[inline(always)]
fn small_letters(bytes: &[u8]) -> usize {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let Some(&chunk) = bytes.first_chunk() else {
        return bytes.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
    };
    let chunk = u64::from_le_bytes(chunk);
    // Adding carries into a byte's top bit just if the byte is at least the bound.
    let at_least = |bound: u8| (chunk & (EACH * 0x7F)) + EACH * u64::from(0x80 - bound);
    let others = (!at_least(b'a') | at_least(b'z' + 1) | chunk) & (EACH * 0x80);
    others.trailing_zeros() as usize / 8
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Word<'a>> {
        let (bytes, from) = (self.text.as_bytes(), self.end);
        let mut at = from;
        at += usize::from(bytes.get(at) == Some(&b' '));
        while !bytes.get(at)?.is_ascii_alphanumeric() && bytes[at].is_ascii() {
            at += 1;
        }
        let mut is_simple = bytes[at].is_ascii_alphabetic();
        let mut end = at + usize::from(bytes[at].is_ascii());
        end += small_letters(&bytes[end..]);
        while let Some(byte) = bytes.get(end).filter(|byte| byte.is_ascii_alphanumeric()) {
            is_simple &= byte.is_ascii_lowercase();
            end += 1 + small_letters(&bytes[end + 1..]);
        }
        let mut is_unspaced = false;
        if bytes.get(end).is_some_and(|byte| !byte.is_ascii()) {
            (at, end, is_unspaced) = any_word(self.text, at)?;
            is_simple = false;
        }
        self.end = end;
        Some(Word {
            text: self.text.get(at..end)?,
            at,
            gap: &bytes[from..at],
            is_unspaced,
            is_simple,
        })
    }
}

/// The general case of [`Words::next`]: the next word's bounds, and whether it is unspaced.
#[cold]
fn any_word(text: &str, from: usize) -> Option<(usize, usize, bool)> {
    let mut chars = text[from..].char_indices().map(|(at, c)| (from + at, c));
    let (at, first) = chars.find(|(_, c)| c.is_alphanumeric())?;
    let stands_alone = is_unspaced(first);
    let continues = |c: char| {
        is_combining_mark(c)
            || matches!(c, 'ﾞ' | 'ﾟ')
            || !stands_alone && c.is_alphanumeric() && !is_unspaced(c)
    };
    let end = chars.find(|&(_, c)| !continues(c)).map_or(text.len(), |(end, _)| end);
    Some((at, end, stands_alone))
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
