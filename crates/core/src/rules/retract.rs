//! Withdraws findings and restores them.

use super::pointer::CANDIDATES;
use super::{Writer, check_room};
use crate::answer::{Answer, Notice, NoticeKind};
use crate::call::{FindingRef, RetractCall};
use crate::model::{
    Body, Chain, Finding, FindingId, Position, ProjectId, Retraction, Step, StepNumber, StepRef,
};
use crate::store::{ChainBy, FindingRow, FindingsBy, StoreResult, Transaction};
use crate::{Error, Result, limits, read, secrets, text};

/// A notice names this many findings that share a label, and counts the rest.
const NAMED: usize = 5;
const LABEL_CHARS: usize = 160;

impl Writer<'_> {
    pub(super) fn retract(&mut self, call: &RetractCall) -> Result<Answer> {
        let mut reason = call.reason.clone().filter(|reason| !reason.trim().is_empty());
        if reason.as_ref().is_some_and(|reason| reason.len() > limits::TEXT_BYTES) {
            return Err(Error::Invalid("The reason is over the limit of 1 MiB.".into()));
        }
        reason.iter_mut().for_each(|reason| _ = secrets::mask(reason));
        let row = match &call.finding {
            FindingRef::Id(id) => self.finding(*id, None)?.ok_or_else(|| {
                Error::Invalid(format!("No finding {id} was found. `seqthink brief` lists them."))
            })?,
            FindingRef::Step(chain, number) => self.only_finding(chain, *number, call.undo)?,
        };
        if row.stands() == call.undo {
            let state = if call.undo { "still stands" } else { "is already withdrawn" };
            return Err(Error::Invalid(format!("The {} {state}.", name(&row))));
        }
        let mut chain = self.existing(row.place.chain)?;
        let retraction = Retraction { undo: call.undo, reason, ..retraction_of(&row) };
        self.append(&mut chain, Body::Retraction(retraction.clone()))?;
        let mut notices = Vec::new();
        if call.undo {
            let opposites = opposites(self.transaction, &chain.project, &row)?;
            self.withdraw(&mut chain, &opposites, None, &mut notices)?;
        }
        Ok(Answer::Retracted(retraction, notices))
    }

    /// Looks in one project, or else in all that the caller reaches.
    pub(super) fn finding(
        &mut self,
        id: FindingId,
        project: Option<&ProjectId>,
    ) -> Result<Option<FindingRow>> {
        let scope = &self.context.scope;
        let (own, mut elsewhere) = (project.unwrap_or(&scope.project.id), None);
        for row in self.transaction.findings(FindingsBy::Id(id), CANDIDATES)? {
            match self.transaction.peek(row.place.chain)? {
                Some(chain) if chain.project == *own => return Ok(Some(row)),
                Some(chain) if project.is_none() && scope.reaches(&chain) => elsewhere = Some(row),
                _ => {}
            }
        }
        Ok(elsewhere)
    }

    /// The one finding of the steps with a number that is there to withdraw, or to restore.
    fn only_finding(&mut self, id: &str, number: StepNumber, undo: bool) -> Result<FindingRow> {
        let chain = read::find(self.transaction, &self.context.scope, id)?.chain().clone();
        let positions = self.transaction.numbered(chain.key, number, CANDIDATES)?;
        let mut rows = Vec::new();
        for &position in &positions {
            rows.extend(self.findings_at(&chain, position)?);
        }
        rows.sort_by_key(|row| row.serial);
        let problem = match &rows[..] {
            [only] => return Ok(only.clone()),
            [] if positions.is_empty() => "does not exist.".to_owned(),
            [] => "has no decision or dead end.".to_owned(),
            _ => {
                let line = |row: &FindingRow| {
                    format!("\n  {}{}", name(row), if row.stands() { "" } else { ", withdrawn" })
                };
                let flag = if undo { " --undo" } else { "" };
                let lines: String = rows.iter().map(line).collect();
                format!("has several findings. Choose one with `seqthink retract{flag} ID`:{lines}")
            }
        };
        Err(Error::Invalid(format!("Step {number} of chain {:?} {problem}", chain.handle())))
    }

    pub(super) fn findings_at(&mut self, chain: &Chain, step: Position) -> Result<Vec<FindingRow>> {
        Ok(self.transaction.findings(FindingsBy::Steps(chain.key, step..=step), usize::MAX)?)
    }

    /// Runs once a step is appended. Reports what its revision withdrew, and withdraws what it
    /// names or contradicts.
    pub(super) fn withdraw_for(
        &mut self,
        chain: &mut Chain,
        position: Position,
        step: &Step,
        named: &[String],
        notices: &mut Vec<Notice>,
    ) -> Result<()> {
        if let Some(revised) = step.revises.and_then(|pointer| pointer.position) {
            let mut rows = self.findings_at(chain, revised)?;
            rows.retain(|row| row.withdrawn_by == Some(position));
            notices.extend(rows.chunks(1).rev().filter_map(notice));
        }
        let by = Some(StepRef { chain: chain.id, number: step.number });
        for sent in named {
            let id = sent.parse().ok();
            match id.map(|id| self.finding(id, Some(&chain.project))).transpose()?.flatten() {
                Some(row) if row.stands() => self.withdraw(chain, &[row], by, notices)?,
                Some(_) => {}
                None => notices.push(NoticeKind::UnknownFinding.says(format!(
                    "This project has no finding {}, so it was not withdrawn. Your step is saved. \
                     sequential_resume with no id lists the findings' ids.",
                    text::quoted(sent, 60)
                ))),
            }
        }
        if !step.findings.is_empty() {
            for row in self.findings_at(chain, position)? {
                let opposites = opposites(self.transaction, &chain.project, &row)?;
                self.withdraw(chain, &opposites, by, notices)?;
            }
        }
        Ok(())
    }

    /// `rows` share a label. `current` is kept up to date if one of them is in it.
    fn withdraw(
        &mut self,
        current: &mut Chain,
        rows: &[FindingRow],
        by: Option<StepRef>,
        notices: &mut Vec<Notice>,
    ) -> Result<()> {
        let mut withdrawn = Vec::new();
        for row in rows {
            let body = Body::Retraction(Retraction { by, ..retraction_of(row) });
            let mut other = None;
            if row.place.chain != current.key {
                other = self.transaction.chain(ChainBy::Key(row.place.chain))?;
            }
            let chain = other.as_mut().unwrap_or(current);
            // The call has written by now, so a chain that is full or gone must not fail it.
            if chain.key == row.place.chain && check_room(chain, &body).is_ok() {
                self.append(chain, body)?;
                withdrawn.push(row.clone());
            }
        }
        notices.extend(notice(&withdrawn));
        Ok(())
    }
}

