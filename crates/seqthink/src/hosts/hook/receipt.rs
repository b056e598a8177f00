//! Finds our reply in a host's account of a tool's result: the proof that the call was saved.

use serde_json::{Deserializer, Value};

/// Each dialect's reply to a step has one of these, and so has the reply to a conclusion.
const PROOFS: [&str; 5] =
    ["thoughtNumber", "thought_number", "step_number", "stepNumber", "artifact_id"];
/// Hosts wrap a result in lists, objects and JSON strings, a few levels deep.
const DEPTH: usize = 8;

pub struct Saved {
    /// Absent where another sequential-thinking server answered.
    pub chain: Option<String>,
}

pub fn find(result: &Value) -> Option<Saved> {
    search(result, DEPTH)
}

fn search(value: &Value, depth: usize) -> Option<Saved> {
    let depth = depth.checked_sub(1)?;
    match value {
        // Gemini CLI puts a tag around the text.
        Value::String(text) => {
            let json = &text[text.find(['{', '['])?..];
            search(&Deserializer::from_str(json).into_iter().next()?.ok()?, depth)
        }
        Value::Array(items) => items.iter().find_map(|item| search(item, depth)),
        Value::Object(_) if value["isError"] == true || !value["error"].is_null() => None,
        Value::Object(fields) if PROOFS.iter().any(|&proof| fields.contains_key(proof)) => {
            let chain = value["chainId"].as_str().or(value["chain_id"].as_str());
            Some(Saved { chain: chain.map(str::to_owned) })
        }
        Value::Object(fields) => fields.values().find_map(|field| search(field, depth)),
        _ => None,
    }
}
