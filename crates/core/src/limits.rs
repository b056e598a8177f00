//! The stated limits. Input past one is refused before anything is stored.

use serde_json::Value;

/// Bytes of text in one step or conclusion, all its fields together.
pub const TEXT_BYTES: usize = 1 << 20;
/// Characters in a name or id.
pub const NAME_CHARS: usize = 256;
/// Steps in one chain, and likewise its conclusions.
pub const STEPS_PER_CHAIN: u32 = 100_000;
/// Entries of every kind in one chain. Page cursors and index keys rely on this bound.
pub const ENTRIES_PER_CHAIN: u32 = 999_999;
/// Paths in one step's `files`.
pub const FILES_PER_STEP: usize = 256;
/// Items in one step's `decided`, and likewise in `ruledOut` and `withdraws`.
pub const FINDINGS_PER_FIELD: usize = 32;
/// Levels of nesting in a tool call's parameters or result, well inside what JSON readers take.
pub const JSON_DEPTH: usize = 64;
/// Values in one message. Each takes a hundred bytes or so to hold, however short it is to write.
pub const JSON_VALUES: usize = 200_000;
/// Bytes in one message or one line of an export: the largest text with every character escaped.
pub const MESSAGE_BYTES: usize = 8 << 20;
/// Bytes in the reply to a resume, since hosts cut long results.
pub const REPLY_BYTES: usize = 24_000;
/// Branches that the reply to a step lists: those that were used last.
pub const BRANCHES_IN_REPLY: usize = 100;
/// Characters in a brief, as [`crate::text::width`] counts them.
pub const BRIEF_CHARS: usize = 8_000;
/// Characters of a conclusion that become its title, where it is sent with none.
pub const DEFAULT_TITLE_CHARS: usize = 60;
/// Results of one search.
pub const SEARCH_RESULTS: usize = 100;

/// Whether a value nests deeper than [`JSON_DEPTH`].
pub fn is_too_deep(value: &Value) -> bool {
    is_deeper_than(value, JSON_DEPTH)
}

fn is_deeper_than(value: &Value, levels: usize) -> bool {
    let is_too_deep = |inner| levels == 0 || is_deeper_than(inner, levels - 1);
    match value {
        Value::Array(items) => items.iter().any(is_too_deep),
        Value::Object(object) => object.values().any(is_too_deep),
        _ => false,
    }
}
