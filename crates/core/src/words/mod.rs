//! Turns text into comparable words, for search, recall and the loop brake.

mod english;
mod function_words;
mod languages;
mod split;

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

pub use english::{is_everyday, is_stop_word, stem};
pub use function_words::is_function_character;
pub use languages::Languages;
pub use split::{Word, parts, words};

/// A word in lower case and without accents, in whichever Unicode form it was typed.
pub fn fold(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
        return Cow::Borrowed(word);
    }
    if word.is_ascii() {
        return Cow::Owned(word.to_ascii_lowercase());
    }
    let mut folded = String::with_capacity(word.len());
    let letters = word.nfkd().flat_map(char::to_lowercase);
    for letter in letters.filter(|c| !matches!(c, '\u{300}'..='\u{36f}')).nfc() {
        match letter {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            // Some letters and numbers, such as ⑴, decompose into punctuation.
            _ if letter.is_ascii() && !letter.is_ascii_alphanumeric() => {}
            _ => folded.push(letter),
        }
    }
    Cow::Owned(folded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_width_are_folded() {
        let cases = [
            ("Café", "cafe"),
            ("Cafe\u{301}", "cafe"),
            ("Straße", "strasse"),
            ("Łódź", "lodz"),
            ("ＡＰＩ", "api"),
            ("ﾌﾟ", "プ"),
            ("한", "한"),
            ("ОШИБКА", "ошибка"),
        ];
        for (word, folded) in cases {
            assert_eq!(fold(word), folded);
        }
    }
}
