//! Claude Code, whose hook format Codex and our own adapters share.

use anyhow::Result;
use seqthink_core::gate::Toolset;
use serde_json::{Value, json};

use super::config::entry::EntryFormat;
use super::config::shell::Shell;
use super::description::{
    Argument, Event, EventKind, HookFile, HookReply, Host, HostConfig, OffSwitch, PromptOrigin,
    Protocol, ServerTable, Subscription, ToolUse, event, path_variable,
};

pub const HOST: Host = Host {
    entry_format: EntryFormat::TYPED,
    protocol: Some(PROTOCOL),
    ..Host::new("claude-code", "Claude Code", configure)
};

pub const EVENTS: &[Subscription] = &[
    Subscription::to("SessionStart"),
    Subscription::to("UserPromptSubmit"),
    Subscription::to("PreToolUse"),
    // Only our own tools' results matter, under whatever server name.
    Subscription { event: "PostToolUse", matcher: Some(".*(sequential|interleaved).*") },
    Subscription::to("Stop"),
    Subscription::to("SubagentStart"),
    Subscription::to("SubagentStop"),
];

pub const PROTOCOL: Protocol = Protocol {
    read_event,
    write_reply,
    answer_query: |_| None,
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
    subjects: &[
        ("Read", Argument::Read("file_path")),
        ("Edit", Argument::Edited("file_path")),
        ("MultiEdit", Argument::Edited("file_path")),
        ("Write", Argument::Edited("file_path")),
        ("NotebookEdit", Argument::Edited("notebook_path")),
        ("Bash", Argument::Command("command")),
        ("PowerShell", Argument::Command("command")),
        ("ExitPlanMode", Argument::Plan("plan")),
    ],
    step_tool: None,
    needs_caller: true,
    shares_environment: true,
    has_context_at_prompt: true,
    has_context_before_tool: true,
};

fn configure(config: &mut HostConfig) -> Result<()> {
    let moved = path_variable("CLAUDE_CONFIG_DIR");
    let state = moved.as_ref().unwrap_or(&config.home).join(".claude.json");
    config.lock = Some(state.with_extension("json.lock"));
    config.add_server_table(config.path(state.clone(), ".mcp.json"), "mcpServers");
    if config.is_in_project() {
        // Where `claude mcp add` puts a server by default.
        let heading = config.root.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let keys = vec!["projects".into(), heading, "mcpServers".into()];
        config.servers.push(ServerTable { file: state, keys, is_in_project: false });
    }
    let folder = config.path(moved.unwrap_or(config.home.join(".claude")), ".claude");
    let file = folder.join("settings.json");
    config.hooks = Some(HookFile::new(file.clone(), EVENTS, Shell::GitBash));
    config.hooks_switch = Some(OffSwitch { file, key: "disableAllHooks", off_value: true });
    config.advise_approving_server();
    config.next_steps.push(
        "Allow its tools when asked. For a headless run, pass --allowedTools mcp__{server}.".into(),
    );
    Ok(())
}

pub fn read_event(payload: &mut Value) -> Result<Option<Event>> {
    let kind = match event::name(payload)? {
        "SessionStart" => session_start(payload),
        "SubagentStart" => EventKind::SubAgentStart,
        "UserPromptSubmit" => {
            let prompt = payload["prompt"].as_str().unwrap_or_default();
            let is_from_host =
                payload["source"] == "system" || prompt.starts_with("<task-notification>");
            let origin = if is_from_host { PromptOrigin::Host } else { PromptOrigin::User };
            EventKind::prompt(payload, origin)
        }
        "PreToolUse" => EventKind::BeforeTool(ToolUse::take(payload)?),
        "PostToolUse" => {
            EventKind::AfterTool(ToolUse::take(payload)?, event::take(payload, "tool_response"))
        }
        // The host's own tasks, such as writing a summary, are agents with no type and no tools.
        "SubagentStop" if payload["agent_type"] == "" => return Ok(None),
        "Stop" | "SubagentStop" => EventKind::Stop,
        _ => return Ok(None),
    };
    Event::new(payload, kind).map(Some)
}

pub fn session_start(payload: &Value) -> EventKind {
    match payload["source"].as_str() {
        Some("compact") => EventKind::Compacted,
        Some("resume" | "fork") => EventKind::Reopen,
        _ => EventKind::Start,
    }
}

pub fn write_reply(event: &str, reply: HookReply) -> Value {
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
