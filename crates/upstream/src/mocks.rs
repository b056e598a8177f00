//! Canned results for users' tests.

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value};

use super::config;
use super::output::{self, Failure};

#[derive(Default)]
pub struct Mocks(Map<String, Value>);

impl Mocks {
    pub fn read(path: &Path) -> Result<Self> {
        config::read_object(path).map(Self)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// `tool` and `server/tool` stand in for each other, so that no spelling reaches the real one.
    pub fn result(&self, name: &str) -> Option<Result<Vec<Value>, Failure>> {
        let ends_in =
            |long: &str, short| long.strip_suffix(short).is_some_and(|it| it.ends_with('/'));
        let alike = || self.0.iter().find(|(key, _)| ends_in(key, name) || ends_in(name, key));
        self.0.get(name).or_else(|| Some(alike()?.1)).map(result)
    }
}

/// An MCP result, `{success, result, error}`, or any other value as the tool's text.
fn result(canned: &Value) -> Result<Vec<Value>, Failure> {
    let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let is_block = |block: &Value| block["type"].is_string();
    let content = match (canned["content"].as_array(), canned.get("result")) {
        (Some(blocks), _) if blocks.iter().all(is_block) => blocks.clone(),
        (_, Some(result)) if canned["success"].is_boolean() => vec![output::text(as_text(result))],
        _ => vec![output::text(as_text(canned))],
    };
    match canned.get("error").filter(|error| !error.is_null() && canned["success"] != true) {
        Some(error) => Err(Failure::Reported(as_text(error))),
        None if canned["isError"] == true || canned["success"] == false => {
            Err(Failure::reported_in(content))
        }
        None => Ok(content),
    }
}
