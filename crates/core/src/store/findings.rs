//! The table of findings that a store derives from entries.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::FileKey;
use crate::model::{
    Body, ChainKey, Entry, Finding, FindingId, FindingKind, Place, Position, ProjectId, StepNumber,
    Timestamp,
};
use crate::text;

const LABEL_CHARS: usize = 300;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FindingRow {
    /// The store's own order, which no clock affects. A project's dead ends get theirs in commit
    /// order, so a reader can keep its own copy up to date.
    pub serial: u64,
    /// With its label on one short line.
    pub finding: Finding,
    pub label_key: i64,
    pub place: Place,
    pub number: StepNumber,
    pub at: Timestamp,
    pub author: String,
    /// The revision or retraction, in the same chain, since which it no longer stands.
    pub withdrawn_by: Option<Position>,
}

impl FindingRow {
    /// An entry's findings, before a store gives them serials.
    pub fn of(chain: ChainKey, entry: &Entry) -> impl Iterator<Item = Self> {
        entry.step().into_iter().flat_map(move |step| {
            step.findings.iter().map(move |finding| Self {
                serial: 0,
                finding: Finding { label: text::line(&finding.label, LABEL_CHARS), ..*finding },
                label_key: finding.label_key(),
                place: Place { chain, position: entry.position },
                number: step.number,
                at: entry.at,
                author: entry.author.clone(),
                withdrawn_by: None,
            })
        })
    }

    pub fn stands(&self) -> bool {
        self.withdrawn_by.is_none()
    }
}

/// What an entry does to the findings of an earlier step in its chain. A finding that is already
/// withdrawn is not withdrawn again.
#[derive(Debug, Clone, Copy)]
pub struct StatusChange {
    pub step: Position,
    /// Limits the change to one finding.
    pub id: Option<FindingId>,
    /// Limits the change to one kind.
    pub kind: Option<FindingKind>,
    /// `None` restores.
    pub withdrawn_by: Option<Position>,
}

impl StatusChange {
    pub fn of(entry: &Entry) -> Option<Self> {
        match &entry.body {
            Body::Step(step) => Some(Self {
                step: step.revises?.position?,
                id: None,
                kind: step.keeps.map(FindingKind::opposite),
                withdrawn_by: Some(entry.position),
            }),
            Body::Retraction(retraction) if !retraction.is_overruled() => Some(Self {
                step: retraction.step,
                id: Some(retraction.finding.id),
                kind: None,
                withdrawn_by: (!retraction.undo).then_some(entry.position),
            }),
            _ => None,
        }
    }

    /// Whether it is about this finding of its step.
    pub fn covers(&self, id: FindingId, kind: FindingKind) -> bool {
        self.id.is_none_or(|it| it == id) && self.kind.is_none_or(|it| it == kind)
    }

    pub fn apply(&self, row: &mut FindingRow) {
        if row.place.position == self.step
            && self.covers(row.finding.id, row.finding.kind)
            && row.stands() == self.withdrawn_by.is_some()
        {
            row.withdrawn_by = self.withdrawn_by;
        }
    }
}

/// Each gives the latest first, but for [`Self::DeadEndsAfter`].
#[derive(Debug, Clone)]
pub enum FindingsBy<'a> {
    /// In any project.
    Id(FindingId),
    /// Those of a range of one chain's entries, withdrawn or not.
    Steps(ChainKey, RangeInclusive<Position>),
    /// The standing findings of one kind that have a [`Finding::label_key`].
    Label(&'a ProjectId, FindingKind, i64),
    /// The standing findings whose step has any of these keys.
    Files(&'a ProjectId, &'a [FileKey]),
    /// The standing findings of one kind, or the withdrawn ones, strictly below a serial.
    Project { project: &'a ProjectId, kind: FindingKind, stand: bool, before: Option<u64> },
    /// Withdrawn or not, strictly above a serial, and oldest first.
    DeadEndsAfter(&'a ProjectId, u64),
}
