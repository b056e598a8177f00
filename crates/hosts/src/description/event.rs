//! A hook event and its reply, in the same terms for every host.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rmcp::model::JsonObject;
use seqthink_core::dialect;
use seqthink_core::model::Digest;
use serde_json::Value;

/// The argument that stands for the input of a tool that takes plain text.
pub const TEXT_INPUT: &str = "text";

pub struct Event {
    pub conversation: String,
    pub sub_agent: Option<String>,
    /// The user prompt that is being worked on, where the host keeps one id for all of it.
    pub turn: Option<String>,
    pub folder: Option<PathBuf>,
    pub kind: EventKind,
}

pub enum EventKind {
    /// A conversation begins with an empty context.
    Start,
    /// A conversation is opened again, with its context.
    Reopen,
    SubAgentStart,
    /// The context was compacted, and the reply reaches the model.
    Compacted,
    /// The context is compacted, but only a later reply can reach the model. A host that reports
    /// one compaction many times tells them apart by their summaries.
    CompactedSilently {
        summary: Option<Digest>,
    },
    Prompt(PromptOrigin, String),
    BeforeTool(ToolUse),
    AfterTool(ToolUse, Value),
    Stop,
    /// The user or a fault ended the turn.
    Abort,
}

/// Who sent a prompt.
#[derive(Clone, Copy)]
pub enum PromptOrigin {
    User,
    /// The host, to say that background work has ended.
    Host,
    /// The user, unless a stop was just refused: the host hands that back as a prompt too.
    UserOrGate,
}

pub struct ToolUse {
    pub name: String,
    pub input: JsonObject,
}

#[derive(Default)]
pub struct HookReply {
    /// Paragraphs for the model.
    pub context: Vec<String>,
    /// Why the tool may not run, or the agent may not stop.
    pub refusal: Option<String>,
    /// The arguments to call the tool with instead.
    pub input: Option<JsonObject>,
    /// A message for the user.
    pub notice: Option<String>,
}

impl HookReply {
    pub fn context(&self) -> Option<String> {
        (!self.context.is_empty()).then(|| self.context.join("\n\n"))
    }
}

impl Event {
    /// Reads the fields that most hosts name alike.
    pub fn new(payload: &Value, kind: EventKind) -> Result<Self> {
        Ok(Self {
            conversation: text(payload, "session_id").context("the event has no session_id")?,
            sub_agent: text(payload, "agent_id"),
            turn: text(payload, "prompt_id").or_else(|| text(payload, "turn_id")),
            folder: text(payload, "cwd").map(PathBuf::from),
            kind,
        })
    }
}

impl EventKind {
    pub fn prompt(payload: &Value, origin: PromptOrigin) -> Self {
        Self::Prompt(origin, text(payload, "prompt").unwrap_or_default())
    }
}

impl ToolUse {
    pub fn take(payload: &mut Value) -> Result<Self> {
        let name = text(payload, "tool_name").context("the event has no tool_name")?;
        let input = match take(payload, "tool_input") {
            Value::String(text) if !text.trim_start().starts_with('{') => {
                Some(JsonObject::from_iter([(TEXT_INPUT.into(), text.into())]))
            }
            input => dialect::arguments(input).ok().flatten(),
        };
        Ok(Self { name, input: input.unwrap_or_default() })
    }
}

/// The host's own name for the event.
pub fn name(payload: &Value) -> Result<&str> {
    payload["hook_event_name"].as_str().context("the event has no hook_event_name")
}

/// Moves a field out of the payload, since a tool's input or result may be large.
pub fn take(payload: &mut Value, field: &str) -> Value {
    payload.get_mut(field).map(Value::take).unwrap_or_default()
}

fn text(payload: &Value, field: &str) -> Option<String> {
    payload[field].as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}
