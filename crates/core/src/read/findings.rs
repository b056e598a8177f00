//! What marks answer: what still stands, what was revised, and what a chain builds on.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::find_artifact;
use crate::answer::Artifact;
use crate::context::Scope;
use crate::model::{Chain, Entry, Mark, MarkKind, Place, ProjectId, Timestamp};
use crate::store::{MarkBy, StoreResult, Transaction};

const ANCESTORS: usize = 12;
const READS_PAST_REPEATS: usize = 4;

/// A decision, dead end or conclusion, with the entry and the chain that hold it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
    pub mark: Mark,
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

/// A project's findings of one kind that no step has revised, latest first, below a cursor.
pub fn standing(
    transaction: &mut dyn Transaction,
    project: &ProjectId,
    kind: MarkKind,
    mut before: Option<(Timestamp, Place)>,
    limit: usize,
) -> StoreResult<Vec<Finding>> {
    let mut findings = Vec::<Finding>::new();
    while findings.len() < limit {
        let by = MarkBy::Project { project, before };
        let marks = transaction.marks(kind, by, limit - findings.len())?;
        let Some(last) = marks.last() else { break };
        before = Some((last.at, last.place));
        // Each read may be a round trip to a database.
        let places: Vec<_> = marks.iter().map(|mark| mark.place).collect();
        let mut entries: HashMap<_, _> = transaction.entries_at(&places)?.into_iter().collect();
        for mark in marks {
            let known = findings.iter().rfind(|it| it.chain.key == mark.place.chain);
            let chain = match known {
                Some(finding) => Some(finding.chain.clone()),
                None => transaction.peek(mark.place.chain)?,
            };
            if let (Some(entry), Some(chain)) = (entries.remove(&mark.place), chain)
                && !is_revised(transaction, mark.place)?
            {
                findings.push(Finding { mark, entry, chain });
            }
        }
    }
    Ok(findings)
}

/// The latest `limit` of [`standing`], with a decision or dead end that agents repeat taken once.
pub fn distinct(
    transaction: &mut dyn Transaction,
    project: &ProjectId,
    kind: MarkKind,
    limit: usize,
) -> StoreResult<Vec<Finding>> {
    let (mut findings, mut seen, mut before) = (Vec::new(), HashSet::new(), None);
    for _ in 0..READS_PAST_REPEATS {
        let page = standing(transaction, project, kind, before, limit)?;
        before = page.get(limit.wrapping_sub(1)).map(|last| (last.mark.at, last.mark.place));
        findings.extend(page.into_iter().filter(|it| seen.insert(it.mark.label.to_lowercase())));
        if before.is_none() || findings.len() >= limit {
            break;
        }
    }
    findings.truncate(limit);
    Ok(findings)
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
