//! JSON as hosts send it.

use std::borrow::Cow;

use serde::de::Error;
use serde_json::{Map, Value};

use crate::limits::JSON_VALUES;

/// Reads a message, which may hold text that was cut inside a character.
pub fn read_json(bytes: &[u8]) -> serde_json::Result<Value> {
    if bytes.len() > JSON_VALUES && count_values(bytes) > JSON_VALUES {
        return Err(Error::custom(format_args!("it is over the limit of {JSON_VALUES} values")));
    }
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
}

/// A tool call's arguments, which may be null or arrive as a JSON string.
pub fn arguments(sent: Value) -> Result<Option<Map<String, Value>>, String> {
    match sent {
        Value::Null => Ok(None),
        Value::Object(arguments) => Ok(Some(arguments)),
        other => match other.as_str().map(|text| read_json(text.as_bytes())) {
            Some(Ok(inner @ (Value::Null | Value::Object(_)))) => arguments(inner),
            _ => Err("arguments must be an object, such as {\"thought\": \"...\"}.".into()),
        },
    }
}

fn count_values(mut json: &[u8]) -> usize {
    let mut count = 1;
    while let [byte, rest @ ..] = json {
        count += usize::from(matches!(byte, b',' | b'[' | b'{'));
        json = if *byte == b'"' { past_string(rest) } else { rest };
    }
    count
}

fn past_string(mut json: &[u8]) -> &[u8] {
    while let Some(at) = memchr::memchr2(b'"', b'\\', json) {
        if json[at] == b'"' {
            return &json[at + 1..];
        }
        json = json.get(at + 2..).unwrap_or_default();
    }
    &[]
}

fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut repaired, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        repaired.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (12, false),
            (Some(0xd800..=0xdfff), _) => (6, true),
            _ => (rest.ceil_char_boundary(2), false),
        };
        repaired.push_str(if is_lone { "\\ufffd" } else { &rest[..length] });
        rest = &rest[length..];
    }
    repaired + rest
}
