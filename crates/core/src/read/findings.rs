//! What still stands, what was revised, and what a chain builds on.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Artifact, find_artifact};
use crate::context::Scope;
use crate::model::{Chain, Entry, FindingKind, Mark, MarkKind, Place, ProjectId};
use crate::store::{FindingRow, FindingsBy, MarkBy, StoreResult, Transaction};

const ANCESTORS: usize = 12;
/// Findings are read in pages of this many, and a list gives up after that many pages of repeats.
const PAGE: usize = 256;
const PAGES: usize = 40;

/// A finding, with the step and the chain that hold it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FindingInChain {
    pub row: FindingRow,
    pub entry: Entry,
    pub chain: Chain,
}

pub fn is_revised(transaction: &mut dyn Transaction, place: Place) -> StoreResult<bool> {
    Ok(mark_about(transaction, MarkKind::Revision, place)?.is_some())
}

/// The id of a conclusion's remote copy.
pub fn remote_id(
    transaction: &mut dyn Transaction,
    conclusion: Place,
) -> StoreResult<Option<String>> {
    Ok(mark_about(transaction, MarkKind::Upload, conclusion)?.map(|mark| mark.label))
}

fn mark_about(
    transaction: &mut dyn Transaction,
    kind: MarkKind,
    place: Place,
) -> StoreResult<Option<Mark>> {
    let by = MarkBy::Subject(place.chain, place.position..=place.position);
    Ok(transaction.marks(kind, by, 1)?.pop())
}

/// A project's standing findings of one kind, latest first. Equal labels count as one.
pub fn standing(
    transaction: &mut dyn Transaction,
    project: &ProjectId,
    kind: FindingKind,
    limit: usize,
) -> StoreResult<Vec<FindingRow>> {
    let (mut rows, mut seen, mut before) = (Vec::new(), HashSet::new(), None);
    for wanted in std::iter::once(limit).chain([PAGE; PAGES]) {
        let by = FindingsBy::Project { project, kind, stand: true, before };
        let page = transaction.findings(by, wanted)?;
        before = page.last().filter(|_| page.len() == wanted).map(|last| last.serial);
        rows.extend(page.into_iter().filter(|row| seen.insert(row.label_key)));
        if before.is_none() || rows.len() >= limit {
            break;
        }
    }
    rows.truncate(limit);
    Ok(rows)
}

/// Reads the step and the chain of each finding.
pub fn in_chains(
    transaction: &mut dyn Transaction,
    rows: Vec<FindingRow>,
) -> StoreResult<Vec<FindingInChain>> {
    // Each read may be a round trip to a database.
    let places: Vec<_> = rows.iter().map(|row| row.place).collect();
    let entries: HashMap<_, _> = transaction.entries_at(&places)?.into_iter().collect();
    let mut found = Vec::<FindingInChain>::new();
    for row in rows {
        let chain = match found.iter().rfind(|it| it.chain.key == row.place.chain) {
            Some(known) => Some(known.chain.clone()),
            None => transaction.peek(row.place.chain)?,
        };
        if let (Some(entry), Some(chain)) = (entries.get(&row.place).cloned(), chain) {
            found.push(FindingInChain { row, entry, chain });
        }
    }
    Ok(found)
}

/// The artifacts that a chain builds on, nearest first, as far back as a reply has room for.
pub fn ancestors(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    chain: &Chain,
) -> StoreResult<Vec<Artifact>> {
    let (mut found, mut next) = (Vec::new(), chain.continues);
    while found.len() < ANCESTORS
        && let Some(id) = next
        && let Some(artifact) = find_artifact(transaction, scope, &id.to_string())?
    {
        next = artifact.chain.continues;
        found.push(artifact);
    }
    Ok(found)
}
