//! The stated limits. Input past one is refused before anything is stored.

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
/// Levels of nesting in a tool call's parameters or result, well inside what JSON readers take.
pub const JSON_DEPTH: usize = 64;
/// Bytes in one message or one line of an export: the largest text with every character escaped.
pub const MESSAGE_BYTES: usize = 8 << 20;
/// Bytes in the reply to a resume, since hosts cut long results.
pub const REPLY_BYTES: usize = 24_000;
/// Characters in a brief.
pub const BRIEF_CHARS: usize = 4_000;
/// Results of one search.
pub const SEARCH_RESULTS: usize = 100;
