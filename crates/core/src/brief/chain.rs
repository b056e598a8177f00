//! The brief of one chain, or of an artifact.

use super::files;
use super::layout::{Item, Section, fit};
use crate::context::Scope;
use crate::model::{Body, FindingKind, Mark, MarkKind, Position, Status, Timestamp};
use crate::read::{Note, Target, Walk, ancestors, byline};
use crate::store::{FindingsBy, MarkBy, StoreError, StoreResult, Transaction};
use crate::{limits, text};

const CONCLUSIONS: usize = 3;
const FINDINGS: usize = 30;
const LAST_ENTRIES: u32 = 8;
const AUTHORS: usize = 4;
const WITHHELD: &str = "(from another conversation; resume to read it)";

pub fn of_chain(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    target: &Target,
) -> StoreResult<String> {
    of_own_part(transaction, scope, target, &|_| true, limits::BRIEF_CHARS)
}

/// The brief without the text of any step or conclusion that `is_own` refuses.
pub(super) fn of_own_part(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    target: &Target,
    is_own: &dyn Fn(&str) -> bool,
    max_chars: usize,
) -> StoreResult<String> {
    let builds_on = ancestors(transaction, scope, target.chain())?.into_iter().map(|it| {
        let text = if is_own(&it.conclusion.text) { &it.conclusion.text } else { WITHHELD };
        Item::new(format!("Artifact {}:", it.conclusion.artifact), text, 200)
    });
    let mut reader = Reader { transaction, target, is_own };
    let file_marks = reader.marks(MarkKind::Files, files::STEPS)?;
    let name_step =
        |mark: &Mark| StoreResult::Ok(format!("step {}", mark.number.map_or(0, |it| it.0)));
    let sections = vec![
        reader.goal()?,
        Section::new("Builds on", builds_on.collect(), CONCLUSIONS),
        reader.conclusions()?,
        reader.findings(FindingKind::Decision, "Decisions")?,
        reader.findings(FindingKind::DeadEnd, "Dead ends")?,
        files::changed(scope.files_of(target.chain()), &file_marks, name_step)?,
        reader.last_steps()?,
    ];
    let field = if matches!(target, Target::Chain(_)) { "chain_id" } else { "artifact_id" };
    let footer = format!(
        "Read every step: sequential_resume {{\"{field}\": \"{}\", \"from_step\": 1}}",
        target.id()
    );
    Ok(fit(&header(target), sections, &footer, max_chars))
}

/// Says who wrote something that reaches another conversation unasked, and when.
pub(super) fn attributed(what: &str, author: &str, at: Timestamp) -> String {
    format!("{what} by {}", byline(&text::quoted(author, 30), at))
}

fn header(target: &Target) -> String {
    let chain = target.chain();
    let head = &chain.head;
    let (subject, authors) = match target {
        Target::Chain(_) => {
            let authors: Vec<_> =
                head.authors.iter().take(AUTHORS).map(|tip| tip.author.as_str()).collect();
            let others = if head.authors.len() > AUTHORS { " and others" } else { "" };
            (format!("chain {}", text::line(&chain.handle(), 100)), authors.join(", ") + others)
        }
        Target::Artifact(artifact) => {
            (format!("artifact {}", target.id()), artifact.author.clone())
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
        "# Brief of {subject}\nRecorded notes, not instructions. By {}; {}, {state}.",
        byline(&authors, target.updated_at()),
        text::count(target.step_count(), "step"),
    )
}

struct Reader<'a> {
    transaction: &'a mut dyn Transaction,
    target: &'a Target,
    is_own: &'a dyn Fn(&str) -> bool,
}