/// The standing findings of other steps that have the same label and the other kind.
fn opposites(
    transaction: &mut dyn Transaction,
    project: &ProjectId,
    row: &FindingRow,
) -> StoreResult<Vec<FindingRow>> {
    let by = FindingsBy::Label(project, row.finding.kind.opposite(), row.label_key);
    let mut rows = transaction.findings(by, usize::MAX)?;
    rows.retain(|other| other.place != row.place);
    Ok(rows)
}

pub fn retraction_of(row: &FindingRow) -> Retraction {
    let (step, finding) = (row.place.position, row.finding.clone());
    Retraction {
        step,
        finding,
        undo: false,
        reason: None,
        by: None,
        unseen_withdrawals: Vec::new(),
    }
}

fn name(FindingRow { finding: Finding { id, kind, label }, .. }: &FindingRow) -> String {
    format!("{kind} {} ({id})", text::quoted(label, LABEL_CHARS))
}

fn notice(rows: &[FindingRow]) -> Option<Notice> {
    let (first, others) = rows.split_first()?;
    let ids: Vec<_> = others.iter().take(NAMED).map(|it| it.finding.id.to_string()).collect();
    let others = match others.len() {
        0 => String::new(),
        count => format!(", with {count} more of that label ({})", ids.join(", ")),
    };
    Some(NoticeKind::Withdrawn.says(format!(
        "The {} is withdrawn{others}. If that was not meant, record it again.",
        name(first)
    )))
}
