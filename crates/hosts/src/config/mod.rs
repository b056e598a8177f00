//! What hosts' config files hold: server entries and commands, in JSON or TOML.

pub mod entry;
pub mod file;
pub mod launch;
pub mod program;
pub mod shell;
