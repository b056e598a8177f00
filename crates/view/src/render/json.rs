//! The shapes that `--json` prints.

use std::io::{self, Write};

use seqthink_core::model::{
    ArtifactId, Chain, ChainId, Entry, FindingId, Position, ProjectId, Status, Timestamp,
};
use seqthink_core::read::{Note, Target};
use seqthink_core::text;
use serde::Serialize;

use seqthink_app::terminal;

#[derive(Serialize)]
pub struct ChainSummary<'a> {
    chain_id: ChainId,
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    artifact_id: Option<ArtifactId>,
    title: &'a str,
    status: Status,
    step_count: u32,
    conclusion_count: u32,
    branches: Vec<&'a str>,
    authors: Vec<&'a str>,
    project: &'a ProjectId,
    continues: Option<ArtifactId>,
    created_at: Timestamp,
    updated_at: Timestamp,
}

impl<'a> ChainSummary<'a> {
    pub fn of_chain(chain: &'a Chain) -> Self {
        let head = &chain.head;
        Self {
            chain_id: chain.id,
            name: chain.name.as_deref(),
            artifact_id: None,
            title: &head.title,
            status: head.status,
            step_count: head.steps,
            conclusion_count: head.conclusions,
            branches: head.branches.iter().map(|branch| branch.id.as_str()).collect(),
            authors: head.authors.iter().map(|tip| tip.author.as_str()).collect(),
            project: &chain.project,
            continues: chain.continues,
            created_at: head.created_at,
            updated_at: head.updated_at,
        }
    }

    pub fn of(target: &'a Target) -> Self {
        let artifact_id = match target {
            Target::Artifact(artifact) => Some(artifact.conclusion.artifact),
            Target::Chain(_) => None,
        };
        Self { artifact_id, title: target.title(), ..Self::of_chain(target.chain()) }
    }
}

/// An entry as it is stored, and what later entries say about it.
#[derive(Serialize)]
pub struct Annotated<'a> {
    #[serde(flatten)]
    entry: &'a Entry,
    #[serde(skip_serializing_if = "Option::is_none")]
    revised_by: Option<Position>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    outcome_unknown: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    withdrawn: &'a [FindingId],
}

impl<'a> From<&'a Note> for Annotated<'a> {
    fn from(note: &'a Note) -> Self {
        Self {
            entry: &note.entry,
            revised_by: note.revised_by.map(|(position, _)| position),
            outcome_unknown: note.is_outcome_unknown,
            withdrawn: &note.withdrawn,
        }
    }
}

/// An entry among those of other chains.
#[derive(Serialize)]
pub struct Followed<'a> {
    chain_id: ChainId,
    name: Option<&'a str>,
    project: &'a ProjectId,
    #[serde(flatten)]
    entry: &'a Entry,
}

impl<'a> Followed<'a> {
    pub fn new(chain: &'a Chain, entry: &'a Entry) -> Self {
        Self { chain_id: chain.id, name: chain.name.as_deref(), project: &chain.project, entry }
    }
}

/// Compact, and safe to show in a terminal.
pub fn string(value: &impl Serialize) -> String {
    terminal::safe_json(&text::json(value)).into_owned()
}

/// An array that is written as it is read, an item to a line.
#[derive(Default)]
pub struct Array {
    has_items: bool,
}

impl Array {
    pub fn push(&mut self, out: &mut impl Write, item: &impl Serialize) -> io::Result<()> {
        let before = if std::mem::replace(&mut self.has_items, true) { ',' } else { '[' };
        write!(out, "{before}\n{}", string(item))
    }

    pub fn close(self, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{}", if self.has_items { "\n]" } else { "[]" })
    }
}
