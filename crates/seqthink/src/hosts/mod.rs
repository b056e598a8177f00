//! Inside agent hosts: the gate and the automatic brief, behind each host's hooks.
//!
//! A host's file reads its payload as an [`Event`] and words the [`Reply`]. What to reply is decided
//! once, in [`respond`], from core's rules and the conversation's [`memo`].

pub mod adapters;
mod claude_code;
mod codex;
mod config;
mod cursor;
pub mod doctor;
mod event;
mod gemini;
mod hook;
pub mod omp;
mod opencode;
pub mod registration;
pub mod setup;

use anyhow::Result;
use seqthink_core::dialect::Tool;
use seqthink_core::gate::Toolset;
use serde_json::Value;

pub use self::event::{Event, Reply};
pub use self::hook::policy;
pub use self::hook::respond::respond;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum HostName {
    ClaudeCode,
    Codex,
    Gemini,
    Cursor,
    /// For the opencode plugin
    Opencode,
    /// For the OMP extension
    Omp,
}

impl HostName {
    pub fn host(self) -> &'static Host {
        match self {
            Self::ClaudeCode => &claude_code::HOST,
            Self::Codex => &codex::HOST,
            Self::Gemini => &gemini::HOST,
            Self::Cursor => &cursor::HOST,
            Self::Opencode => &opencode::HOST,
            Self::Omp => &omp::HOST,
        }
    }
}

pub struct Host {
    /// `None` for an event that is of no interest.
    pub read: fn(&mut Value) -> Result<Option<Event>>,
    /// Words a reply to the event of this name.
    pub word: fn(&str, Reply) -> Value,
    tools: Toolset,
    /// The step tool, where the host's adapter fixes it.
    step_tool: Option<Tool>,
    /// Whether the server learns who is calling through an argument that the hook adds.
    needs_caller: bool,
    /// Whether the server shares the hook's variables, such as `CLAUDE_PROJECT_DIR`.
    shares_environment: bool,
    /// Whether nothing can be said to the model as a prompt arrives.
    is_mute_at_prompt: bool,
}
