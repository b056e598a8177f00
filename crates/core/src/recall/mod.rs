//! Brings earlier work back unasked: the chains that a text takes up, and the dead ends it touches.
//!
//! It judges relevance alone. Whether a note applies is left to the model that reads it.

mod at_file;
mod at_prompt;
mod labels;
mod notices;
mod related;
mod wording;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use at_file::{
    FileChange, FileFinding, FileFindings, FileQuery, FileReport, at_file, describe_files,
};
pub use at_prompt::at_prompt;
pub(crate) use notices::Recall;
pub use related::{FLOOR, Related, related};
pub use wording::describe;

use crate::model::ChainId;

/// What a conversation has been told, so that each thing is said once.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Told {
    pub chains: BTreeSet<ChainId>,
    /// The [`label_key`](crate::model::Finding::label_key) of each finding that was named.
    pub labels: BTreeSet<i64>,
    /// Of those, the dead ends that came with their reason. Being listed is no such warning.
    pub warnings: BTreeSet<i64>,
}
