//! Operations that read decisions, dead ends and conclusions.

use std::cmp::Reverse;

use seqthink_core::Result;
use seqthink_core::context::Context;
use seqthink_core::model::{ChainId, Entry, FindingKind, MarkKind, Place, Position};
use seqthink_core::read::{self, FindingInChain};
use seqthink_core::store::{Access, FindingRow, FindingsBy, MarkBy, Store};
use serde::{Deserialize, Serialize};

use super::operation::{Operation, Projects, chain_in};

const FINDINGS_PER_PAGE: usize = 30;
const OUTLINE_ITEMS: usize = 8;
/// How many of a chain's latest findings an outline chooses from.
const OUTLINE_FINDINGS: usize = 256;
/// Where too few of those stand, it looks on through this many of the project's that do.
const OUTLINE_OLDER_FINDINGS: usize = 2048;

/// One page of the findings of a kind that still stand, or of the withdrawn ones, latest first.
#[derive(Serialize, Deserialize)]
pub struct ListFindings {
    pub projects: Projects,
    pub kind: FindingKind,
    pub cursor: Option<u64>,
    #[serde(default)]
    pub withdrawn: bool,
}

#[derive(Serialize, Deserialize)]
pub struct FindingPage {
    pub findings: Vec<FindingInChain>,
    /// The revisions and retractions that withdrew them.
    pub withdrawals: Vec<(Place, Entry)>,
    pub next: Option<u64>,
}

impl FindingPage {
    /// The entry that withdrew one of its findings.
    pub fn withdrawal(&self, row: &FindingRow) -> Option<&Entry> {
        self.withdrawals.iter().find(|it| Some(it.0) == withdrawal(row)).map(|(_, entry)| entry)
    }
}

fn withdrawal(row: &FindingRow) -> Option<Place> {
    Some(Place { position: row.withdrawn_by?, ..row.place })
}

impl Operation for ListFindings {
    type Reply = FindingPage;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<FindingPage> {
        let transaction = &mut *store.begin(Access::Read)?;
        let projects = match self.projects.within(scope) {
            Some(project) => vec![project.clone()],
            None => transaction.projects()?.into_iter().map(|project| project.id).collect(),
        };
        let (mut rows, kind, before) = (Vec::new(), self.kind, self.cursor);
        for project in &projects {
            let by = FindingsBy::Project { project, kind, stand: !self.withdrawn, before };
            rows.extend(transaction.findings(by, FINDINGS_PER_PAGE + 1)?);
            rows.sort_by_key(|row| Reverse(row.serial));
            rows.truncate(FINDINGS_PER_PAGE + 1);
        }
        let has_more = rows.len() > FINDINGS_PER_PAGE;
        rows.truncate(FINDINGS_PER_PAGE);
        let next = rows.last().filter(|_| has_more).map(|row| row.serial);
        let places: Vec<_> = rows.iter().filter_map(withdrawal).collect();
        let withdrawals = transaction.entries_at(&places)?;
        Ok(FindingPage { findings: read::in_chains(transaction, rows)?, withdrawals, next })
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
        let (everywhere, mut titles) = (Position::FIRST..=chain.head.last, Vec::new());
        let by = MarkBy::Subject(chain.key, everywhere.clone());
        for mark in transaction.marks(MarkKind::Artifact, by, OUTLINE_ITEMS + 1)? {
            let entry = transaction.entry(mark.place)?;
            titles.extend(entry.and_then(|it| Some((it.position, it.conclusion()?.title.clone()))));
        }
        let rows =
            transaction.findings(FindingsBy::Steps(chain.key, everywhere), OUTLINE_FINDINGS)?;
        let mut standing = |kind| {
            let is_wanted = |row: &&FindingRow| {
                row.stands() && row.finding.kind == kind && row.place.chain == chain.key
            };
            let mut older = Vec::new();
            if let Some(oldest) = rows.get(OUTLINE_FINDINGS - 1)
                && rows.iter().filter(is_wanted).count() <= OUTLINE_ITEMS
            {
                let (project, before) = (&chain.project, Some(oldest.serial));
                let by = FindingsBy::Project { project, kind, stand: true, before };
                older = transaction.findings(by, OUTLINE_OLDER_FINDINGS)?;
            }
            let rows = rows.iter().chain(&older).filter(is_wanted);
            Result::<_>::Ok(
                rows.map(|row| (row.place.position, row.finding.label.clone())).collect(),
            )
        };
        let lists = [titles, standing(FindingKind::Decision)?, standing(FindingKind::DeadEnd)?];
        Ok(lists.map(|latest| Landmarks {
            has_more: latest.len() > OUTLINE_ITEMS,
            items: latest.into_iter().take(OUTLINE_ITEMS).rev().collect(),
        }))
    }
}
