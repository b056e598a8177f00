//! GitHub Copilot CLI, whose runtime also serves the Copilot sessions of VS Code.

use std::path::PathBuf;

use anyhow::Result;
use seqthink_core::gate::Toolset;
use serde_json::{Value, json};

use super::claude_code;
use super::config::entry::EntryFormat;
use super::config::shell::Shell;
use super::description::{
    Argument, Event, EventKind, HookFile, HookLayout, HookReply, Host, HostConfig, OffSwitch,
    PromptOrigin, Protocol, Subscription, ToolUse, event, path_variable,
};

pub const HOST: Host = Host {
    entry_format: EntryFormat::TYPED,
    protocol: Some(PROTOCOL),
    ..Host::new("copilot", "Copilot CLI", configure)
};

/// Under these names, events come with Claude Code's names for fields and tools.
const EVENTS: &[Subscription] = &[
    Subscription::to("SessionStart"),
    Subscription::to("UserPromptSubmit"),
    Subscription::to("PreToolUse"),
    // For every tool, since the brief after a compaction goes out with the next tool's result.
    Subscription::to("PostToolUse"),
    Subscription::to("PreCompact"),
    Subscription::to("Stop"),
    Subscription::to("SubagentStop"),
];

const PROTOCOL: Protocol = Protocol {
    // VS Code's own agent reads the same folders of hooks.
    is_from_another_host: |_| !is_caller(),
    read_event,
    write_reply,
    tools: Toolset {
        exempt: &["exit_plan_mode", "report_intent", "task_complete", "tool_search_tool_regex"],
        read_only: &[
            "AskUserQuestion",
            "Glob",
            "Grep",
            "Read",
            "WebFetch",
            "WebSearch",
            "fetch_copilot_cli_documentation",
            "list_agents",
            "list_bash",
            "read_agent",
            "read_bash",
        ],
    },
    subjects: &[
        ("Read", Argument::Read("path")),
        ("Edit", Argument::Edited("path")),
        ("Edit", Argument::Patch(event::TEXT_INPUT)),
        ("Write", Argument::Edited("path")),
        ("Bash", Argument::Command("command")),
    ],
    shares_environment: false,
    shows_notices: false,
    ..claude_code::PROTOCOL
};

/// Whether Copilot's runtime started this process as a hook. Its shell tool does not set this.
pub fn is_caller() -> bool {
    path_variable("COPILOT_PROJECT_DIR").is_some()
}

/// A file of ours in the folder of hooks that both Copilot and VS Code read.
pub fn hook_file(config: &HostConfig, home: PathBuf, name: &str) -> HookFile {
    let file = config.path(home, ".github").join("hooks").join(name);
    HookFile { layout: HookLayout::TypedFlat, ..HookFile::new(file, EVENTS, Shell::Pwsh) }
}

fn configure(config: &mut HostConfig) -> Result<()> {
    let home = path_variable("COPILOT_HOME").unwrap_or(config.home.join(".copilot"));
    let servers = config.path(home.join("mcp-config.json"), ".github/mcp.json");
    config.add_server_table(servers, "mcpServers");
    let file = config.path(home.clone(), ".github/copilot").join("settings.json");
    config.hooks_switch = Some(OffSwitch { file, key: "disableAllHooks", off_value: true });
    config.hooks = Some(hook_file(config, home, "seqthink.json"));
    config.advise_trusting_folder();
    Ok(())
}

pub fn read_event(payload: &mut Value) -> Result<Option<Event>> {
    let is_sub_agent = payload["parent_agent_id"].is_string();
    if is_sub_agent {
        // Its stop comes under its parent's session, and all else under its own.
        payload["session_id"] = payload["agent_id"].clone();
    }
    let kind = match event::name(payload)? {
        "SessionStart" => claude_code::session_start(payload),
        "UserPromptSubmit" => {
            let prompt = payload["prompt"].as_str().unwrap_or_default();
            let is_from_host = prompt.starts_with("<system_notification>");
            let origin = if is_from_host { PromptOrigin::Host } else { PromptOrigin::UserOrGate };
            EventKind::prompt(payload, origin)
        }
        "PreToolUse" => EventKind::BeforeTool(ToolUse::take(payload)?),
        "PostToolUse" => {
            let results = ["tool_result", "tool_response"].map(|it| event::take(payload, it));
            EventKind::AfterTool(ToolUse::take(payload)?, Vec::from(results).into())
        }
        "PreCompact" => EventKind::CompactedSilently { summary: None },
        // A sub-agent gets both, and heeds only the second.
        "Stop" if !is_sub_agent => EventKind::Stop,
        "SubagentStop" if is_sub_agent => EventKind::Stop,
        _ => return Ok(None),
    };
    Event::new(payload, kind).map(Some)
}

fn write_reply(event: &str, reply: HookReply) -> Value {
    let mut output = match (event, &reply.refusal) {
        (_, None) => json!({}),
        ("Stop" | "SubagentStop", Some(reason)) => json!({ "decision": "block", "reason": reason }),
        (_, Some(reason)) => {
            json!({ "permissionDecision": "deny", "permissionDecisionReason": reason })
        }
    };
    if let Some(context) = reply.context() {
        output["additionalContext"] = context.into();
    }
    if let Some(input) = reply.input {
        output["modifiedArgs"] = input.into();
    }
    output
}
