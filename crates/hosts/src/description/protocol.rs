//! How a host talks to `seqthink hook`.

use anyhow::Result;
use seqthink_core::dialect::Tool;
use seqthink_core::gate::Toolset;
use serde_json::Value;

use super::event::{Event, HookReply};
use super::subject::Argument;

pub struct Protocol {
    /// Knows a payload from a host that reads this one's files too. It gets no answer, since that
    /// host may lack our server, or have hooks of its own from us.
    pub is_from_another_host: fn(&Value) -> bool,
    /// Translates the host's payload. Gives `None` for an event that needs no answer.
    pub read_event: fn(&mut Value) -> Result<Option<Event>>,
    /// Translates our reply to the event of the given name.
    pub write_reply: fn(&str, HookReply) -> Value,
    /// Answers a payload that is a question from our own adapter, and no event.
    pub answer_query: fn(&Value) -> Option<Value>,
    /// The host's built-in tools that the gate treats specially.
    pub tools: Toolset,
    /// The arguments of the host's tools that hold files or a plan, by tool name.
    pub subjects: &'static [(&'static str, Argument)],
    /// The step tool that the model sees whatever the dialect setting, if there is one.
    pub step_tool: Option<Tool>,
    /// Whether the server learns who is calling through an argument that the hook adds.
    pub needs_caller: bool,
    /// Whether the server shares the hook's variables, such as `CLAUDE_PROJECT_DIR`.
    pub shares_environment: bool,
    /// Whether the model is sure to see text that is added to a prompt. If not, the gate's
    /// instruction goes out at the start, and a brief that is due with a tool's result.
    pub has_context_at_prompt: bool,
    /// Whether text can be added before a tool runs. If not, it is added to the tool's result.
    pub has_context_before_tool: bool,
    /// Whether a hook can show the user a message. If not, the model is asked to pass it on.
    pub shows_notices: bool,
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
