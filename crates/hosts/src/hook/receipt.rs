//! Finds our reply in a host's account of a tool's result: the proof that the call succeeded.

use serde_json::{Deserializer, Value};

/// Each dialect's reply to a step, a conclusion or a resume has one of these keys.
const REPLY_KEYS: [&str; 6] = [
    "thoughtNumber",
    "thought_number",
    "step_number",
    "stepNumber",
    "artifact_id",
    "resume_instruction",
];
/// Hosts wrap a result in lists, objects and JSON strings, a few levels deep.
const MAX_DEPTH: usize = 8;

pub struct Receipt {
    /// The chain that was written to or resumed, or `None` where another sequential-thinking server answered.
    pub chain: Option<String>,
}

pub fn find(result: &Value) -> Option<Receipt> {
    search(result, MAX_DEPTH)
}

fn search(value: &Value, depth: usize) -> Option<Receipt> {
    let depth = depth.checked_sub(1)?;
    match value {
        // Gemini CLI puts a tag around the text.
        Value::String(text) => {
            let json = &text[text.find(['{', '['])?..];
            search(&Deserializer::from_str(json).into_iter().next()?.ok()?, depth)
        }
        Value::Array(items) => items.iter().find_map(|item| search(item, depth)),
        Value::Object(_) if value["isError"] == true || !value["error"].is_null() => None,
        Value::Object(fields) if REPLY_KEYS.iter().any(|&key| fields.contains_key(key)) => {
            let chain = value["chainId"].as_str().or(value["chain_id"].as_str());
            Some(Receipt { chain: chain.map(str::to_owned) })
        }
        Value::Object(fields) => fields.values().find_map(|field| search(field, depth)),
        _ => None,
    }
}
