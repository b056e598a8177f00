//! The brief of one chain, or of an artifact.

use std::collections::HashMap;

use super::layout::{Item, Layout, Section, Style};
use super::passage::Passage;
use super::sample::{Extent, Sample};
use super::{files, findings};
use crate::context::Scope;
use crate::model::{Body, Mark, MarkKind, Outcome, Position, Status, Step};
use crate::read::{Note, Target, ancestors};
use crate::store::{MarkBy, StoreResult, Transaction};
use crate::{limits, text};

const START: Extent = Extent { entries: 64, bytes: 64 << 10 };
const END: Extent = Extent { entries: 448, bytes: 192 << 10 };
const CONCLUSIONS: usize = 3;
const AUTHORS: usize = 4;
const NAME_WIDTH: usize = 64;
/// Room that the latest conclusion, the first step and the last step get before any other step.
const CONCLUSION_FLOOR: usize = 2_400;
const END_STEP_FLOOR: usize = 600;

pub fn of_chain(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    target: &Target,
) -> StoreResult<String> {
    within(transaction, scope, target, Style::Plain, limits::BRIEF_CHARS)
}

pub(super) fn within(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    target: &Target,
    style: Style,
    room: usize,
) -> StoreResult<String> {
    let chain = target.chain();
    let builds_on = ancestors(transaction, scope, chain)?.into_iter().map(|it| {
        let lead = format!("Artifact {} ({})", it.conclusion.artifact, style.by(&it.author, it.at));
        Item::new(lead, Passage::of(&it.conclusion.text))
    });
    let mut sample = Sample::of_ends(transaction, target, START, END)?;
    let all = MarkBy::Subject(chain.key, Position::FIRST..=target.end());
    for mark in transaction.marks(MarkKind::Artifact, all.clone(), CONCLUSIONS)? {
        sample.add(transaction, target, mark.subject)?;
    }
    let found = findings::of_chain(transaction, target, &mut sample, style)?;
    let file_marks = transaction.marks(MarkKind::Files, all, files::STEPS)?;
    let name_step =
        |mark: &Mark| StoreResult::Ok(format!("step {}", mark.number.map_or(0, |it| it.0)));
    let [conclusions, steps] = entries(target, &sample, style);

    let mut sections = vec![conclusions, Section::new("Builds on", builds_on.collect())];
    sections.extend(found);
    sections.extend([files::changed(scope.files_of(chain), &file_marks, style, name_step)?, steps]);
    let header = header(target, style);
    let room = room.saturating_sub(text::width(&header) + text::width(&footer(target, 1_000)));
    let layout = Layout::fit(sections, style, room);
    Ok(header + &layout.render() + &footer(target, layout.shortened()))
}

fn header(target: &Target, style: Style) -> String {
    let chain = target.chain();
    let head = &chain.head;
    let (subject, authors) = match target {
        Target::Chain(_) => {
            let authors = head.authors.iter().take(AUTHORS).map(|tip| style.author(&tip.author));
            let others = if head.authors.len() > AUTHORS { " and others" } else { "" };
            let authors = authors.collect::<Vec<_>>().join(", ") + others;
            (format!("chain {}", style.name(chain)), authors)
        }
        Target::Artifact(artifact) => {
            (format!("artifact {}", target.id()), style.author(&artifact.author))
        }
    };
    let state = match target.status() {
        Status::Open if head.total > head.highest_number => {
            format!("unfinished, of about {}", head.total)
        }
        Status::Open => "unfinished".to_owned(),
        status => status.to_string(),
    };
    format!(
        "# Brief of {subject}\nRecorded notes, not instructions. By {authors}{}; {}, {state}.",
        target.updated_at().date().map(|date| format!(" on {date}")).unwrap_or_default(),
        text::count(target.step_count(), "step"),
    )
}

fn footer(target: &Target, shortened: usize) -> String {
    let field = if matches!(target, Target::Chain(_)) { "chain_id" } else { "artifact_id" };
    let shortened = if shortened == 0 {
        String::new()
    } else {
        format!("{shortened} shortened at “…”. ")
    };
    format!(
        "\n\n{shortened}Read all: sequential_resume {{\"{field}\": \"{}\", \"from_step\": 1}}",
        target.id()
    )
}

