//! Finds our reply in a host's account of a tool's result: the proof that the call succeeded.

use std::str::FromStr;

use seqthink_core::model::{ChainId, FindingId};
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
    /// Every finding that the reply shows, the step's own included.
    pub findings: Vec<FindingId>,
    /// The chains that its `related` notices tell of.
    pub related: Vec<ChainId>,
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
            let notices = value["notices"].as_array().into_iter().flatten();
            let related = notices.filter(|notice| notice["kind"] == "related");
            Some(Receipt {
                chain: chain.map(str::to_owned),
                findings: ids(&value.to_string(), "f_").collect(),
                related: related
                    .filter_map(|it| ids(it["message"].as_str()?, "ch_").next())
                    .collect(),
            })
        }
        Value::Object(fields) => fields.values().find_map(|field| search(field, depth)),
        _ => None,
    }
}

pub fn ids<T: FromStr>(text: &str, prefix: &str) -> impl Iterator<Item = T> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(move |word| word.starts_with(prefix)).filter_map(|word| word.parse().ok())
}
