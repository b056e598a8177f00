//! Warns a caller whose step proposes what the project has ruled out.

use std::collections::HashMap;

use super::Writer;
use crate::Result;
use crate::answer::{Notice, NoticeKind};
use crate::dead_end::DeadEnds;
use crate::model::{Chain, Entry, FindingKind, Place, Position, ProjectId, Step};
use crate::store::{FindingRow, FindingsBy, StoreResult, Transaction};
use crate::{brief, read, text};

const NOTICES_PER_STEP: usize = 3;
const REASON_CHARS: usize = 400;

/// Each project's dead ends, read once and then kept up to date by serial number.
#[derive(Default)]
pub struct DeadEndWatch {
    projects: HashMap<ProjectId, (u64, DeadEnds)>,
}

impl DeadEndWatch {
    fn current(
        &mut self,
        transaction: &mut dyn Transaction,
        project: &ProjectId,
    ) -> StoreResult<Option<&mut DeadEnds>> {
        let seen = self.projects.get(project).map_or(0, |&(serial, _)| serial);
        let newer = transaction.findings(FindingsBy::DeadEndsAfter(project, seen), usize::MAX)?;
        if !newer.is_empty() {
            let (seen, known) = self.projects.entry(project.clone()).or_default();
            for row in newer {
                known.add(row.place, row.finding.label);
                *seen = row.serial;
            }
        }
        Ok(self.projects.get_mut(project).map(|(_, known)| known))
    }
}

impl Writer<'_> {
    /// Runs once the step is appended, so that a step which revises a dead end has lifted it.
    pub(super) fn warn_of_dead_ends(
        &mut self,
        chain: &Chain,
        position: Position,
        step: &Step,
        notices: &mut Vec<Notice>,
    ) -> Result<()> {
        let Some(known) = self.dead_ends.current(self.transaction, &chain.project)? else {
            return Ok(());
        };
        let labels =
            |kind| step.findings.iter().filter(move |it| it.kind == kind).map(|it| &it.label);
        let proposals =
            [&step.text].into_iter().chain(labels(FindingKind::Decision)).chain(&step.next_step);
        let mut proposed: Vec<Place> = proposals.flat_map(|text| known.proposed_in(text)).collect();
        for rejected in labels(FindingKind::DeadEnd) {
            let agreed = known.proposed_in(rejected);
            proposed.retain(|place| !agreed.contains(place) && *place != chain.place(position));
        }
        if self.context.scope.is_commons {
            proposed.retain(|place| place.chain == chain.key);
        }
        let mut told = 0;
        for place in proposed {
            if told < NOTICES_PER_STEP
                && self.caller.warned.insert((chain.key, place))
                && let steps = FindingsBy::Steps(place.chain, place.position..=place.position)
                && let Some(row) = (self.transaction.findings(steps, usize::MAX)?.iter())
                    .find(|row| row.stands() && row.finding.kind == FindingKind::DeadEnd)
                && let Some(entry) = self.transaction.entry(place)?
                && let Some(origin) = self.transaction.peek(place.chain)?
            {
                notices.extend(notice(&origin, &entry, row));
                told += 1;
            }
        }
        Ok(())
    }
}

fn notice(chain: &Chain, entry: &Entry, row: &FindingRow) -> Option<Notice> {
    let step = entry.step()?;
    let (id, number) = (row.finding.id, step.number);
    Some(NoticeKind::DeadEnd.says(format!(
        "{:?} was ruled out in chain {}, step {number}, by {}. The recorded reason: {:?} If that no \
         longer holds, send {id} in withdraws.",
        text::line(&row.finding.label, 200),
        chain.handle(),
        read::byline(&entry.author, entry.at),
        brief::excerpt(&step.text, REASON_CHARS),
    )))
}
