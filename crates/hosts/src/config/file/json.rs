//! JSON, with the comments and trailing commas that some hosts allow.

use anyhow::Result;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::{SyntaxError, Table};

const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_bare_decimal_point_numbers: false,
    allow_extended_string_escapes: false,
    allow_hexadecimal_numbers: false,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_non_finite_numbers: false,
    allow_single_quoted_strings: false,
    allow_unary_plus_numbers: false,
};

/// U+FDD0 is reserved for a program's internal use, and so is free to mark a lone surrogate.
const MARKER: &str = "\\uFDD0";

/// JavaScript hosts write text that was cut inside a character as a lone `\ud83d`, which no Rust
/// string can hold. This puts a marker in front of its digits. Gives `None` if there is nothing to
/// hide, or if [`restore_surrogates`] would not give back the same text.
pub fn hide_lone_surrogates(text: &str) -> Option<String> {
    let unit =
        |at: usize| u16::from_str_radix(text.get(at..)?.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut hidden = String::new();
    let mut copied = 0;
    for (at, _) in text.match_indices("\\u") {
        let is_lone = match unit(at) {
            Some(0xd800..0xdc00) => !matches!(unit(at + 6), Some(0xdc00..0xe000)),
            Some(0xdc00..0xe000) => {
                !matches!(at.checked_sub(6).and_then(unit), Some(0xd800..0xdc00))
            }
            _ => false,
        };
        if is_lone {
            hidden.extend([&text[copied..at], MARKER]);
            copied = at + 2;
        }
    }
    (copied > 0).then(|| hidden + &text[copied..]).filter(|it| restore_surrogates(it) == text)
}

pub fn restore_surrogates(text: &str) -> String {
    text.replace(MARKER, "\\u").replace('\u{fdd0}', "\\u")
}

pub fn values(text: &str) -> Result<Table, SyntaxError> {
    let root = CstRootNode::parse(text, &SYNTAX)
        .map_err(|error| SyntaxError(error.range().start, error.kind().to_string()))?;
    match root.to_serde_value() {
        None => Ok(Table::new()),
        Some(Value::Object(table)) => Ok(table),
        Some(_) => Err(SyntaxError(0, "expected an object".into())),
    }
}

/// Whether there is a comment within the value at these keys.
pub fn has_comment(text: &str, keys: &[&str]) -> bool {
    fn within(node: &CstNode) -> bool {
        node.is_comment() || node.children().iter().any(within)
    }
    let Ok(root) = CstRootNode::parse(text, &SYNTAX) else { return false };
    let inner = |node: CstNode, key: &&str| node.as_object()?.get(key)?.value();
    root.value().and_then(|top| keys.iter().try_fold(top, inner)).is_some_and(|node| within(&node))
}

pub fn patch(text: &str, old: &Table, new: &Table) -> Result<String> {
    let root = CstRootNode::parse(text, &SYNTAX)?;
    patch_object(&root.object_value_or_set(), old, new);
    Ok(root.to_string())
}

fn patch_object(object: &CstObject, old: &Table, new: &Table) {
    let named = |key: &str| {
        let mut properties = object.properties();
        properties.retain(|property| property.decoded_name().as_deref() == Some(key));
        properties
    };
    for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
        // Of two keys with one name, hosts read the last.
        match (named(key).pop(), old.get(key)) {
            (Some(property), Some(before)) => {
                if !property.value().is_some_and(|node| patch_within(&node, before, value)) {
                    property.set_value(input(value));
                }
            }
            _ => _ = object.append(key, input(value)),
        }
    }
    for key in old.keys().filter(|key| !new.contains_key(*key)) {
        named(key).into_iter().for_each(|property| property.remove());
    }
}

/// Patches an object or a list in place. Gives false if the node must be replaced instead.
fn patch_within(node: &CstNode, old: &Value, new: &Value) -> bool {
    match (node.as_object(), node.as_array(), old, new) {
        (Some(object), _, Value::Object(old), Value::Object(new)) => {
            patch_object(&object, old, new)
        }
        (_, Some(array), Value::Array(old), Value::Array(new)) => patch_array(&array, old, new),
        _ => return false,
    }
    true
}

fn patch_array(array: &CstArray, old: &[Value], mut new: &[Value]) {
    for (place, (node, before)) in array.elements().into_iter().zip(old).enumerate() {
        let is_surplus = old.len() - place > new.len();
        match new.split_first() {
            Some((value, rest)) if value == before => new = rest,
            Some((value, rest)) if !is_surplus || is_same_group(before, value) => {
                if !patch_within(&node, before, value) {
                    array.insert(node.element_index().unwrap_or_default(), input(value));
                    node.remove();
                }
                new = rest;
            }
            _ => node.remove(),
        }
    }
    for value in new {
        array.append(input(value));
    }
}

/// Whether one object is another with some items taken out of a list.
fn is_same_group(old: &Value, new: &Value) -> bool {
    let is_thinned = |(key, value): (&String, &Value)| match (old[key].as_array(), value.as_array())
    {
        (Some(before), Some(after)) => after.iter().all(|item| before.contains(item)),
        _ => old[key] == *value,
    };
    new.as_object().is_some_and(|new| new.iter().all(is_thinned))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(table) => {
            CstInputValue::Object(table.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}
