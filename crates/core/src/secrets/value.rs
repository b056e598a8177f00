//! Tells a literal secret from code, prose and placeholders.

use super::label::Label;
use super::scan::{
    MASK, contains_any, head, is_any, is_base64, is_name_byte, span, starts_with_any,
};

/// A value is judged by this many bytes, which keeps the time linear.
pub const JUDGED_BYTES: usize = 128;

/// Types, constants and words that stand for a value.
const KEYWORDS: &str = "true false yes off enabled disabled null none nil undefined str string text bytes int \
    integer number bool boolean object any unknown required optional default value empty unset \
    missing invalid incorrect hidden masked redacted changeme todo password passwd pass pwd pw \
    port token";
/// What comes before the credential in an `Authorization` header.
pub const SCHEMES: &str = "bearer basic token bot apikey";
const SECRET_WORDS: &str = "pass pwd secret token key auth cred";
/// These come before digits in the names of algorithms and types.
const TECHNICAL_WORDS: &str = "sha md b base utf aes rsa argon pbkdf oauth ed x hs rs es int uint";

/// What the syntax around a value says about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// Only a literal can stand here: `NAME=value`, `?name=value`, `--name=value`.
    Setting,
    Quoted,
    /// It fills a line such as `name: value`, which may be configuration or code.
    Line,
    /// It is in the middle of code or prose.
    Inline,
}

pub fn is_secret(label: Label, syntax: Syntax, value: &[u8]) -> bool {
    let value = head(value, JUDGED_BYTES);
    if value.len() < 3 || syntax != Syntax::Quoted && is_code(value) {
        return false;
    }
    let is_number = value.iter().all(u8::is_ascii_digit);
    let has_space = value.contains(&b' ');
    let names_a_secret = || contains_any(value, SECRET_WORDS);
    let fits = match (label, syntax) {
        (Label::Key, _) => {
            value.len() >= 16
                && value.iter().all(|&it| is_base64(it) || b"-_.%".contains(&it))
                && is_generated(value)
        }
        (Label::Token, Syntax::Setting) => value.len() >= 6 && !is_number,
        (Label::Token, Syntax::Line | Syntax::Inline)
            if is_name(value) && (value.contains(&b'_') || names_a_secret()) =>
        {
            false
        }
        (Label::Token, _) => !has_space && looks_like_password(value),
        (Label::Secret, Syntax::Setting) => true,
        (Label::Secret, Syntax::Quoted) => !(has_space && names_a_secret()),
        (Label::Secret, Syntax::Line) => {
            let is_identifier = value.iter().all(|&it| it.is_ascii_alphabetic() || it == b'_');
            let is_one_word = value[1..].iter().all(u8::is_ascii_lowercase);
            value.len() >= 6
                && value.is_ascii()
                && !is_technical(value)
                && (!is_identifier || is_one_word && !names_a_secret() || is_generated(value))
        }
        (Label::Secret, Syntax::Inline) => looks_like_password(value),
    };
    fits && !is_stand_in(value)
}

