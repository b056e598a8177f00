//! Operations that read decisions, dead ends and conclusions.

use std::cmp::Reverse;

use seqthink_core::Result;
use seqthink_core::context::Context;
use seqthink_core::model::{ChainId, MarkKind, Place, Position};
use seqthink_core::read::{self, Finding};
use seqthink_core::store::{Access, MarkBy, Store};
use serde::{Deserialize, Serialize};

use super::chains::Cursor;
use super::operation::{Operation, Projects, chain_in};

const FINDINGS_PER_PAGE: usize = 30;
const OUTLINE_ITEMS: usize = 8;

/// One page of the findings of a kind that still stand, latest first.
#[derive(Serialize, Deserialize)]
pub struct ListFindings {
    pub projects: Projects,
    pub kind: MarkKind,
    pub cursor: Option<Cursor>,
}

#[derive(Serialize, Deserialize)]
pub struct FindingPage {
    pub findings: Vec<Finding>,
    pub next: Option<Cursor>,
}

impl Operation for ListFindings {
    type Reply = FindingPage;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<FindingPage> {
        let transaction = &mut *store.begin(Access::Read)?;
        let projects = match self.projects.within(scope) {
            Some(project) => vec![project.clone()],
            None => transaction.projects()?.into_iter().map(|project| project.id).collect(),
        };
        let before = self.cursor.map(|Cursor(at, place)| (at, Place::unpack(place)));
        let (mut findings, limit) = (Vec::new(), FINDINGS_PER_PAGE + 1);
        for project in projects {
            findings.extend(read::standing(transaction, &project, self.kind, before, limit)?);
            findings.sort_by_key(|finding| Reverse((finding.mark.at, finding.mark.place)));
            findings.truncate(limit);
        }
        let has_more = findings.len() == limit;
        findings.truncate(FINDINGS_PER_PAGE);
        let last = findings.last().filter(|_| has_more);
        let next = last.map(|finding| Cursor(finding.mark.at, finding.mark.place.packed()));
        Ok(FindingPage { findings, next })
    }
}

/// A chain's latest conclusions, decisions and dead ends, in that order.
#[derive(Serialize, Deserialize)]
pub struct Outline(pub ChainId);

#[derive(Serialize, Deserialize)]
pub struct Landmarks {
    /// Positions and labels, oldest first.
    pub items: Vec<(Position, String)>,
    pub has_more: bool,
}

impl Operation for Outline {
    type Reply = [Landmarks; 3];

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Self::Reply> {
        let transaction = &mut *store.begin(Access::Read)?;
        let chain = chain_in(transaction, scope, self.0)?;
        let mut latest = |kind| -> Result<Landmarks> {
            let everywhere = MarkBy::Subject(chain.key, Position::FIRST..=chain.head.last);
            let marks = transaction.marks(kind, everywhere, OUTLINE_ITEMS + 1)?;
            let (has_more, mut items) = (marks.len() > OUTLINE_ITEMS, Vec::new());
            for mark in marks.into_iter().take(OUTLINE_ITEMS).rev() {
                let label = match kind {
                    MarkKind::Artifact => (transaction.entry(mark.place)?)
                        .and_then(|entry| Some(entry.conclusion()?.title.clone())),
                    _ => (!read::is_revised(transaction, mark.place)?).then_some(mark.label),
                };
                items.extend(label.map(|label| (mark.subject, label)));
            }
            Ok(Landmarks { items, has_more })
        };
        Ok([latest(MarkKind::Artifact)?, latest(MarkKind::Decision)?, latest(MarkKind::DeadEnd)?])
    }
}
