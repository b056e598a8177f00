//! Claude Code, whose hook format Codex and our own adapters share.

use anyhow::Result;
use seqthink_core::gate::Toolset;
use serde_json::{Value, json};

use super::Host;
use super::event::{self, Event, Kind, Origin, Reply, ToolUse};

pub const HOST: Host = Host {
    read,
    word,
    tools: Toolset {
        exempt: &[
            "ExitPlanMode",
            "StructuredOutput",
            "SubagentHandback",
            "ToolSearch",
            "WaitForMcpServers",
        ],
        read_only: &[
            "AskUserQuestion",
            "Glob",
            "Grep",
            "LS",
            "LSP",
            "ListMcpResourcesTool",
            "NotebookRead",
            "Read",
            "ReadMcpResourceTool",
            "TaskGet",
            "TaskList",
            "TaskOutput",
            "WebFetch",
            "WebSearch",
        ],
    },
    step_tool: None,
    needs_caller: true,
    shares_environment: true,
    is_mute_at_prompt: false,
};

pub fn read(payload: &mut Value) -> Result<Option<Event>> {
    let kind = match event::name(payload)? {
        "SessionStart" => start(payload),
        "SubagentStart" => Kind::SubAgentStart,
        "UserPromptSubmit" => {
            let prompt = payload["prompt"].as_str().unwrap_or_default();
            let is_from_host = prompt.starts_with("<task-notification>");
            Kind::Prompt(if is_from_host { Origin::Host } else { Origin::User })
        }
        "PreToolUse" => Kind::BeforeTool(ToolUse::take(payload)?),
        "PostToolUse" => {
            Kind::AfterTool(ToolUse::take(payload)?, event::take(payload, "tool_response"))
        }
        // The host's own errands, such as writing a summary, are agents with no type and no tools.
        "SubagentStop" if payload["agent_type"] == "" => return Ok(None),
        "Stop" | "SubagentStop" => Kind::Stop,
        _ => return Ok(None),
    };
    Event::new(payload, kind).map(Some)
}

pub fn start(payload: &Value) -> Kind {
    match payload["source"].as_str() {
        Some("compact") => Kind::Compacted,
        Some("resume" | "fork") => Kind::Reopen,
        _ => Kind::Start,
    }
}

pub fn word(event: &str, reply: Reply) -> Value {
    let mut output = json!({});
    if let Some(context) = reply.context() {
        output["hookSpecificOutput"]["additionalContext"] = context.into();
    }
    if let Some(input) = reply.input {
        output["hookSpecificOutput"]["updatedInput"] = input.into();
    }
    match reply.refusal {
        Some(reason) if event == "PreToolUse" => {
            output["hookSpecificOutput"] =
                json!({ "permissionDecision": "deny", "permissionDecisionReason": reason });
        }
        Some(reason) => output = json!({ "decision": "block", "reason": reason }),
        None => {}
    }
    if let Some(specific) = output.get_mut("hookSpecificOutput") {
        specific["hookEventName"] = event.into();
    }
    if let Some(notice) = reply.notice {
        output["systemMessage"] = notice.into();
    }
    output
}
