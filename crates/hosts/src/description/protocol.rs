//! How a host talks to `seqthink hook`.

use anyhow::Result;
use seqthink_core::dialect::Tool;
use seqthink_core::gate::Toolset;
use serde_json::Value;

use super::event::{Event, HookReply};

pub struct Protocol {
    /// Translates the host's payload. Gives `None` for an event that needs no answer.
    pub read_event: fn(&mut Value) -> Result<Option<Event>>,
    /// Translates our reply to the event of the given name.
    pub write_reply: fn(&str, HookReply) -> Value,
    /// Answers a payload that is a question from our own adapter, and no event.
    pub answer_query: fn(&Value) -> Option<Value>,
    /// The host's built-in tools that the gate treats specially.
    pub tools: Toolset,
    /// The step tool that the model sees whatever the dialect setting, if there is one.
    pub step_tool: Option<Tool>,
    /// Whether the server learns who is calling through an argument that the hook adds.
    pub needs_caller: bool,
    /// Whether the server shares the hook's variables, such as `CLAUDE_PROJECT_DIR`.
    pub shares_environment: bool,
    /// Whether the reply to a prompt event can add text for the model.
    pub has_context_at_prompt: bool,
}

/// An event for which `setup` registers our command.
pub struct Subscription {
    pub event: &'static str,
    /// A regular expression over tool names. `None` asks for every occurrence of the event.
    pub matcher: Option<&'static str>,
}

impl Subscription {
    pub const fn to(event: &'static str) -> Self {
        Self { event, matcher: None }
    }
}
