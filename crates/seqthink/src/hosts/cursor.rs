//! Cursor, as its documentation describes it.

use anyhow::Result;
use seqthink_core::gate::Toolset;
use serde_json::{Value, json};

use super::Host;
use super::event::{self, Event, Kind, Origin, Reply, ToolUse};

pub const HOST: Host = Host {
    read,
    word,
    tools: Toolset {
        exempt: &["GetMcpTools"],
        read_only: &[
            "FetchMcpResource",
            "Glob",
            "Grep",
            "LS",
            "List",
            "ListMcpResources",
            "Read",
            "ReadLints",
            "SemanticSearch",
            "WebFetch",
            "WebSearch",
        ],
    },
    step_tool: None,
    needs_caller: false,
    shares_environment: false,
    is_mute_at_prompt: true,
};

/// `generation_id` is no turn id to us, since our own follow-up would change it.
fn read(payload: &mut Value) -> Result<Option<Event>> {
    let kind = match event::name(payload)? {
        "sessionStart" => Kind::Start,
        "beforeSubmitPrompt" => Kind::Prompt(Origin::UserOrGate),
        "preCompact" => Kind::CompactedSilently { summary: None },
        "preToolUse" => Kind::BeforeTool(ToolUse::take(payload)?),
        "postToolUse" => {
            Kind::AfterTool(ToolUse::take(payload)?, event::take(payload, "tool_output"))
        }
        "stop" if payload["status"] == "aborted" || payload["status"] == "error" => Kind::Abort,
        "stop" => Kind::Stop,
        _ => return Ok(None),
    };
    let event = Event::new(payload, kind)?;
    let workspace = payload["workspace_roots"][0].as_str().map(Into::into);
    Ok(Some(Event { folder: workspace.or(event.folder), ..event }))
}

fn word(event: &str, reply: Reply) -> Value {
    let mut output = match (event, &reply.refusal) {
        ("stop", Some(reason)) => json!({ "followup_message": reason }),
        (_, Some(reason)) => {
            json!({ "permission": "deny", "agent_message": reason, "user_message": reason })
        }
        ("beforeSubmitPrompt", None) => json!({ "continue": true }),
        (_, None) => json!({}),
    };
    if let Some(context) = reply.context() {
        output["additional_context"] = context.into();
    }
    if let Some(notice) = reply.notice {
        output["user_message"] = notice.into();
    }
    output
}
