//! Of a decision and a dead end with one label, the later stands, as when a step records it.
//!
//! Nothing here depends on a store's own order, so two stores that hold the same findings write
//! the same retractions, and a later swap takes them for one.

use std::collections::HashMap;

use crate::model::{
    Body, ChainId, ChainKey, Entry, FindingKind, Position, ProjectId, Retraction, StepRef,
};
use crate::rules::{check_room, retraction_of};
use crate::store::{ChainBy, FindingRow, FindingsBy, StoreResult, Transaction};

/// A finding, and the next one after it that says the opposite.
pub struct Contradiction {
    pub earlier: FindingRow,
    pub later: FindingRow,
    pub later_chain: ChainId,
}

pub fn contradictions(
    transaction: &mut dyn Transaction,
    project: &ProjectId,
    label_key: i64,
) -> StoreResult<Vec<Contradiction>> {
    let by = |kind| FindingsBy::Label(project, kind, label_key);
    let mut rows = transaction.findings(by(FindingKind::DeadEnd), usize::MAX)?;
    let dead_ends = rows.len();
    if dead_ends > 0 {
        rows.extend(transaction.findings(by(FindingKind::Decision), usize::MAX)?);
    }
    if rows.len() == dead_ends {
        return Ok(Vec::new());
    }
    let mut ids: HashMap<ChainKey, Option<ChainId>> =
        rows.iter().map(|row| (row.place.chain, None)).collect();
    for (&key, id) in &mut ids {
        *id = transaction.peek(key)?.map(|chain| chain.id);
    }
    let rows = rows.into_iter().filter_map(|row| Some((ids[&row.place.chain]?, row)));
    Ok(Contradiction::among(rows.collect()))
}

impl Contradiction {
    /// Takes the standing findings of one label, each with its chain. Gives the oldest first, so
    /// that settling some leaves the others as they are.
    pub fn among(mut rows: Vec<(ChainId, FindingRow)>) -> Vec<Self> {
        rows.sort_by_key(|(chain, row)| (row.at, *chain, row.number, row.finding.id));
        let (mut standing, mut found) = (HashMap::<_, Vec<FindingRow>>::new(), Vec::new());
        for (later_chain, later) in rows {
            let opposites = standing.entry(later.finding.kind.opposite()).or_default();
            for earlier in opposites.extract_if(.., |it| it.place != later.place) {
                found.push(Self { earlier, later: later.clone(), later_chain });
            }
            standing.entry(later.finding.kind).or_default().push(later);
        }
        found
    }

    /// What withdraws the earlier finding, at a position of its chain.
    pub fn retraction(&self, position: Position) -> Entry {
        let Self { earlier, later, later_chain } = self;
        let by = Some(StepRef { chain: *later_chain, number: later.number });
        let body = Body::Retraction(Retraction { by, ..retraction_of(earlier) });
        Entry { position, at: later.at, author: later.author.clone(), body }
    }

    /// Does nothing if another writer has settled it meanwhile.
    pub(super) fn settle(&self, transaction: &mut dyn Transaction) -> StoreResult<()> {
        let chain = transaction.chain(ChainBy::Key(self.earlier.place.chain))?;
        let Some(mut chain) = chain else { return Ok(()) };
        let entry = self.retraction(chain.head.last.next());
        if check_room(&chain, &entry.body).is_ok()
            && still_stands(transaction, &self.earlier)?
            && still_stands(transaction, &self.later)?
        {
            chain.head.apply(&entry);
            transaction.append(&chain, &[entry])?;
            transaction.backdate(chain.key, chain.recency)?;
        }
        Ok(())
    }
}

fn still_stands(transaction: &mut dyn Transaction, row: &FindingRow) -> StoreResult<bool> {
    let by = FindingsBy::Steps(row.place.chain, row.place.position..=row.place.position);
    Ok(transaction
        .findings(by, usize::MAX)?
        .iter()
        .any(|it| it.serial == row.serial && it.stands()))
}
