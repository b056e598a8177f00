//! OMP, through the extension in `integrations/omp`.

use anyhow::Result;
use seqthink_core::dialect::{self, Dialect, Tool, ToolSpec};
use seqthink_core::gate::Toolset;
use serde_json::{Value, json};

use super::claude_code;
use super::description::{
    Adapter, Argument, Event, EventKind, Host, HostConfig, Protocol, RivalPlugin, ToolUse, event,
    path_variable,
};
use super::hook::policy;

pub const HOST: Host = Host { protocol: Some(PROTOCOL), ..Host::new("omp", "OMP", configure) };

const PACKAGE: &str = "omp-sequential-thinking";

const SOURCES: &[(&str, &str)] = &[
    ("package.json", include_str!("../integrations/omp/package.json")),
    ("src/index.ts", include_str!("../integrations/omp/src/index.ts")),
    ("src/host.ts", include_str!("../integrations/omp/src/host.ts")),
    ("src/binary.ts", include_str!("../integrations/omp/src/binary.ts")),
];

const STEP_TOOL: Tool = Tool::Step(Dialect::Kodegen);

const PROTOCOL: Protocol = Protocol {
    read_event,
    answer_query,
    tools: Toolset {
        // A write to `xd://propose` leaves plan mode.
        exempt: &["propose", "yield"],
        read_only: &["ask", "ast_grep", "glob", "grep", "read", "recall", "web_search"],
    },
    subjects: &[
        ("read", Argument::Read("path")),
        ("edit", Argument::Edited("path")),
        ("edit", Argument::Edited("paths")),
        ("write", Argument::Edited("path")),
        ("write", Argument::Plan("plan")),
        ("bash", Argument::Command("command")),
    ],
    has_context_before_tool: false,
    step_tool: Some(STEP_TOOL),
    // The extension makes the calls itself, and names the caller as it does.
    needs_caller: false,
    ..claude_code::PROTOCOL
};

fn configure(config: &mut HostConfig) -> Result<()> {
    let mut top = config.home.join(path_variable("PI_CONFIG_DIR").unwrap_or(".omp".into()));
    // `OMP_PROFILE` outranks the older variable even where it is empty.
    let profile = std::env::var("OMP_PROFILE").or(std::env::var("PI_PROFILE")).unwrap_or_default();
    let profile = Some(profile.trim()).filter(|name| !matches!(*name, "" | "default"));
    top.extend(profile.iter().flat_map(|name| ["profiles", name]));
    let moved = path_variable("PI_CODING_AGENT_DIR").filter(|_| profile.is_none());
    let folder = config.path(moved.unwrap_or(top.join("agent")), ".omp");
    let tables = [("package.json", "dependencies"), ("omp-plugins.lock.json", "plugins")]
        .map(|(file, key)| (top.join("plugins").join(file), key));
    config.adapter = Some(Adapter {
        title: "the extension",
        folder: folder.join("extensions").join(PACKAGE),
        owns_folder: true,
        sources: SOURCES,
        rival: Some(RivalPlugin { name: PACKAGE, tables: tables.into() }),
    });
    Ok(())
}

/// Answers what the extension asks apart from events, so that it holds no schema and no limit.
fn answer_query(payload: &Value) -> Option<Value> {
    match event::name(payload).ok()? {
        "ListTools" => Some(tools()),
        "CheckThoughts" => {
            let checked = policy::thoughts(payload["thoughts"].as_str()?);
            Some(json!({ "reason": checked.err().map(|error| error.to_string()) }))
        }
        _ => None,
    }
}

/// OMP's step tool has its own name for the reference's fields.
fn tools() -> Value {
    let describe = |spec: ToolSpec| {
        let tool = if matches!(spec.tool, Tool::Step(_)) { STEP_TOOL } else { spec.tool };
        json!({ "name": tool.name(), "description": spec.description, "parameters": spec.input_schema })
    };
    json!({ "tools": dialect::tools(Dialect::Reference).map(describe) })
}

fn read_event(payload: &mut Value) -> Result<Option<Event>> {
    let mut event = claude_code::read_event(payload)?;
    if let Some(Event {
        kind: EventKind::BeforeTool(tool) | EventKind::AfterTool(tool, _), ..
    }) = &mut event
    {
        follow_path(tool)?;
    }
    Ok(event)
}

/// OMP's paths say more than where a file is.
fn follow_path(tool: &mut ToolUse) -> Result<()> {
    let path = tool.input.get("path").and_then(Value::as_str).unwrap_or_default().to_owned();
    let content = || tool.input.get("content").cloned().unwrap_or_default();
    match (tool.name.as_str(), path.split_once("://")) {
        // MCP tools are called by writing their arguments to `xd://NAME`.
        ("write", Some(("xd", device))) => {
            *tool = ToolUse::take(&mut json!({ "tool_name": device, "tool_input": content() }))?;
        }
        // A plan is written here, and then proposed by its title alone.
        ("write", Some(("local", name))) if name.to_lowercase().ends_with("plan.md") => {
            tool.input.insert("plan".into(), content());
        }
        // A read may end in a selector, such as `:10-20`.
        ("read", None) => {
            let cuts = path.match_indices(':').map(|(at, _)| &path[..at]);
            tool.input.insert("path".into(), cuts.chain([path.as_str()]).take(4).collect());
        }
        _ => {}
    }
    Ok(())
}
