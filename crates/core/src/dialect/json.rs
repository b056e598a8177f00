//! JSON as hosts send it.

use std::borrow::Cow;

use serde_json::{Map, Value};

/// Reads a message, which may hold text that was cut inside a character.
pub fn read_json(bytes: &[u8]) -> serde_json::Result<Value> {
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from);
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
}

/// A tool call's arguments, which may be null or arrive as a JSON string.
pub fn arguments(sent: Value) -> Result<Option<Map<String, Value>>, String> {
    match sent {
        Value::Null => Ok(None),
        Value::Object(arguments) => Ok(Some(arguments)),
        other => {
            (other.as_str().and_then(|text| serde_json::from_str(text).ok())).ok_or_else(|| {
                "arguments must be an object, such as {\"thought\": \"...\"}.".to_owned()
            })
        }
    }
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
