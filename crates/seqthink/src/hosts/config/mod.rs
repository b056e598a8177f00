//! The formats of hosts' config files.

pub mod document;
pub mod entry;
pub mod launch;
pub mod shell;
