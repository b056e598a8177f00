//! Gemini CLI. It does not tell sub-agents apart, and has no event for a compaction that took place.

use anyhow::Result;
use seqthink_core::gate::Toolset;
use seqthink_core::model::Digest;
use serde_json::{Value, json};

use super::event::{self, Event, Kind, Origin, Reply, ToolUse};
use super::{Host, claude_code};

pub const HOST: Host = Host {
    read,
    word,
    tools: Toolset {
        exempt: &["complete_task", "exit_plan_mode"],
        read_only: &[
            "ask_user",
            "get_internal_docs",
            "glob",
            "google_web_search",
            "grep_search",
            "list_directory",
            "list_mcp_resources",
            "read_file",
            "read_many_files",
            "read_mcp_resource",
            "search_file_content",
            "update_topic",
            "web_fetch",
        ],
    },
    ..claude_code::HOST
};

fn read(payload: &mut Value) -> Result<Option<Event>> {
    let kind = match event::name(payload)? {
        "SessionStart" => claude_code::start(payload),
        "BeforeAgent" => Kind::Prompt(Origin::UserOrGate),
        "BeforeModel" => match summary(payload) {
            None => return Ok(None),
            summary => Kind::CompactedSilently { summary },
        },
        "BeforeTool" => Kind::BeforeTool(ToolUse::take(payload)?),
        "AfterTool" => {
            Kind::AfterTool(ToolUse::take(payload)?, event::take(payload, "tool_response"))
        }
        "AfterAgent" => Kind::Stop,
        _ => return Ok(None),
    };
    Event::new(payload, kind).map(Some)
}

/// A compacted history opens with its summary, after at most a message on the workspace.
fn summary(payload: &Value) -> Option<Digest> {
    let opening = payload["llm_request"]["messages"].as_array()?.iter().take(2);
    let mut texts = opening.filter_map(|message| message["content"].as_str());
    texts.find_map(|text| Some(Digest::of(text.split_once("<state_snapshot>")?.1.as_bytes())))
}

fn word(event: &str, mut reply: Reply) -> Value {
    let (refusal, input) = (reply.refusal.take(), reply.input.take());
    let mut output = claude_code::word(event, reply);
    if let Some(input) = input {
        output["hookSpecificOutput"] = json!({ "hookEventName": event, "tool_input": input });
    }
    if let Some(reason) = refusal {
        (output["decision"], output["reason"]) = ("deny".into(), reason.into());
    }
    output
}
