//! The events at which each host must run `seqthink hook HOST`.

pub struct Hook {
    pub event: &'static str,
    /// A regular expression over tool names. `None` asks for every occurrence of the event.
    pub matcher: Option<&'static str>,
}

const fn every(event: &'static str) -> Hook {
    Hook { event, matcher: None }
}

/// Only our own tools' results matter, under whatever server name.
const fn after_our_tools(event: &'static str) -> Hook {
    Hook { event, matcher: Some(".*(sequential|interleaved).*") }
}

pub const CLAUDE_CODE: &[Hook] = &[
    every("SessionStart"),
    every("UserPromptSubmit"),
    every("PreToolUse"),
    after_our_tools("PostToolUse"),
    every("Stop"),
    every("SubagentStart"),
    every("SubagentStop"),
];

pub const CODEX: &[Hook] = CLAUDE_CODE;

/// It and Cursor can be briefed after a compaction only through the result of the next tool, any tool.
pub const GEMINI: &[Hook] = &[
    every("SessionStart"),
    every("BeforeAgent"),
    every("BeforeModel"),
    every("BeforeTool"),
    every("AfterTool"),
    every("AfterAgent"),
];

pub const CURSOR: &[Hook] = &[
    every("sessionStart"),
    every("beforeSubmitPrompt"),
    every("preToolUse"),
    every("postToolUse"),
    every("preCompact"),
    every("stop"),
];
