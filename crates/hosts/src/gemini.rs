//! Gemini CLI. It does not tell sub-agents apart, and has no event for a compaction that took place.

use std::path::{Path, PathBuf};

use anyhow::Result;
use seqthink_core::gate::Toolset;
use seqthink_core::model::Digest;
use serde_json::{Value, json};

use super::config::file::ConfigFile;
use super::config::shell::Shell;
use super::description::{
    Argument, Event, EventKind, HookFile, HookReply, Host, HostConfig, OffSwitch, Plugin,
    PromptOrigin, Protocol, Subscription, ToolUse, event, path_variable,
};
use super::{claude_code, plugin};

pub const HOST: Host = Host {
    tool_allowlist_key: Some("includeTools"),
    protocol: Some(PROTOCOL),
    plugin: Some(Plugin {
        noun: "extension",
        // It looks for these at the top of a repository only.
        files: || {
            vec![
                ("gemini-extension.json".into(), plugin::manifest()),
                ("hooks/hooks.json".into(), plugin::hooks(&HOST, EVENTS)),
            ]
        },
        is_enabled: is_extension_enabled,
        uninstall_command: "gemini extensions uninstall seqthink",
    }),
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
    subjects: &[
        ("read_file", Argument::Read("file_path")),
        ("read_many_files", Argument::Read("include")),
        ("replace", Argument::Edited("file_path")),
        ("write_file", Argument::Edited("file_path")),
        ("run_shell_command", Argument::Command("command")),
        ("exit_plan_mode", Argument::Plan("plan")),
    ],
    has_context_before_tool: false,
    ..claude_code::PROTOCOL
};

fn configure(config: &mut HostConfig) -> Result<()> {
    let file = config.path(user_folder(config), ".gemini").join("settings.json");
    config.add_server_table(file.clone(), "mcpServers");
    config.hooks = Some(HookFile::new(file.clone(), EVENTS, Shell::Pwsh));
    config.hooks_switch = Some(OffSwitch { file, key: "hooksConfig.enabled", off_value: false });
    config.advise_trusting_folder();
    Ok(())
}

fn user_folder(config: &HostConfig) -> PathBuf {
    path_variable("GEMINI_CLI_HOME").unwrap_or(config.home.clone()).join(".gemini")
}

/// An extension is on unless the last rule that covers the folder starts with `!`.
fn is_extension_enabled(config: &HostConfig) -> Result<Option<bool>> {
    let folder = user_folder(config).join("extensions");
    if !folder.join("seqthink").is_dir() {
        return Ok(None);
    }
    let rules = Value::from(ConfigFile::read(&folder.join("extension-enablement.json"))?.values);
    let rules = rules["seqthink"]["overrides"].as_array().into_iter().flatten();
    let here = format!("/{}/", config.root.to_string_lossy().replace('\\', "/").trim_matches('/'));
    let last = rules.filter_map(Value::as_str).rfind(|rule| {
        let path = rule.trim_start_matches('!');
        path.strip_suffix('*').map_or(path == here, |above| here.starts_with(above))
    });
    Ok(Some(last.is_none_or(|rule| !rule.starts_with('!'))))
}

fn read_event(payload: &mut Value) -> Result<Option<Event>> {
    let kind = match event::name(payload)? {
        "SessionStart" => claude_code::session_start(payload),
        "BeforeAgent" => EventKind::Prompt(PromptOrigin::UserOrGate, user_text(payload)),
        "BeforeModel" => match summary(payload) {
            None => return Ok(None),
            summary => EventKind::CompactedSilently { summary },
        },
        "BeforeTool" => EventKind::BeforeTool(ToolUse::take(payload)?),
        "AfterTool" => {
            let mut tool = ToolUse::take(payload)?;
            tool.input.extend(plan(&tool).map(|plan| ("plan".into(), plan.into())));
            EventKind::AfterTool(tool, event::take(payload, "tool_response"))
        }
        "AfterAgent" => EventKind::Stop,
        _ => return Ok(None),
    };
    Event::new(payload, kind).map(Some)
}

/// A headless run puts what hooks said at the start in front of the first prompt.
fn user_text(payload: &Value) -> String {
    let prompt = payload["prompt"].as_str().unwrap_or_default();
    let context = prompt.strip_prefix("<hook_context>");
    context.and_then(|it| it.split_once("</hook_context>")).map_or(prompt, |(_, it)| it).into()
}

/// The tool that asks for approval names only the plan's file.
fn plan(tool: &ToolUse) -> Option<String> {
    let name = Path::new(tool.input.get("plan_filename")?.as_str()?).file_name()?;
    let file = path_variable("GEMINI_PLANS_DIR")?.join(name);
    file.is_file().then(|| std::fs::read_to_string(file).ok())?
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
