//! Recovers arguments that a host left inside a call's main text.
//!
//! A model that closes a long argument with the wrong tag has the rest of its call taken for text:
//! `...the end.</thought>\n<parameter name="thoughtNumber">2</parameter>`.

use serde_json::{Map, Value};

use super::{Dialect, Tool, tools};

const MAX_TAG_BYTES: usize = 80;
/// How many closing tags from the end the markup may begin. No call has more arguments.
const MAX_ARGUMENTS: usize = 24;
const CALL_TAGS: [&str; 4] = ["function_calls", "tool_call", "invoke", "function"];

/// Moves the arguments at the end of `thought` or `conclusion` to their places.
pub fn recover(tool: Tool, mut arguments: Map<String, Value>) -> Map<String, Value> {
    let field = match tool {
        Tool::Step(_) => "thought",
        Tool::Conclude => "conclusion",
        Tool::Resume | Tool::Search => return arguments,
    };
    let text = arguments.get(field).and_then(Value::as_str);
    let Some((text, found)) = text.and_then(|text| split(text, field)) else { return arguments };
    let sent = arguments.iter().filter(|(_, value)| !value.is_null());
    let sent: Vec<_> = sent.map(|(name, _)| canonical(name)).collect();
    let missing = found.iter().filter(|(name, _)| !sent.contains(&canonical(name)));
    let mut changes: Vec<_> = missing.map(|&(name, value)| (name.into(), value.into())).collect();
    // If each of them arrived by itself too, nothing was swallowed, and the markup is a quote.
    if found.is_empty() || !changes.is_empty() {
        changes.push((field.to_owned(), text.into()));
    }
    arguments.extend(changes);
    arguments
}

/// One spelling for all the dialects' names of an argument.
fn canonical(name: &str) -> String {
    let name = name.to_ascii_lowercase().replace(['_', '-', ' '], "");
    name.replace("step", "thought").replace("session", "chain")
}

/// The text proper, and the names and values that follow it.
fn split<'a>(whole: &'a str, field: &str) -> Option<(&'a str, Vec<(&'a str, &'a str)>)> {
    let body = CALL_TAGS.iter().fold(whole.trim_end(), |body, name| {
        let last = body.rfind('<').and_then(|at| Some((at, tag(&body[at..])?)));
        match last {
            Some((at, (Tag::Close(it), ""))) if it == *name => body[..at].trim_end(),
            _ => body,
        }
    });
    let is_call_closed = body.len() < whole.trim_end().len();
    let ends: Vec<_> = closing_tags(body, field).collect();
    ends[ends.len().saturating_sub(MAX_ARGUMENTS)..].iter().find_map(|&(text, rest)| {
        let found = parameters(rest, field)?;
        let is_markup = (is_call_closed || !found.is_empty())
            && !leads_into_quote(text, rest, field)
            && fit_the_schema(&found);
        is_markup.then_some((text.trim_end(), found))
    })
}

/// `None` unless all of `rest` is parameters. The last may lack its closing tag.
fn parameters<'a>(mut rest: &'a str, field: &str) -> Option<Vec<(&'a str, &'a str)>> {
    let mut found = Vec::new();
    while !rest.trim_start().is_empty() {
        let (Tag::Parameter(name) | Tag::Open(name), after) = tag(rest.trim_start())? else {
            return None;
        };
        let value;
        (value, rest) = closing_tags(after, name).next().unwrap_or((after, ""));
        if name == field || closing_tags(value, field).next().is_some() {
            return None;
        }
        found.push((name, value.trim()));
    }
    Some(found)
}

/// Whether `text` breaks off to show `rest` as an example.
fn leads_into_quote(text: &str, rest: &str, field: &str) -> bool {
    let outside_code = text.split('`').step_by(2).flat_map(tags);
    let depth = outside_code.fold(0_usize, |depth, (_, tag, _)| match tag {
        Tag::Parameter(_) => depth + 1,
        Tag::Open(name) if name == field => depth + 1,
        Tag::Close(name) if name == field || name == "parameter" => depth.saturating_sub(1),
        _ => depth,
    });
    let is_open = |mark: &str| text.matches(mark).count() % 2 == 1;
    let is_closed_later = |mark: &str| rest.matches(mark).count() % 2 == 1;
    let last = text.trim_end().chars().next_back();
    depth > 0
        || is_open("```")
        || ["`", "\""].into_iter().any(|mark| is_open(mark) && is_closed_later(mark))
        || last.is_none_or(|it| it == ':' || text.ends_with(' ') && it.is_alphanumeric())
}

/// Whether each name is an argument of ours, and each value is of its type.
fn fit_the_schema(found: &[(&str, &str)]) -> bool {
    let specs: Vec<_> = Dialect::ALL.into_iter().flat_map(tools).collect();
    let properties =
        specs.iter().filter_map(|spec| spec.input_schema.get("properties")?.as_object());
    let known: Vec<_> = properties.flatten().map(|(name, it)| (canonical(name), it)).collect();
    found.iter().all(|(name, value)| {
        let name = canonical(name);
        let is_json = || serde_json::from_str::<Value>(&value.to_ascii_lowercase()).is_ok();
        known.iter().find(|(known, _)| *known == name).is_some_and(|(_, schema)| {
            let is_text = matches!(schema["type"].as_str(), Some("string" | "array"));
            is_text || value.is_empty() || is_json()
        })
    })
}

enum Tag<'a> {
    /// `<parameter name="NAME">` or `<parameter=NAME>`.
    Parameter(&'a str),
    Open(&'a str),
    Close(&'a str),
}

/// The tag that `text` starts with, without its namespace, and the text after it.
fn tag(text: &str) -> Option<(Tag<'_>, &str)> {
    let end = text.bytes().take(MAX_TAG_BYTES).position(|byte| byte == b'>')?;
    let inside = text[..end].strip_prefix('<')?;
    let local = inside.split_once(':').map_or(inside.trim_start_matches('/'), |(_, local)| local);
    let tag = match local.split_once('=') {
        _ if inside.starts_with('/') => Tag::Close(local),
        Some(("parameter name" | "parameter", name)) => {
            Tag::Parameter(name.trim_matches(['"', '\'']))
        }
        _ => Tag::Open(local),
    };
    Some((tag, &text[end + 1..]))
}

/// Each tag, between the texts before and after it.
fn tags(text: &str) -> impl Iterator<Item = (&str, Tag<'_>, &str)> {
    let starts = memchr::memchr_iter(b'<', text.as_bytes());
    starts.filter_map(|at| tag(&text[at..]).map(|(tag, after)| (&text[..at], tag, after)))
}

/// The texts before and after each tag that could close the argument `name`.
fn closing_tags<'a>(text: &'a str, name: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    tags(text).filter_map(move |(before, tag, after)| {
        matches!(tag, Tag::Close(it) if it == name || it == "parameter").then_some((before, after))
    })
}
