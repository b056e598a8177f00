//! Answers hook events.

pub mod policy;
mod receipt;
pub mod respond;
mod state;
