//! Walks a chain or a store a page at a time, so that memory stays flat.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Target;
use crate::model::{
    Chain, ChainKey, Entry, Finding, FindingId, MarkKind, Position, ProjectId, StepNumber,
};
use crate::store::{
    ChainOrder, ChainQuery, FindingsBy, MarkBy, StoreError, StoreResult, Transaction,
};

const ENTRIES_PER_PAGE: u32 = 256;
const CHAINS_PER_PAGE: usize = 128;

/// An entry, with what later entries say about it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Note {
    pub entry: Entry,
    /// The latest step that revises this one.
    pub revised_by: Option<(Position, StepNumber)>,
    /// A tool was started, and no outcome was saved.
    pub is_outcome_unknown: bool,
    /// The step's findings that no longer stand.
    pub withdrawn: Vec<FindingId>,
}

impl Note {
    /// The step's findings, each with whether it is withdrawn.
    pub fn findings(&self) -> impl Iterator<Item = (&Finding, bool)> {
        let findings = self.entry.step().into_iter().flat_map(|step| &step.findings);
        findings.map(|finding| (finding, self.withdrawn.contains(&finding.id)))
    }
}

#[derive(Debug, Clone)]
pub struct Walk {
    chain: ChainKey,
    next: Position,
    /// No entry past this is read, which keeps an artifact unchanged. What was revised or withdrawn
    /// later is still marked so.
    end: Position,
}

impl Walk {
    pub fn new(target: &Target, from: Position) -> Self {
        Self { chain: target.chain().key, next: from, end: target.end() }
    }

    /// The next notes, up to `most`; none once the end is reached.
    pub fn read(&mut self, transaction: &mut dyn Transaction, most: u32) -> StoreResult<Vec<Note>> {
        let last = self.end.min(Position(self.next.0.saturating_add(most).saturating_sub(1)));
        let entries = transaction.entries(self.chain, self.next..=last)?;
        let Some(last) = entries.last().map(|entry| entry.position) else { return Ok(Vec::new()) };
        let subjects = MarkBy::Subject(self.chain, self.next..=last);
        let mut withdrawn = Vec::new();
        if entries.iter().filter_map(Entry::step).any(|step| !step.findings.is_empty()) {
            let by = FindingsBy::Steps(self.chain, self.next..=last);
            withdrawn = transaction.findings(by, usize::MAX)?;
            withdrawn.retain(|row| !row.stands());
        }
        self.next = last.next();
        let mut latest = |kind, end| {
            let marks = transaction.marks(kind, subjects.clone(), usize::MAX)?.into_iter().rev();
            let marks = marks.filter(|mark| mark.place.position <= end);
            StoreResult::Ok(marks.map(|mark| (mark.subject, mark)).collect::<HashMap<_, _>>())
        };
        let revisions = latest(MarkKind::Revision, Position(u32::MAX))?;
        let has_calls = entries.iter().any(is_dispatched);
        let outcomes =
            if has_calls { latest(MarkKind::Outcome, self.end)? } else { HashMap::new() };
        let notes = entries.into_iter().map(|entry| Note {
            revised_by: (revisions.get(&entry.position))
                .and_then(|mark| Some((mark.place.position, mark.number?))),
            is_outcome_unknown: is_dispatched(&entry) && !outcomes.contains_key(&entry.position),
            withdrawn: (withdrawn.iter().filter(|row| row.place.position == entry.position))
                .map(|row| row.finding.id)
                .collect(),
            entry,
        });
        Ok(notes.collect())
    }

    pub fn each<E: From<StoreError>>(
        mut self,
        transaction: &mut dyn Transaction,
        mut visit: impl FnMut(Note) -> Result<(), E>,
    ) -> Result<(), E> {
        loop {
            let notes = self.read(transaction, ENTRIES_PER_PAGE)?;
            if notes.is_empty() {
                return Ok(());
            }
            notes.into_iter().try_for_each(&mut visit)?;
        }
    }
}

fn is_dispatched(entry: &Entry) -> bool {
    entry.step().and_then(|step| step.tool_call.as_ref()).is_some_and(|call| call.dispatched)
}

/// Visits chains in an order, from its cursor on, for as long as `visit` returns true.
pub fn each_chain<E: From<StoreError>>(
    transaction: &mut dyn Transaction,
    project: Option<&ProjectId>,
    mut order: ChainOrder,
    mut visit: impl FnMut(&mut dyn Transaction, Chain) -> Result<bool, E>,
) -> Result<(), E> {
    loop {
        let chains = transaction.chains(&ChainQuery { project, order, limit: CHAINS_PER_PAGE })?;
        let is_last_page = chains.len() < CHAINS_PER_PAGE;
        for chain in chains {
            match &mut order {
                ChainOrder::Recent { before } => *before = Some((chain.recency, chain.key)),
                ChainOrder::Created { after } => *after = Some(chain.key),
                ChainOrder::Id { from, .. } => from.0 = chain.id.0.saturating_add(1),
            }
            if !visit(transaction, chain)? {
                return Ok(());
            }
        }
        if is_last_page {
            return Ok(());
        }
    }
}
