//! The [`Backend`]: the operations that commands, hooks, MCP and the viewer use to reach a store.

pub mod queue;
pub mod tokens;
