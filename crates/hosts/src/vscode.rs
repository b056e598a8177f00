//! VS Code's Local agent, as its documentation describes it. Its Copilot sessions run on
//! [`copilot`]'s runtime.

use anyhow::Result;
use seqthink_core::gate::Toolset;
use serde_json::{Value, json};

use super::config::entry::EntryFormat;
use super::description::{Argument, HookReply, Host, HostConfig, Protocol, desktop_config_folder};
use super::{claude_code, copilot};

pub const HOST: Host = Host {
    entry_format: EntryFormat::TYPED,
    protocol: Some(PROTOCOL),
    ..Host::new("vscode", "VS Code", configure)
};

const PROTOCOL: Protocol = Protocol {
    is_from_another_host: |_| copilot::is_caller(),
    read_event: copilot::read_event,
    write_reply,
    tools: Toolset {
        exempt: &["task_complete", "tool_search"],
        read_only: &[
            "fetch_webpage",
            "file_search",
            "get_errors",
            "grep_search",
            "list_dir",
            "read_file",
            "semantic_search",
        ],
    },
    subjects: &[
        ("read_file", Argument::Read("filePath")),
        ("create_file", Argument::Edited("filePath")),
        ("insert_edit_into_file", Argument::Edited("filePath")),
        ("replace_string_in_file", Argument::Edited("filePath")),
        ("editFiles", Argument::Edited("files")),
        ("apply_patch", Argument::Patch("input")),
        ("run_in_terminal", Argument::Command("command")),
    ],
    // It ignores arguments that the tool's schema lacks.
    needs_caller: false,
    shares_environment: false,
    has_context_at_prompt: false,
    ..claude_code::PROTOCOL
};

fn configure(config: &mut HostConfig) -> Result<()> {
    let folder = config.path(desktop_config_folder()?.join("Code").join("User"), ".vscode");
    config.add_server_table(folder.join("mcp.json"), "servers");
    // VS Code refuses to start a user-wide server that names this variable, unless exactly one
    // folder is open. It tells such a server its folders as MCP roots instead.
    config.project_argument = config.is_in_project().then(|| "${workspaceFolder}".into());
    let home = config.home.join(".copilot");
    config.hooks = Some(copilot::hook_file(config, home, "seqthink-vscode.json"));
    config.next_steps = vec![
        "In VS Code, run MCP: List Servers, then start and trust it.".into(),
        "These hooks serve its Local agent. For its Copilot sessions, also set up copilot.".into(),
    ];
    Ok(())
}

fn write_reply(event: &str, mut reply: HookReply) -> Value {
    match reply.refusal.take_if(|_| event == "Stop") {
        Some(reason) => json!({
            "hookSpecificOutput": { "hookEventName": event, "decision": "block", "reason": reason }
        }),
        None => claude_code::write_reply(event, reply),
    }
}
