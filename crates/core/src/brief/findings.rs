//! The sections of standing decisions and dead ends.

use std::collections::HashSet;

use super::layout::{Item, Section, Style};
use super::passage::Passage;
use super::sample::Sample;
use crate::model::{FindingKind, Position, ProjectId};
use crate::read::{FindingInChain, Target, in_chains, is_revised, standing};
use crate::store::{FindingsBy, StoreResult, Transaction};

const KINDS: [(FindingKind, &str); 2] =
    [(FindingKind::Decision, "Decisions"), (FindingKind::DeadEnd, "Dead ends")];
/// How many findings are counted, and how many of each kind could get room.
const COUNTED: usize = 1_000;
const LISTED: usize = 30;
pub const LABEL_WIDTH: usize = 160;

/// A chain's findings, by label alone. Their steps, which hold the reasons, join the sample.
pub fn of_chain(
    transaction: &mut dyn Transaction,
    target: &Target,
    sample: &mut Sample,
    style: Style,
) -> StoreResult<Vec<Section>> {
    let all = FindingsBy::Steps(target.chain().key, Position::FIRST..=target.end());
    let rows = transaction.findings(all, COUNTED)?;
    let mut sections = Vec::new();
    for (kind, heading) in KINDS {
        let (mut items, mut seen) = (Vec::new(), HashSet::new());
        let of_kind = rows.iter().filter(|row| row.finding.kind == kind && row.stands());
        for row in of_kind.filter(|row| seen.insert(row.label_key)) {
            if items.len() < LISTED {
                sample.add(transaction, target, row.place.position)?;
            }
            let label = style.label(&row.finding.label, LABEL_WIDTH);
            items.push(Item::bare(format!("{label} ({}; step {})", row.finding.id, row.number)));
        }
        sections.push(Section::new(heading, items).with_unread(0, rows.len() == COUNTED));
    }
    Ok(sections)
}

/// A project's findings, latest first, each quoted and attributed.
pub fn of_project(
    transaction: &mut dyn Transaction,
    project: &ProjectId,
    with_reasons: bool,
) -> StoreResult<Vec<Section>> {
    let mut kinds = Vec::new();
    for (kind, heading) in KINDS {
        kinds.push((heading, standing(transaction, project, kind, COUNTED)?));
    }
    let ids: HashSet<_> = kinds.iter().flat_map(|(_, rows)| rows).map(|it| it.finding.id).collect();
    let (mut sections, mut told, style) = (Vec::new(), HashSet::new(), Style::Quoted);
    for (heading, mut rows) in kinds {
        let count = rows.len();
        rows.truncate(LISTED);
        let mut items = Vec::new();
        for FindingInChain { row, entry, chain } in in_chains(transaction, rows)? {
            let lead = format!(
                "{} ({}; chain {}; {})",
                style.label(&row.finding.label, LABEL_WIDTH),
                row.finding.id,
                style.name(&chain),
                style.by(&row.author, row.at),
            );
            // A step that has lost any of its standing might argue for what was withdrawn.
            let reason = match entry.step() {
                Some(step)
                    if with_reasons
                        && step.findings.iter().all(|finding| ids.contains(&finding.id))
                        && told.insert(row.place)
                        && !is_revised(transaction, row.place)? =>
                {
                    Passage::of(&step.text)
                }
                _ => Passage::default(),
            };
            items.push(Item::new(lead, reason));
        }
        let unread = count - items.len();
        sections.push(Section::new(heading, items).with_unread(unread, count == COUNTED));
    }
    Ok(sections)
}
