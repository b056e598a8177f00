//! OMP, through the extension in `integrations/omp`.

use anyhow::Result;
use seqthink_core::dialect::{self, Dialect, Tool, ToolSpec};
use seqthink_core::gate::Toolset;
use serde_json::{Value, json};

use super::event::{self, Event, Kind, ToolUse};
use super::{Host, claude_code, policy};

const STEP_TOOL: Tool = Tool::Step(Dialect::Kodegen);

pub const HOST: Host = Host {
    read,
    tools: Toolset {
        exempt: &["yield"],
        read_only: &["ask", "ast_grep", "glob", "grep", "read", "recall", "web_search"],
    },
    step_tool: Some(STEP_TOOL),
    // The extension makes the calls itself, and names the caller as it does.
    needs_caller: false,
    ..claude_code::HOST
};

/// Answers what the extension asks apart from events, so that it holds no schema and no limit.
pub fn query(payload: &Value) -> Option<Value> {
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

/// MCP tools are called by writing their arguments to `xd://NAME`.
fn read(payload: &mut Value) -> Result<Option<Event>> {
    let mut event = claude_code::read(payload)?;
    if let Some(Event { kind: Kind::BeforeTool(tool) | Kind::AfterTool(tool, _), .. }) = &mut event
        && tool.name == "write"
        && let Some(device) =
            tool.input.get("path").and_then(|it| it.as_str()?.strip_prefix("xd://"))
    {
        *tool = ToolUse::take(
            &mut json!({ "tool_name": device, "tool_input": tool.input.get("content") }),
        )?;
    }
    Ok(event)
}
