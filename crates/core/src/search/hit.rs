//! What a search says of one entry: what it is, and whether it still stands.

use serde::{Deserialize, Serialize};

use super::query::Query;
use super::snippet::{best_stretch, snippet};
use crate::model::{
    Body, Chain, Entry, Finding, FindingKind, MarkKind, Place, Position, StepNumber, Timestamp,
};
use crate::store::{ChainBy, FindingRow, FindingsBy, MarkBy, StoreResult, Transaction};

/// How far before a conclusion its step is looked for.
const LOOK_BACK: usize = 8;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hit {
    pub chain: Chain,
    pub position: Position,
    /// The step's number; for a conclusion or a tool's outcome, that of the step that it follows.
    pub step: Option<StepNumber>,
    pub kind: HitKind,
    pub status: HitStatus,
    pub at: Timestamp,
    /// Of the step's findings, the one closest to the query. The kind and the status are its own.
    pub finding: Option<Finding>,
    pub snippet: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HitKind {
    Step,
    Decision,
    DeadEnd,
    Conclusion,
    ToolResult,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HitStatus {
    Standing,
    Revised,
    Withdrawn,
}

impl Hit {
    /// `Step 3, decision f_0123456789, revised, 2027-01-02`.
    pub fn caption(&self) -> String {
        let step = self.step.map_or(0, |number| number.0);
        let entry = match self.kind {
            HitKind::Conclusion => "Conclusion".into(),
            HitKind::ToolResult => format!("Tool result of step {step}"),
            HitKind::Step | HitKind::Decision | HitKind::DeadEnd => format!("Step {step}"),
        };
        let status = match self.status {
            HitStatus::Standing => None,
            HitStatus::Revised => Some("revised".to_owned()),
            HitStatus::Withdrawn => Some("withdrawn".to_owned()),
        };
        let finding = self.finding.as_ref().map(|it| format!("{} {}", it.kind, it.id));
        [Some(entry), finding, status, self.at.date()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub fn place(&self) -> Place {
        self.chain.place(self.position)
    }

    /// The hit and the step that replaced it, if any. `None` for an entry with nothing to show.
    pub(super) fn read(
        transaction: &mut dyn Transaction,
        chain: Chain,
        entry: &Entry,
        query: &Query,
    ) -> StoreResult<Option<(Self, Option<Place>)>> {
        let (position, place) = (entry.position, chain.place(entry.position));
        let row = closest_finding(transaction, place, entry, query)?;
        let kind = match (&entry.body, row.as_ref().map(|row| row.finding.kind)) {
            (_, Some(FindingKind::Decision)) => HitKind::Decision,
            (_, Some(FindingKind::DeadEnd)) => HitKind::DeadEnd,
            (Body::Step(_), _) => HitKind::Step,
            (Body::Conclusion(_), _) => HitKind::Conclusion,
            (Body::Outcome(_), _) => HitKind::ToolResult,
            (Body::Upload(_) | Body::Retraction(_), _) => return Ok(None),
        };
        let (status, replacement) = match &row {
            Some(FindingRow { withdrawn_by: Some(by), .. }) => {
                withdrawal(transaction, chain.place(*by))?
            }
            None if kind == HitKind::Step && position < chain.head.last => {
                let own = MarkBy::Subject(chain.key, position..=position);
                let revision = transaction.marks(MarkKind::Revision, own, 1)?.pop();
                revision
                    .map_or((HitStatus::Standing, None), |it| (HitStatus::Revised, Some(it.place)))
            }
            _ => (HitStatus::Standing, None),
        };
        let (step, snippet) = (step_number(transaction, place, entry)?, snippet(entry, query));
        let finding = row.map(|row| row.finding);
        let hit = Self { chain, position, step, kind, status, at: entry.at, finding, snippet };
        Ok(Some((hit, replacement)))
    }
}

/// Among equals a withdrawn one, so that the step's text is not taken to stand.
fn closest_finding(
    transaction: &mut dyn Transaction,
    place: Place,
    entry: &Entry,
    query: &Query,
) -> StoreResult<Option<FindingRow>> {
    if entry.step().is_none_or(|step| step.findings.is_empty()) {
        return Ok(None);
    }
    let own = FindingsBy::Steps(place.chain, place.position..=place.position);
    let rows = transaction.findings(own, usize::MAX)?.into_iter();
    Ok(rows.max_by_key(|row| (best_stretch(&row.finding.label, query).0, !row.stands())))
}

/// What the entry that withdrew a finding makes of it, and the step behind that entry.
fn withdrawal(
    transaction: &mut dyn Transaction,
    place: Place,
) -> StoreResult<(HitStatus, Option<Place>)> {
    let Some(Body::Retraction(retraction)) = transaction.entry(place)?.map(|it| it.body) else {
        return Ok((HitStatus::Revised, Some(place)));
    };
    let mut step = None;
    if let Some(by) = retraction.by
        && let Some(chain) = transaction.chain(ChainBy::Id(by.chain))?
    {
        step = transaction.numbered(chain.key, by.number, 1)?.pop().map(|it| chain.place(it));
    }
    Ok((HitStatus::Withdrawn, step))
}

fn step_number(
    transaction: &mut dyn Transaction,
    place: Place,
    entry: &Entry,
) -> StoreResult<Option<StepNumber>> {
    let conclusion = match &entry.body {
        Body::Step(step) => return Ok(Some(step.number)),
        Body::Outcome(outcome) => return Ok(Some(outcome.number)),
        Body::Conclusion(conclusion) if conclusion.step_count > 0 => conclusion,
        _ => return Ok(None),
    };
    for position in (1..place.position.0).rev().take(LOOK_BACK).map(Position) {
        if let Some(Body::Step(step)) =
            transaction.entry(Place { position, ..place })?.map(|it| it.body)
        {
            return Ok(Some(step.number));
        }
    }
    // Numbers nearly always count the steps.
    Ok(Some(StepNumber(conclusion.step_count)))
}
