//! Reads single fields tolerantly: any spelling, any value whose meaning is clear.

use serde_json::{Map, Value};

use super::read_json;
use crate::{Error, Result, limits, secrets, text};

/// A call's arguments. Reading a field takes it out, and masks its secrets.
pub struct Fields {
    values: Vec<(String, Value)>,
    text_bytes: usize,
    pub was_redacted: bool,
}

/// A field that was sent, under the name that it was sent with.
pub struct Field {
    pub name: String,
    pub value: Value,
}

impl Field {
    pub fn must_be(&self, expected: &str) -> Error {
        let mut got = self.value.to_string();
        secrets::mask(&mut got);
        Error::Invalid(format!(
            "{} must be {expected}, but was {}.",
            self.name,
            text::line(&got, 60)
        ))
    }

    /// The value, or what it holds if it is an object or a list sent as a JSON string.
    fn unwrapped(&self) -> Value {
        let inner = self.value.as_str().filter(|text| text.trim_start().starts_with(['{', '[']));
        inner.and_then(|text| read_json(text.as_bytes()).ok()).unwrap_or_else(|| self.value.clone())
    }
}

impl Fields {
    pub fn new(values: Map<String, Value>) -> Self {
        Self { values: values.into_iter().collect(), text_bytes: 0, was_redacted: false }
    }

    /// The spelling that one of these fields was sent with.
    pub fn spelling(&self, names: &[&str]) -> Option<&str> {
        let mut sent = self.values.iter().map(|(sent, _)| sent.as_str());
        sent.find(|sent| names.iter().any(|name| is_spelling_of(sent, name)))
    }

    /// `names` are in snake_case, and the first that has a value wins.
    fn take_if(&mut self, names: &[&str], has_value: impl Fn(&Value) -> bool) -> Option<Field> {
        let at = names.iter().find_map(|name| {
            self.values
                .iter()
                .position(|(sent, value)| is_spelling_of(sent, name) && has_value(value))
        })?;
        let (name, value) = self.values.remove(at);
        Some(Field { name, value })
    }

    fn take(&mut self, names: &[&str]) -> Option<Field> {
        self.take_if(names, |value| !is_filler(value))
    }

    pub fn flag(&mut self, names: &[&str]) -> Result<Option<bool>> {
        let has_value =
            |value: &Value| value.is_boolean() || value.is_number() || !is_filler(value);
        let Some(field) = self.take_if(names, has_value) else { return Ok(None) };
        let word = field.value.as_str().map(|text| text.trim().to_ascii_lowercase());
        match (field.value.as_bool(), whole_number(&field.value), word.as_deref()) {
            (Some(true), ..) | (_, Some(1), _) | (.., Some("true" | "yes")) => Ok(Some(true)),
            (Some(false), ..) | (_, Some(0), _) | (.., Some("false" | "no")) => Ok(Some(false)),
            _ => Err(field.must_be("true or false")),
        }
    }

    pub fn number(&mut self, names: &[&str]) -> Result<Option<u32>> {
        let has_value = |value: &Value| !is_filler(value) && whole_number(value) != Some(0);
        let Some(field) = self.take_if(names, has_value) else { return Ok(None) };
        let number = whole_number(&field.value);
        number.map(Some).ok_or_else(|| field.must_be("a whole number from 1 to 4294967295"))
    }

    pub fn is_zero(&mut self, names: &[&str]) -> bool {
        self.take_if(names, |value| whole_number(value) == Some(0)).is_some()
    }