/// A variable, a blank to fill in, a mask, or the place where the secret is kept.
pub fn is_stand_in(value: &[u8]) -> bool {
    let is_constant = |name: &[u8]| {
        name.iter().all(|&it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_')
    };
    let (first_word, rest) = value.split_at(span(value, |byte| byte != b' '));
    match value {
        [b'$' | b'#', b'{' | b'(', ..] | [b'%', b's' | b'v'] | [b'%', b'(', ..] => true,
        [b'{', b'{', ..] | [b'{', .., b'}'] | [b'<', .., b'>'] | [b'[', .., b']'] => true,
        [b'%', .., b'%'] | [.., b'.', b'.', b'.'] => true,
        [b'$', name @ ..] if is_constant(name) || is_words(name) => true,
        [b'/' | b'.' | b'~', ..] if value.contains(&b'/') && is_name(value) => true,
        _ => {
            value.iter().all(|byte| b"*xX.-_? ".contains(byte))
                || value.starts_with(MASK.as_bytes())
                || value.ends_with("…".as_bytes())
                || is_any(value, KEYWORDS)
                || is_any(first_word, SCHEMES) && is_stand_in(rest.trim_ascii_start())
                || starts_with_any(value, "http:// https://")
                || contains_any(value, "${ {{")
                || is_placeholder(value)
                || is_words(value) && starts_with_any(value, "your")
                || is_constant(value) && is_words(value) && Label::of(value).is_some()
        }
    }
}

/// Whether a token's body only shows where a real one would go.
pub fn is_placeholder(body: &[u8]) -> bool {
    contains_any(body, "xxxxxxxx your_ your- _here -here placeholder replace")
}

/// A call, an index, a generic type, a reference, a path of fields or a constant in hex.
fn is_code(value: &[u8]) -> bool {
    let operators = span(value, |byte| b"&*!@:'".contains(&byte));
    let rest = &value[operators..];
    let (path, after) = rest.split_at(span(rest, |it| is_name_byte(it) || b".:>?".contains(&it)));
    match after {
        [b'(' | b'[' | b'<' | b'{' | b'\\', ..] | [b'!', b'(' | b'[', ..] => {
            is_name(path) || contains_any(path, "_ .") || after.starts_with(b"()")
        }
        [] if path.starts_with(b"0x") => path.len() <= 10,
        [] | [b'!'] => is_name(path) && (operators > 0 || contains_any(path, ". :: ->")),
        _ => false,
    }
}

/// Whether letters are mixed with digits or symbols, as they are in few words and names.
fn looks_like_password(value: &[u8]) -> bool {
    let is_mixed = |part: &[u8]| {
        let is_quantity = part.len() < 8 && is_words(&part[span(part, |it| it.is_ascii_digit())..]);
        part.len() >= 5 && part.iter().any(u8::is_ascii_digit) && !is_quantity
    };
    let has_symbol = value.iter().skip(1).any(|byte| b"!@#$%^".contains(byte));
    value.len() >= 6
        && value.iter().any(u8::is_ascii_alphabetic)
        && (parts(value).any(|part| is_mixed(part) && !is_technical(part))
            || has_symbol && !(value.ends_with(b"!") && is_words(value))
            || is_generated(value))
}

fn is_generated(value: &[u8]) -> bool {
    !is_name(value) && (looks_random(value) || parts(value).any(|part| part.len() >= 20))
}

/// Whether letters and digits, or both cases, are mixed more finely than in any name.
pub fn looks_random(body: &[u8]) -> bool {
    let is_switch = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    let switches = body.windows(2).filter(is_switch).count();
    let longest = parts(body).map(<[u8]>::len).max();
    let has_digit = body.iter().any(u8::is_ascii_digit);
    longest >= Some(32)
        || has_digit && (switches >= 3 || switches >= 1 && longest >= Some(20))
        || switches * 5 > body.len()
}

/// Words joined by punctuation, each perhaps with a short number after it.
pub fn is_name(value: &[u8]) -> bool {
    parts(value).all(|part| {
        let (word, number) = part.split_at(span(part, |byte| byte.is_ascii_alphabetic()));
        let capitals = word.iter().filter(|it| it.is_ascii_uppercase()).count();
        let is_word = match capitals {
            _ if capitals == 0 || capitals == word.len() => word.len() < 20,
            _ => capitals * 4 <= word.len() + 4,
        };
        is_word && number.len() < 5 && number.iter().all(u8::is_ascii_digit) || is_technical(part)
    })
}

fn is_words(value: &[u8]) -> bool {
    is_name(value) && !value.iter().any(u8::is_ascii_digit)
}

/// Such as `sha256`, `argon2id` or `Base64String`.
fn is_technical(part: &[u8]) -> bool {
    let (word, rest) = part.split_at(span(part, |byte| byte.is_ascii_alphabetic()));
    let digits = span(rest, |byte| byte.is_ascii_digit());
    (1..=5).contains(&digits)
        && is_any(word, TECHNICAL_WORDS)
        && rest[digits..].iter().all(u8::is_ascii_alphabetic)
}

pub fn parts(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    value.split(|byte| !byte.is_ascii_alphanumeric())
}
