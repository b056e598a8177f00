//! A chain's entries, a page at a time, each with its part of the graph.

use seqthink_core::context::Scope;
use seqthink_core::model::{Body, Chain, ChainKey, Head, MarkKind, Place, Position, Timestamp};
use seqthink_core::read::{self, Note, Target, Walk};
use seqthink_core::store::{MarkBy, StoreError, StoreResult, Transaction};

pub use super::graph::branch_colour;
use super::graph::{Graph, Slice};

pub const MOST_LANES: usize = 8;
pub const ROWS_PER_READ: u32 = 256;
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
    /// Of a conclusion that was uploaded.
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
    pub fn of(body: &Body) -> Option<Self> {
        Some(match body {
            Body::Step(step) if step.ruled_out.is_some() => Self::DeadEnd,
            Body::Step(step) if step.decided.is_some() => Self::Decision,
            Body::Step(step) if step.tool_call.is_some() => Self::Tool,
            Body::Step(_) => Self::Step,
            Body::Conclusion(_) => Self::Conclusion,
            Body::Outcome(_) | Body::Upload(_) => return None,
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
pub fn find(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    id: &str,
) -> seqthink_core::Result<Target> {
    let mut target = read::find_by_prefix(transaction, scope, id)?;
    let walk = Walk::new(&target, Position::FIRST);
    if let Target::Artifact(artifact) = &mut target
        && artifact.position < artifact.chain.head.last
    {
        let head = &mut artifact.chain.head;
        *head = Head::default();
        walk.each(transaction, |note| {
            head.apply(&note.entry);
            StoreResult::Ok(())
        })?;
    }
    Ok(target)
}

/// Entries never change, so each read may use a transaction of its own.
pub struct Rows {
    chain: ChainKey,
    end: Position,
    walk: Walk,
    graph: Graph,
    has_revisions: bool,
    previous: Option<(String, Timestamp)>,
}

impl Rows {
    pub fn new(
        transaction: &mut dyn Transaction,
        target: &Target,
        from: Position,
        most_lanes: usize,
    ) -> StoreResult<Self> {
        let (Chain { key, head, .. }, end) = (target.chain(), target.end());
        let everything = MarkBy::Subject(*key, Position::FIRST..=end);
        Ok(Self {
            chain: *key,
            end,
            walk: Walk::new(target, from),
            graph: Graph::new(head, most_lanes),
            has_revisions: !transaction.marks(MarkKind::Revision, everything, 1)?.is_empty(),
            previous: None,
        })
    }

    /// The next rows, up to `most`; none once the end is reached.
    pub fn read(&mut self, transaction: &mut dyn Transaction, most: u32) -> StoreResult<Vec<Row>> {
        let notes = self.walk.read(transaction, most)?;
        let revisions = self.revisions_across(transaction, &notes)?;
        let row = |note: Note| {
            let (position, entry) = (note.entry.position, &note.entry);
            let branch = entry.step().and_then(|step| step.branch.as_deref());
            let remote_id = match entry.conclusion() {
                Some(_) => read::remote_id(transaction, Place { chain: self.chain, position })?,
                None => None,
            };
            let slice = self.graph.slice(position, branch);
            let arrows = self.has_revisions.then(|| arrows_at(position, &revisions));
            let previous = self.previous.replace((entry.author.clone(), entry.at));
            let is_same_sitting = previous.is_some_and(|(author, at)| {
                author == entry.author && entry.at.0 - at.0 < LONGEST_PAUSE_MILLIS
            });
            Ok(Row { note, is_same_sitting, slice, arrows, remote_id })
        };
        notes.into_iter().map(row).collect()
    }

    pub fn each<E: From<StoreError>>(
        transaction: &mut dyn Transaction,
        target: &Target,
        mut visit: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut rows = Self::new(transaction, target, Position::FIRST, MOST_LANES)?;
        loop {
            let page = rows.read(transaction, ROWS_PER_READ)?;
            if page.is_empty() {
                return Ok(());
            }
            page.into_iter().try_for_each(&mut visit)?;
        }
    }

    /// The subject and the revising step of each arrow that may touch these notes.
    fn revisions_across(
        &self,
        transaction: &mut dyn Transaction,
        notes: &[Note],
    ) -> StoreResult<Vec<(Position, Position)>> {
        let Some((first, last)) = notes.first().zip(notes.last()).filter(|_| self.has_revisions)
        else {
            return Ok(Vec::new());
        };
        let earliest = Position(first.entry.position.0.saturating_sub(LONGEST_ARROW));
        let subjects = MarkBy::Subject(self.chain, earliest..=last.entry.position);
        let marks = transaction.marks(MarkKind::Revision, subjects, usize::MAX)?;
        let arrows = marks.into_iter().map(|mark| (mark.subject, mark.place.position));
        Ok(arrows
            .filter(|&(to, from)| from <= self.end && from.0 <= to.0 + LONGEST_ARROW)
            .collect())
    }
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
