//! Cursor, as its documentation describes it.

use anyhow::Result;
use seqthink_core::gate::Toolset;
use serde_json::{Value, json};

use super::config::entry::EntryFormat;
use super::config::shell::Shell;
use super::description::{
    Argument, Event, EventKind, HookFile, HookLayout, HookReply, Host, HostConfig, PromptOrigin,
    Protocol, Subscription, ToolUse, event, path_variable,
};

pub const HOST: Host = Host {
    entry_format: EntryFormat::TYPED,
    protocol: Some(PROTOCOL),
    ..Host::new("cursor", "Cursor", configure)
};

const EVENTS: &[Subscription] = &[
    Subscription::to("sessionStart"),
    Subscription::to("beforeSubmitPrompt"),
    Subscription::to("preToolUse"),
    // For every tool, since the brief after a compaction goes out with the next tool's result.
    Subscription::to("postToolUse"),
    Subscription::to("preCompact"),
    Subscription::to("stop"),
];

const PROTOCOL: Protocol = Protocol {
    is_from_another_host: |_| false,
    read_event,
    write_reply,
    answer_query: |_| None,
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
    subjects: &[
        ("Read", Argument::Read("file_path")),
        ("Read", Argument::Read("path")),
        ("Write", Argument::Edited("file_path")),
        ("Write", Argument::Edited("path")),
        ("Shell", Argument::Command("command")),
    ],
    step_tool: None,
    needs_caller: false,
    shares_environment: false,
    has_context_at_prompt: false,
    has_context_before_tool: false,
    // It shows `user_message` only with a denial.
    shows_notices: false,
};

fn configure(config: &mut HostConfig) -> Result<()> {
    let folder = config.path(config.home.join(".cursor"), ".cursor");
    config.add_server_table(folder.join("mcp.json"), "mcpServers");
    // Cursor starts user-wide servers in the home folder.
    config.project_argument = Some("${workspaceFolder}".into());
    let hooks = HookFile::new(folder.join("hooks.json"), EVENTS, Shell::Pwsh);
    config.hooks = Some(HookFile { layout: HookLayout::Flat, ..hooks });
    config.advise_approving_server();
    Ok(())
}

/// `generation_id` is not used as the turn's id, since the follow-up to a refused stop changes it.
fn read_event(payload: &mut Value) -> Result<Option<Event>> {
    let kind = match event::name(payload)? {
        "sessionStart" => EventKind::Start,
        "beforeSubmitPrompt" => EventKind::prompt(payload, PromptOrigin::UserOrGate),
        "preCompact" => EventKind::CompactedSilently { summary: None },
        "preToolUse" => EventKind::BeforeTool(ToolUse::take(payload)?),
        "postToolUse" => {
            EventKind::AfterTool(ToolUse::take(payload)?, event::take(payload, "tool_output"))
        }
        "stop" if payload["status"] == "aborted" || payload["status"] == "error" => {
            EventKind::Abort
        }
        "stop" => EventKind::Stop,
        _ => return Ok(None),
    };
    if let Some(id) = payload.get("conversation_id").filter(|id| id.is_string()) {
        payload["session_id"] = id.clone();
    }
    let event = Event::new(payload, kind)?;
    let root = payload["workspace_roots"][0].as_str().map(|root| local_path(root).into());
    let workspace = path_variable("CURSOR_PROJECT_DIR").filter(|it| it.is_dir()).or(root);
    Ok(Some(Event { folder: workspace.or(event.folder), ..event }))
}

/// On Windows a root is the path of a URL, such as `/c:/Users/ann`.
fn local_path(root: &str) -> &str {
    let has_drive =
        |it: &&str| matches!(it.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    root.strip_prefix('/').filter(has_drive).unwrap_or(root)
}

fn write_reply(event: &str, reply: HookReply) -> Value {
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
    output
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_windows_root_loses_its_leading_slash() {
        let paths = ["/c:/Users/ann", r"C:\app", "/home/c:", "/"].map(super::local_path);
        assert_eq!(paths, ["c:/Users/ann", r"C:\app", "/home/c:", "/"]);
    }
}