    /// One of a few words, in any case or spelling.
    pub fn choice<T: Copy>(&mut self, names: &[&str], choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(field) = self.take(names) else { return Ok(None) };
        let sent = field.value.as_str().unwrap_or_default().trim();
        let chosen = choices.iter().find(|(word, _)| is_spelling_of(sent, word));
        chosen.map(|&(_, choice)| Some(choice)).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|&(word, _)| word).collect();
            field.must_be(&format!("one of {}", words.join(", ")))
        })
    }

    /// Text in which filler words are words like any other. It may be blank.
    pub fn literal(&mut self, name: &str) -> Result<Option<String>> {
        self.take_if(&[name], |value| !value.is_null()).map(|field| self.text_of(field)).transpose()
    }

    pub fn required_text(&mut self, name: &str) -> Result<String> {
        let text = self.literal(name)?.filter(|text| !text.trim().is_empty());
        text.ok_or_else(|| {
            Error::Invalid(format!("{name} is required, and must not be blank. Send it as text."))
        })
    }

    pub fn text(&mut self, names: &[&str]) -> Result<Option<String>> {
        self.take(names).map(|field| self.text_of(field)).transpose()
    }

    /// A name or id, on one line.
    pub fn name(&mut self, names: &[&str]) -> Result<Option<String>> {
        let Some(field) = self.take(names) else { return Ok(None) };
        let (most, sent) = (limits::NAME_CHARS, field.name.clone());
        if field.value.as_str().is_some_and(|name| name.chars().nth(most).is_some()) {
            return Err(Error::Invalid(format!(
                "{sent} is over the limit of {most} characters. Send a shorter one."
            )));
        }
        let name = text::line(&self.masked(scalar_text(field)?), most);
        Ok(Some(name).filter(|name| !name.is_empty()))
    }

    /// A list of texts, or one text by itself.
    pub fn texts(&mut self, names: &[&str], most: usize) -> Result<Vec<String>> {
        let Some(field) = self.take(names) else { return Ok(Vec::new()) };
        let items = match field.unwrapped() {
            Value::Array(items) => items,
            _ => vec![field.value.clone()],
        };
        if items.len() > most {
            return Err(field.must_be(&format!("a list of at most {most} items")));
        }
        let items = items.into_iter().filter(|item| !is_filler(item));
        items.map(|value| self.text_of(Field { name: field.name.clone(), value })).collect()
    }

    /// An object as it was sent: not masked, and not counted against the limit on text.
    pub fn object(&mut self, names: &[&str]) -> Result<Option<Map<String, Value>>> {
        let Some(field) = self.take(names) else { return Ok(None) };
        match field.unwrapped() {
            value if limits::is_too_deep(&value) => {
                Err(field.must_be(&format!("nested at most {} levels deep", limits::JSON_DEPTH)))
            }
            Value::Object(object) => Ok(Some(object)),
            _ => Err(field.must_be("an object")),
        }
    }

    /// Counts bytes against the limit on one call's text.
    pub fn spend(&mut self, name: &str, bytes: usize) -> Result<()> {
        self.text_bytes += bytes;
        if self.text_bytes <= limits::TEXT_BYTES {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "{name} is too long: this call has {} bytes of text, and the limit is 1 MiB ({}). \
             Split it into several steps.",
            self.text_bytes,
            limits::TEXT_BYTES
        )))
    }

    fn text_of(&mut self, field: Field) -> Result<String> {
        self.spend(&field.name, field.value.as_str().map_or(0, str::len))?;
        Ok(self.masked(scalar_text(field)?))
    }

    pub fn masked(&mut self, mut text: String) -> String {
        self.was_redacted |= secrets::mask(&mut text);
        text
    }
}

fn scalar_text(field: Field) -> Result<String> {
    match field.value {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err(field.must_be("text")),
    }
}

fn is_spelling_of(sent: &str, name: &str) -> bool {
    let letters = |byte: &u8| !matches!(byte, b'_' | b'-' | b' ');
    sent.bytes()
        .filter(letters)
        .map(|byte| byte.to_ascii_lowercase())
        .eq(name.bytes().filter(letters))
}

/// What models put in an optional field when they must put something.
fn is_filler(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::Bool(true) => false,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => ["", "null", "none", "n/a", "[]", "{}"]
            .iter()
            .any(|it| text.trim().eq_ignore_ascii_case(it)),
        Value::Array(items) => items.is_empty(),
        Value::Object(object) => object.is_empty(),
    }
}

fn whole_number(value: &Value) -> Option<u32> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (number.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&number))
        .then_some(number as u32)
}
