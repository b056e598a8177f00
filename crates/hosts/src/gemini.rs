//! Gemini CLI. It does not tell sub-agents apart, and has no event for a compaction that took place.

use anyhow::Result;
use seqthink_core::gate::Toolset;
use seqthink_core::model::Digest;
use serde_json::{Value, json};

use super::claude_code;
use super::config::shell::Shell;
use super::description::{
    Event, EventKind, HookFile, HookReply, Host, HostConfig, OffSwitch, PromptOrigin, Protocol,
    Subscription, ToolUse, event, path_variable,
};

pub const HOST: Host = Host {
    tool_allowlist_key: Some("includeTools"),
    protocol: Some(PROTOCOL),
    ..Host::new("gemini", "Gemini CLI", configure)
};

const EVENTS: &[Subscription] = &[
    Subscription::to("SessionStart"),
    Subscription::to("BeforeAgent"),
    Subscription::to("BeforeModel"),
    Subscription::to("BeforeTool"),
    // For every tool, since the brief after a compaction goes out with the next tool's result.
    Subscription::to("AfterTool"),
    Subscription::to("AfterAgent"),
];

const PROTOCOL: Protocol = Protocol {
    read_event,
    write_reply,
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
    ..claude_code::PROTOCOL
};

fn configure(config: &mut HostConfig) -> Result<()> {
    let home = path_variable("GEMINI_CLI_HOME").unwrap_or(config.home.clone());
    let file = config.path(home.join(".gemini"), ".gemini").join("settings.json");
    config.add_server_table(file.clone(), "mcpServers");
    config.hooks = Some(HookFile::new(file.clone(), EVENTS, Shell::Pwsh));
    config.hooks_switch = Some(OffSwitch { file, key: "hooksConfig.enabled", off_value: false });
    config.advise_trusting_folder();
    Ok(())
}

fn read_event(payload: &mut Value) -> Result<Option<Event>> {
    let kind = match event::name(payload)? {
        "SessionStart" => claude_code::session_start(payload),
        "BeforeAgent" => EventKind::Prompt(PromptOrigin::UserOrGate),
        "BeforeModel" => match summary(payload) {
            None => return Ok(None),
            summary => EventKind::CompactedSilently { summary },
        },
        "BeforeTool" => EventKind::BeforeTool(ToolUse::take(payload)?),
        "AfterTool" => {
            EventKind::AfterTool(ToolUse::take(payload)?, event::take(payload, "tool_response"))
        }
        "AfterAgent" => EventKind::Stop,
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

fn write_reply(event: &str, mut reply: HookReply) -> Value {
    let (refusal, input) = (reply.refusal.take(), reply.input.take());
    let mut output = claude_code::write_reply(event, reply);
    if let Some(input) = input {
        output["hookSpecificOutput"] = json!({ "hookEventName": event, "tool_input": input });
    }
    if let Some(reason) = refusal {
        (output["decision"], output["reason"]) = ("deny".into(), reason.into());
    }
    output
}
