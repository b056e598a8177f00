//! Briefs: what the next agent needs, extracted from the record and never generated.
//!
//! `passage` splits text into sentences, `importance` scores them, and `layout` shares the room.

mod chain;
mod compaction;
mod excerpt;
mod files;
mod findings;
mod importance;
mod layout;
mod passage;
mod project;
mod sample;
mod start;

pub use chain::of_chain;
pub use compaction::{after_compaction, pointer};
pub use excerpt::excerpt;
pub use project::{of_project, project_page};
pub use start::at_start;
