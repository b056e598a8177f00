//! Masks unmistakable credentials.
//!
//! Each finder makes one pass and needs no set-up, since every step of every process comes here.

mod labelled;
mod private_key;
mod token;
mod url;

use std::ops::Range;

use serde_json::{Map, Value};

/// What stands where a credential was.
pub const MASK: &str = "[REDACTED]";

type Spans = Vec<Range<usize>>;

/// Masks the credentials in a text, and says whether there were any. Masking twice changes nothing.
pub fn mask(text: &mut String) -> bool {
    // A mask can lay bare a credential that was run together with the one that it replaces.
    (0..4).take_while(|_| mask_once(text)).count() > 0
}

fn mask_once(text: &mut String) -> bool {
    let mut spans = Spans::new();
    for find in [token::find, url::find, private_key::find] {
        find(text.as_bytes(), &mut spans);
    }
    if spans.is_empty() {
        return false;
    }
    spans.sort_unstable_by_key(|span| span.start);
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for span in spans {
        if span.start >= done {
            masked.extend([&text[done..text.floor_char_boundary(span.start)], MASK]);
        }
        done = done.max(text.ceil_char_boundary(span.end));
    }
    *text = masked + &text[done..];
    true
}

/// [`mask`] for every key and string in a JSON value.
pub fn mask_json(value: &mut Value) -> bool {
    match value {
        Value::String(text) => mask(text),
        Value::Array(items) => items.iter_mut().fold(false, |any, item| any | mask_json(item)),
        Value::Object(members) => mask_members(members),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

/// [`mask_json`] for an object.
pub fn mask_members(members: &mut Map<String, Value>) -> bool {
    let (mut any, mut masked_keys) = (false, 0);
    for (mut key, mut member) in std::mem::take(members) {
        any |= mask_json(&mut member) | mask_member(&key, &mut member);
        if mask(&mut key) {
            any = true;
            masked_keys += 1;
            // Two keys may now read the same, and neither value is to be lost.
            key.extend((masked_keys > 1).then(|| format!(" {masked_keys}")));
        }
        members.insert(key, member);
    }
    any
}

/// Masks a value that only its key shows to be a credential.
fn mask_member(key: &str, value: &mut Value) -> bool {
    let Value::String(text) = value else { return false };
    let Some(label) = labelled::label_for(key) else { return false };
    let mut line = format!("{label}{text}");
    let was_masked = mask(&mut line);
    if let Some(masked) = line.strip_prefix(label).filter(|_| was_masked) {
        *text = masked.to_owned();
    }
    was_masked
}

/// How many bytes at the start pass a test.
fn span(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !test(byte)).unwrap_or(bytes.len())
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

fn ends_with_ignoring_case(bytes: &[u8], end: &str) -> bool {
    bytes[bytes.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end.as_bytes())
}

/// Whether a token's body only shows where a real one would go.
fn is_placeholder(body: &[u8]) -> bool {
    const SIGNS: [&str; 7] =
        ["xxxxxxxx", "your_", "your-", "_here", "-here", "placeholder", "replace"];
    SIGNS
        .iter()
        .any(|sign| body.windows(sign.len()).any(|it| it.eq_ignore_ascii_case(sign.as_bytes())))
}
