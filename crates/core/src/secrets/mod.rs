//! Masks credentials, known by their shape or by their label.
//!
//! Each finder makes one pass and needs no set-up, since every step of every process comes here.

mod command;
mod label;
mod labelled;
mod literal;
mod private_key;
mod scan;
mod token;
mod url;
mod value;

use serde_json::{Map, Value};

use self::label::Label;
pub use self::scan::MASK;
use self::scan::Spans;
use self::value::Syntax;

/// Masks the credentials in a text, and says whether there were any. Masking twice changes nothing.
pub fn mask(text: &mut String) -> bool {
    // A mask can lay bare a credential that was run together with the one that it replaces.
    (0..4).take_while(|_| mask_once(text)).count() > 0
}

/// The credentials in a text. One may overlap another.
pub fn credentials_in(text: &str) -> impl Iterator<Item = &str> {
    find(text).into_iter().filter_map(|span| text.get(span))
}

fn find(text: &str) -> Spans {
    let mut spans = Spans::new();
    for find in [token::find, labelled::find, url::find, private_key::find] {
        find(text.as_bytes(), &mut spans);
    }
    spans
}

fn mask_once(text: &mut String) -> bool {
    let mut spans = find(text);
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
        Value::Array(items) => {
            let (mut any, mut flag) = (false, None::<&str>);
            for item in items {
                any |= mask_json(item) | flag.is_some_and(|flag| mask_named(flag, item));
                flag = item.as_str().filter(|it| it.starts_with("--") && !it.contains('='));
            }
            any
        }
        Value::Object(members) => mask_members(members),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

/// [`mask_json`] for an object.
pub fn mask_members(members: &mut Map<String, Value>) -> bool {
    let (mut any, mut masked_keys) = (false, 0);
    // As in `{"name": "DB_PASSWORD", "value": "..."}`.
    let pair_name =
        ["name", "key"].iter().find_map(|it| Some(members.get(*it)?.as_str()?.to_owned()));
    for (mut key, mut member) in std::mem::take(members) {
        let name = pair_name.as_ref().filter(|_| key.eq_ignore_ascii_case("value")).unwrap_or(&key);
        any |= mask_json(&mut member) | mask_named(name, &mut member);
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

/// Masks a value that only its name shows to be a credential.
fn mask_named(name: &str, value: &mut Value) -> bool {
    let Some(label) = Label::of(name.as_bytes()) else { return false };
    let is_secret = match value {
        Value::Array(items) => {
            return items.iter_mut().fold(false, |any, it| any | mask_named(name, it));
        }
        Value::Number(number) => label == Label::Secret && number.to_string().len() >= 4,
        Value::String(text) => {
            let whole = 0..text.len();
            if let Some(range) = labelled::after_scheme(text.as_bytes(), &whole) {
                text.replace_range(range.start..text.ceil_char_boundary(range.end), MASK);
                return true;
            }
            let first = if label == Label::Token { text.split("; ").next() } else { None };
            value::is_secret(label, Syntax::Quoted, first.unwrap_or(text).as_bytes())
        }
        Value::Null | Value::Bool(_) | Value::Object(_) => false,
    };
    if is_secret {
        *value = MASK.into();
    }
    is_secret
}