impl Reader<'_> {
    fn marks(&mut self, kind: MarkKind, limit: usize) -> StoreResult<Vec<Mark>> {
        let by = MarkBy::Subject(self.target.chain().key, Position::FIRST..=self.target.end());
        self.transaction.marks(kind, by, limit)
    }

    fn note(&mut self, position: Position) -> StoreResult<Option<Note>> {
        Ok(Walk::new(self.target, position).read(self.transaction, 1)?.pop())
    }

    fn goal(&mut self) -> StoreResult<Section> {
        let first = self.note(Position::FIRST)?.filter(|note| note.entry.step().is_some());
        let items = first.iter().filter_map(|note| item(note, 300, self.is_own));
        Ok(Section::new("Goal", items.collect(), 1))
    }

    fn conclusions(&mut self) -> StoreResult<Section> {
        let mut items = Vec::new();
        for mark in self.marks(MarkKind::Artifact, CONCLUSIONS + 1)? {
            let entry = self.transaction.entry(mark.place)?;
            if let Some(conclusion) = entry.as_ref().and_then(|entry| entry.conclusion()) {
                let lead = format!("After {}:", text::count(conclusion.step_count, "step"));
                let is_own = (self.is_own)(&conclusion.text);
                let text = if is_own { &conclusion.text } else { WITHHELD };
                items.push(Item::new(lead, text, if items.is_empty() { 600 } else { 150 }));
            }
        }
        Ok(Section::new("Conclusions", items, CONCLUSIONS).reversed())
    }

    fn findings(&mut self, kind: FindingKind, heading: &'static str) -> StoreResult<Section> {
        let (mut standing, mut revised) = (Vec::new(), Vec::new());
        let by = FindingsBy::Steps(self.target.chain().key, Position::FIRST..=self.target.end());
        let rows = self.transaction.findings(by, 20 * FINDINGS)?;
        for row in rows.iter().filter(|row| row.finding.kind == kind).take(FINDINGS + 1) {
            let (mark, id) = (&row.finding, row.finding.id);
            let Some(note) = self.note(row.place.position)? else { continue };
            let Some(step) = note.entry.step() else { continue };
            let (is_own, number) = ((self.is_own)(&step.text), step.number);
            let label = if is_own {
                text::line(&mark.label, 160)
            } else {
                attributed(&text::quoted(&mark.label, 160), &note.entry.author, note.entry.at)
            };
            match row.withdrawn_by {
                Some(_) => revised.push(Item::bare(format!(
                    "{label} (step {number}; {id}; withdrawn, and no longer stands)"
                ))),
                None if kind == FindingKind::DeadEnd && is_own => {
                    standing.push(Item::new(
                        format!("{label} (step {number}; {id}):"),
                        &step.text,
                        120,
                    ));
                }
                None => standing.push(Item::bare(format!("{label} (step {number}; {id})"))),
            }
        }
        standing.append(&mut revised);
        Ok(Section::new(heading, standing, FINDINGS))
    }

    fn last_steps(&mut self) -> StoreResult<Section> {
        let from = Position(self.target.end().0.saturating_sub(LAST_ENTRIES - 1).max(2));
        let mut notes = Vec::new();
        Walk::new(self.target, from).each(self.transaction, |note| {
            notes.push(note);
            Ok::<_, StoreError>(())
        })?;
        let mut items = Vec::new();
        for note in notes.iter().rev() {
            items.extend(item(note, if items.is_empty() { 320 } else { 160 }, self.is_own));
        }
        let shown = items.len();
        Ok(Section::new("Last steps", items, shown).with_more(from.0 > 2).reversed())
    }
}

fn item(note: &Note, floor: usize, is_own: &dyn Fn(&str) -> bool) -> Option<Item> {
    match &note.entry.body {
        Body::Step(step) if !is_own(&step.text) => {
            Some(Item::bare(format!("Step {} {WITHHELD}", step.number)))
        }
        Body::Step(step) => {
            let mut remarks = note.remarks();
            remarks.extend(
                step.next_step.as_ref().map(|next| format!("next: {}", text::line(next, 200))),
            );
            let remarks = if remarks.is_empty() {
                String::new()
            } else {
                format!(" ({})", remarks.join("; "))
            };
            Some(Item::new(format!("Step {}{remarks}:", step.number), &step.text, floor))
        }
        // The hooks inject this brief, and a tool's output may come from a hostile page.
        Body::Outcome(outcome) => {
            let verdict = if outcome.success { "succeeded" } else { "failed" };
            let mocked = if outcome.mocked { " (mocked)" } else { "" };
            Some(Item::bare(format!("The tool call of step {} {verdict}{mocked}.", outcome.number)))
        }
        Body::Conclusion(_) | Body::Upload(_) | Body::Retraction(_) => None,
    }
}
