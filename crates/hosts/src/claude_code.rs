//! Claude Code, whose hook format Codex and our own adapters share.

use anyhow::Result;
use seqthink_core::gate::Toolset;
use serde_json::{Value, json};

use super::config::entry::EntryFormat;
use super::config::file::ConfigFile;
use super::config::shell::Shell;
use super::description::{
    Argument, Event, EventKind, HookFile, HookReply, Host, HostConfig, OffSwitch, Plugin,
    PromptOrigin, Protocol, ServerTable, Subscription, ToolUse, event, path_variable,
};
use super::{copilot, plugin};

pub const HOST: Host = Host {
    entry_format: EntryFormat::TYPED,
    protocol: Some(Protocol { is_from_another_host, ..PROTOCOL }),
    plugin: Some(Plugin {
        noun: "plugin",
        files: plugin_files,
        is_enabled: is_plugin_enabled,
        uninstall_command: "claude plugin uninstall seqthink",
    }),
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
    is_from_another_host: |_| false,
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
    shows_notices: true,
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
    config.hooks = Some(HookFile::new(file.clone(), EVENTS, Shell::BashOrPwsh));
    config.hooks_switch = Some(OffSwitch { file, key: "disableAllHooks", off_value: true });
    config.advise_approving_server();
    config.next_steps.push(
        "Allow its tools when asked. For a headless run, pass --allowedTools mcp__{server}.".into(),
    );
    Ok(())
}

/// The repository is a marketplace, with one plugin.
fn plugin_files() -> Vec<(String, Value)> {
    const FOLDER: &str = "crates/hosts/integrations/claude-code";
    let mut manifest = plugin::manifest();
    let (name, description) = (manifest["name"].clone(), manifest["description"].clone());
    let owner = json!({ "name": name });
    let listed =
        json!({ "name": name, "description": description, "source": format!("./{FOLDER}") });
    let marketplace =
        json!({ "name": name, "description": description, "owner": owner, "plugins": [listed] });
    manifest["author"] = owner;
    vec![
        (".claude-plugin/marketplace.json".into(), marketplace),
        (format!("{FOLDER}/.claude-plugin/plugin.json"), manifest),
        (format!("{FOLDER}/hooks/hooks.json"), plugin::hooks(&HOST, EVENTS)),
    ]
}

fn is_plugin_enabled(config: &HostConfig) -> Result<Option<bool>> {
    let Some(HookFile { file, .. }) = &config.hooks else { return Ok(None) };
    let local = config.is_in_project().then(|| file.with_file_name("settings.local.json"));
    for file in local.iter().chain([file]) {
        let settings = Value::from(ConfigFile::read(file)?.values);
        if let Some(is_enabled) = settings["enabledPlugins"]["seqthink@seqthink"].as_bool() {
            return Ok(Some(is_enabled));
        }
    }
    Ok(None)
}

/// Copilot, VS Code and Cursor read Claude Code's settings and plugins, and Codex its plugins.
fn is_from_another_host(payload: &Value) -> bool {
    let has_their_field =
        ["timestamp", "cursor_version", "turn_id"].iter().any(|&it| payload.get(it).is_some());
    // The variable keeps the hooks working if Claude Code ever sends such a field itself.
    copilot::is_caller() || has_their_field && path_variable("CLAUDE_CODE_ENTRYPOINT").is_none()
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
