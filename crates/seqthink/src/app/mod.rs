//! The [`Backend`], through which commands, hooks, MCP and the viewer reach a store.

mod backend;
mod connection;
pub mod operations;
mod paging;
mod queue;
mod reopening;
pub mod tokens;

pub use self::backend::Backend;
pub use self::paging::flatten_pages;
