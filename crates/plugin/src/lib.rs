//! seqthink as a hyper-mcp plugin: core's parser, rules and replies over a bounded memory store.

mod budget;
#[cfg(target_arch = "wasm32")]
mod exports;
mod ids;

use std::sync::Arc;

use seqthink_core::context::{Context, Scope};
use seqthink_core::dialect::{self, Dialect, Parsed, Tool, ToolSpec};
use seqthink_core::model::Project;
use seqthink_core::store::MemoryStore;
use seqthink_core::{Engine, Request, limits, text};
use serde_json::{Value, json};

use crate::budget::Budget;
use crate::ids::Ids;

const LISTED: [Tool; 3] = [Tool::Step(Dialect::Reference), Tool::Conclude, Tool::Resume];
const LIFETIME: &str = "Chains are kept in memory and last only as long as the host runs; the \
    oldest are dropped when memory is full.";

/// An MCP `ListToolsResult`.
pub fn list_tools() -> Value {
    let tools = LISTED.map(ToolSpec::new).map(|spec| {
        json!({
            "name": spec.tool.name(),
            "description": format!("{} {LIFETIME}", spec.description),
            "inputSchema": spec.input_schema,
            "annotations": {
                "readOnlyHint": true,
                "idempotentHint": spec.is_idempotent(),
                "openWorldHint": false,
            },
        })
    });
    json!({ "tools": tools })
}

#[derive(Default)]
pub struct Plugin {
    engine: Engine,
    store: MemoryStore,
    budget: Budget,
    ids: Ids,
}

impl Plugin {
    /// An MCP `CallToolResult`, for a message that holds the call's name and arguments in `field`.
    pub fn call_tool(&mut self, message: &[u8], field: &str) -> Value {
        let content = |text: String| json!([{ "type": "text", "text": text }]);
        match self.answer(message, field) {
            Ok(reply) => json!({
                "content": content(text::json(&reply)),
                "structuredContent": reply,
                "isError": false,
            }),
            Err(why) => json!({ "content": content(why), "isError": true }),
        }
    }

    fn answer(&mut self, message: &[u8], field: &str) -> Result<Value, String> {
        let (tool, arguments) = read_call(message, field)?;
        self.ids.stir(message);
        let arguments = dialect::arguments(arguments)?.unwrap_or_default();
        let Parsed { call, dialect, caller, .. } =
            dialect::parse(tool, arguments).map_err(|error| error.to_string())?;
        let context = Context {
            turn: None,
            scope: Arc::new(Scope::new(Project::named("hyper-mcp"))),
            author: "agent".into(),
            caller: Some(format!("host/{}", caller.unwrap_or_default())),
        };
        let answer = (self.engine)
            .run_one(&mut self.store, &mut self.ids, Request { context, call })
            .map_err(|error| error.to_string())?;
        let dropped = self.budget.settle(&answer, &mut self.store).map_err(|it| it.to_string())?;
        if dropped > 0 {
            self.engine.forget_dead_ends();
        }
        while self.engine.use_pause(&mut self.store) {}
        Ok(without_times(dialect::reply(&answer, dialect)))
    }
}

fn read_call(message: &[u8], field: &str) -> Result<(Tool, Value), String> {
    if message.len() > limits::MESSAGE_BYTES {
        let limit = limits::MESSAGE_BYTES >> 20;
        return Err(format!("The call is over the limit of {limit} MiB. Split it into steps."));
    }
    let mut message = dialect::read_json(message)
        .map_err(|cause| format!("The message is not valid JSON: {cause}."))?;
    let mut call = message.get_mut(field).map(Value::take).unwrap_or_default();
    let Some(name) = call["name"].as_str() else {
        return Err(format!("Send {{\"{field}\": {{\"name\": ..., \"arguments\": ...}}}}."));
    };
    let Some(tool) = Tool::named(name).filter(|&tool| tool != Tool::Search) else {
        let (unknown, names) = (text::line(name, 80), LISTED.map(Tool::name).join(", "));
        return Err(format!("Unknown tool {unknown:?}. The tools are {names}."));
    };
    Ok((tool, call.get_mut("arguments").map(Value::take).unwrap_or_default()))
}

/// There is no clock here, and a reply must not claim 1970.
fn without_times(mut reply: Value) -> Value {
    for field in ["created_at", "updated_at"] {
        if let Some(time) = reply.get_mut(field) {
            *time = Value::Null;
        }
    }
    reply
}
