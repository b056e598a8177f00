//! A chain's entries, a page at a time, each with its part of the graph.

use std::ops::RangeInclusive;

use seqthink_core::Result;
use seqthink_core::model::{Body, FindingKind, Head, Position, Timestamp};
use seqthink_core::read::{Note, Target};

pub use super::graph::branch_colour;
use super::graph::{Graph, Slice};
use seqthink_app::operations::{Find, Found, Links, Page, ReadEntries};
use seqthink_app::{Backend, flatten_pages};

pub const MAX_LANES: usize = 8;
/// The longest arrow in each of the lanes for revisions, innermost first. Since its length alone
/// picks an arrow's lane, pages agree. A revision from further away is only named.
const ARROW_LENGTHS: [u32; 3] = [3, 12, LONGEST_ARROW];
const LONGEST_ARROW: u32 = 100;
const LONGEST_PAUSE_MILLIS: i64 = 3_600_000;

pub struct Row {
    pub note: Note,
    /// The entry before it is by the same author and not much older, so its byline adds little.
    pub is_same_sitting: bool,
    pub slice: Slice,
    /// Absent throughout a chain that has no revisions.
    pub arrows: Option<[Arrows; ARROW_LENGTHS.len()]>,
    /// The id of an uploaded conclusion's copy.
    pub remote_id: Option<String>,
}

/// What the arrows of one lane, each from a revision back to its subject, do in one row.
#[derive(Debug, Default, Clone, Copy)]
pub struct Arrows {
    pub leave: bool,
    pub pass: bool,
    pub arrive: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Step,
    Tool,
    Decision,
    DeadEnd,
    Conclusion,
}

impl Shape {
    /// A tool's outcome is no node of the graph.
    pub fn of(note: &Note) -> Option<Self> {
        let stands =
            |kind| note.findings().any(|(it, is_withdrawn)| it.kind == kind && !is_withdrawn);
        Some(match &note.entry.body {
            Body::Step(_) if stands(FindingKind::DeadEnd) => Self::DeadEnd,
            Body::Step(_) if stands(FindingKind::Decision) => Self::Decision,
            Body::Step(step) if step.tool_call.is_some() => Self::Tool,
            Body::Step(_) => Self::Step,
            Body::Conclusion(_) => Self::Conclusion,
            Body::Outcome(_) | Body::Upload(_) | Body::Retraction(_) => return None,
        })
    }

    /// Its name in style sheets and diagrams.
    pub fn class(self) -> &'static str {
        match self {
            Self::Step => "plain",
            Self::Tool => "tool",
            Self::Decision => "decision",
            Self::DeadEnd => "deadend",
            Self::Conclusion => "conclusion",
        }
    }
}

/// The chain or artifact that a person means. An artifact's chain has the head that it had then.
pub fn find(backend: &Backend, id: String) -> Result<Found> {
    let mut found = backend.run(Find(id))?;
    let entries = backend.entries(&found.target);
    if let Target::Artifact(artifact) = &mut found.target
        && artifact.position < artifact.chain.head.last
    {
        artifact.chain.head = Head::default();
        for note in entries {
            artifact.chain.head.apply(&note?.entry);
        }
    }
    Ok(found)
}

pub fn all(backend: &Backend, target: &Target, lanes: usize) -> impl Iterator<Item = Result<Row>> {
    within(backend, target, Position::FIRST..=target.end(), lanes)
}

pub fn within(
    backend: &Backend,
    target: &Target,
    range: RangeInclusive<Position>,
    max_lanes: usize,
) -> impl Iterator<Item = Result<Row>> {
    let graph = Graph::new(&target.chain().head, max_lanes);
    let mut previous: Option<(String, Timestamp)> = None;
    let mut row = move |note: Note, links: &Links| {
        let (position, entry) = (note.entry.position, &note.entry);
        let slice = graph.slice(position, entry.step().and_then(|step| step.branch.as_deref()));
        let arrows = links.revisions.as_ref().map(|revisions| arrows_at(position, revisions));
        let upload = links.remote_ids.iter().find(|(conclusion, _)| *conclusion == position);
        let is_same_sitting = previous.as_ref().is_some_and(|(author, at)| {
            *author == entry.author && entry.at.0 - at.0 < LONGEST_PAUSE_MILLIS
        });
        // A result that arrives amid another author's steps does not begin its author's turn.
        let has_turn = is_same_sitting || Shape::of(&note).is_some();
        previous = has_turn.then(|| (entry.author.clone(), entry.at));
        Row { note, is_same_sitting, slice, arrows, remote_id: upload.map(|(_, id)| id.clone()) }
    };
    let request = ReadEntries { links: Some(LONGEST_ARROW), ..ReadEntries::new(target, range) };
    flatten_pages(backend.pages(request).map(move |page| {
        let Page { notes, links } = page?;
        Ok(notes.into_iter().map(|note| row(note, &links)).collect())
    }))
}

fn arrows_at(row: Position, revisions: &[(Position, Position)]) -> [Arrows; ARROW_LENGTHS.len()] {
    let mut lanes = [Arrows::default(); ARROW_LENGTHS.len()];
    for &(subject, revision) in revisions.iter().filter(|it| (it.0..=it.1).contains(&row)) {
        let lane = ARROW_LENGTHS.iter().position(|&longest| revision.0 - subject.0 <= longest);
        let Some(arrows) = lane.map(|lane| &mut lanes[lane]) else { continue };
        arrows.leave |= row == revision;
        arrows.arrive |= row == subject;
        arrows.pass |= subject < row && row < revision;
    }
    lanes
}
