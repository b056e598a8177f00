//! The brief: what the next agent needs, extracted from the record and never generated.

mod chain;
pub mod digest;
mod excerpt;
mod files;
mod layout;
mod project;

pub use chain::of_chain;
pub use excerpt::excerpt;
pub use project::of_project;