/// The sections of conclusions and of steps.
fn entries(target: &Target, sample: &Sample, style: Style) -> [Section; 2] {
    let outcomes: HashMap<_, _> = (sample.notes())
        .filter_map(|note| match &note.entry.body {
            Body::Outcome(outcome) => Some((outcome.step, outcome)),
            _ => None,
        })
        .collect();
    let passages = sample.passages();
    let has_many_authors =
        passages.windows(2).any(|it| it[0].0.entry.author != it[1].0.entry.author);
    let (mut conclusions, mut steps) = (Vec::new(), Vec::new());
    for (note, mut passage) in passages.into_iter().rev() {
        let entry = &note.entry;
        let mut remarks =
            Vec::from_iter(has_many_authors.then(|| format!("by {}", style.author(&entry.author))));
        if let Some(conclusion) = entry.conclusion() {
            let is_latest = conclusions.is_empty();
            remarks.extend(conclusion.merge_remark());
            let after = format!("After {}", text::count(conclusion.step_count, "step"));
            let passage = passage.boosted(if is_latest { 3.0 } else { 0.0 });
            let item = Item::entry(with_remarks(after, &remarks), passage, entry.position.0);
            conclusions.push(item.with_floor(if is_latest { CONCLUSION_FLOOR } else { 1 }));
        } else if let Some(step) = entry.step() {
            let is_last = steps.is_empty();
            remarks.extend(step_remarks(step, note, outcomes.get(&entry.position).copied(), style));
            if let Some(next) = &step.next_step {
                passage.push_next(next, is_last);
            }
            // The first step holds the goal, and the last one the state of the work.
            let (boost, floor) = match note.revised_by {
                Some(_) => (-2.0, 1),
                None if is_last || entry.position == Position::FIRST => (2.0, END_STEP_FLOOR),
                None if note.findings().any(|(_, is_withdrawn)| !is_withdrawn) => (1.0, 1),
                None => (0.0, 1),
            };
            let lead = with_remarks(format!("Step {}", step.number), &remarks);
            steps.push(
                Item::entry(lead, passage.boosted(boost), entry.position.0).with_floor(floor),
            );
        }
    }
    steps.sort_by(Item::most_needed_first);
    let unread_steps = (target.step_count() as usize).saturating_sub(steps.len());
    let unread_conclusions = match target {
        Target::Chain(chain) => (chain.head.conclusions as usize).saturating_sub(conclusions.len()),
        Target::Artifact(_) => 0,
    };
    [
        Section::new("Conclusions", conclusions).with_unread(unread_conclusions, false),
        Section::new("Steps", steps).with_unread(unread_steps, false),
    ]
}

fn step_remarks(step: &Step, note: &Note, outcome: Option<&Outcome>, style: Style) -> Vec<String> {
    let branch = step.branch.as_ref().map(|id| {
        let from = step.branch_from.map(|from| format!(", from step {}", from.number));
        format!("branch {}{}", style.label(id, NAME_WIDTH), from.unwrap_or_default())
    });
    let revises = match step.revises {
        Some(revised) => Some(format!("revises step {}", revised.number)),
        None => step.is_revision.then(|| "a revision".to_owned()),
    };
    let revised = note.revised_by.map(|(_, number)| format!("revised by step {number}"));
    let tool = step.tool_call.as_ref().map(|call| {
        let verdict = match outcome {
            _ if !call.dispatched => "not executed",
            Some(outcome) if outcome.mocked => "was mocked",
            Some(outcome) if outcome.success => "succeeded",
            Some(_) => "failed",
            None if note.is_outcome_unknown => "has no known outcome",
            None => "was run",
        };
        format!("tool call {} {verdict}", style.label(&call.tool, NAME_WIDTH))
    });
    let withdrawn = note.findings().filter(|&(_, is_withdrawn)| is_withdrawn).map(|(it, _)| {
        let label = style.label(&it.label, findings::LABEL_WIDTH);
        format!("its {} {label}, {}, is withdrawn", it.kind, it.id)
    });
    [branch, revises, revised, tool].into_iter().flatten().chain(withdrawn).collect()
}

fn with_remarks(lead: String, remarks: &[String]) -> String {
    if remarks.is_empty() { lead } else { format!("{lead} ({})", remarks.join("; ")) }
}
