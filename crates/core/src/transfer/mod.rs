//! The lossless export format, JSON Lines: a header line for each chain, then a line for each entry.
//!
//! A file names no project, so chains land in the project that imports them.

mod check;
mod history;
mod import;
mod merge;
mod reader;
mod settle;

use serde::{Deserialize, Serialize};

pub use import::{Imported, Importer, Input};
pub use settle::Contradiction;

use crate::model::{ArtifactId, ChainId};
use crate::read::Target;
use crate::text;

const FORMAT: u32 = 2;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    seqthink: u32,
    chain: ChainId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    continues: Option<ArtifactId>,
    /// How many entry lines follow, so that a file which was cut short is noticed.
    entries: u32,
}

/// The line that opens a chain or an artifact. Each entry follows as its own JSON.
pub fn header(target: &Target) -> String {
    let chain = target.chain();
    text::json(&Header {
        seqthink: FORMAT,
        chain: chain.id,
        name: chain.name.clone(),
        continues: chain.continues,
        entries: target.end().0,
    })
}
