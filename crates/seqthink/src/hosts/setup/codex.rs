//! What Codex needs beyond a server's command.

use seqthink_core::dialect::Tool;
use serde_json::{Map, Value, json};

use super::saved::SETTINGS;
use crate::hosts::config::launch::{FOLDER_VARIABLES, variable_for};

pub const TRUST_HOOKS: &str =
    "Trust the hooks with /hooks in Codex. Until then it skips them: no gate and no brief.";

const ZERODB_VARIABLES: [&str; 5] =
    ["ZERODB_API_KEY", "ZERODB_BASE_URL", "ZERODB_CONFIG_DIR", "ZERODB_EMAIL", "ZERODB_PROJECT_ID"];

/// Enough for a full page of a chain.
const PAGE_TOKENS: u32 = 10_000;

pub fn complete(entry: &mut Map<String, Value>) {
    forward_variables(entry);
    keep_pages_whole(entry);
}

/// Codex gives its hooks the user's variables, but a server only those that its entry names.
fn forward_variables(entry: &mut Map<String, Value>) {
    let others = FOLDER_VARIABLES.map(|(name, _)| name).into_iter().chain(ZERODB_VARIABLES);
    let wanted = SETTINGS.map(variable_for).into_iter().chain(others.map(str::to_owned));
    let mut names = entry.get("env_vars").and_then(Value::as_array).cloned().unwrap_or_default();
    for name in wanted.map(Value::from) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    entry.insert("env_vars".into(), names.into());
}

/// For a model that it does not know, Codex cuts the middle out of a long result.
fn keep_pages_whole(entry: &mut Map<String, Value>) {
    let resume = ["tools", Tool::Resume.name()]
        .into_iter()
        .try_fold(entry, |table, key| table.entry(key).or_insert(json!({})).as_object_mut());
    if let Some(resume) = resume {
        resume.entry("output_token_limit").or_insert(PAGE_TOKENS.into());
    }
}
