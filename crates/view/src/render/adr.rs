//! A chain as a decision record: context, options considered, decision. All of it is extracted.

use std::io::Write;

use anyhow::Result;
use seqthink_core::answer::Artifact;
use seqthink_core::model::{Body, Chain, FindingKind, Position, Status, Step};
use seqthink_core::read::{Note, Target};
use seqthink_core::text;

use super::prose::{line_to_markdown, to_markdown};
use super::wording;
use seqthink_app::Backend;
use seqthink_app::operations::{Found, ReadEntries};

const EXCERPT_CHARS: usize = 400;
const LABEL_CHARS: usize = 300;
/// A record is read in minutes, so the steps of a longer chain are left to the other formats.
const MAX_RETOLD_STEPS: u32 = 30;

pub fn write(
    out: &mut dyn Write,
    backend: &Backend,
    Found { target, ancestors }: &Found,
    progress: &dyn Fn(),
) -> Result<()> {
    let mut record = Record { out, backend, target };
    record.front()?;
    record.context(ancestors)?;
    let ending = record.options(progress)?;
    record.decision(ending)?;
    record.reasoning()
}

struct Record<'a> {
    out: &'a mut dyn Write,
    backend: &'a Backend,
    target: &'a Target,
}

/// What a chain comes to.
#[derive(Default)]
struct Ending {
    conclusion: Option<String>,
    /// The last step, if no conclusion follows it.
    last_step: Option<String>,
}

impl Record<'_> {
    /// Users' text in it has been through [`to_markdown`], [`label`] or [`excerpt`].
    fn paragraph(&mut self, markdown: &str) -> Result<()> {
        Ok(writeln!(self.out, "\n{}", markdown.trim_end())?)
    }

    fn front(&mut self) -> Result<()> {
        let Chain { head, .. } = self.target.chain();
        let status = match head.status {
            Status::Concluded => "accepted",
            Status::Open | Status::Finished if head.conclusions > 0 => "reopened",
            Status::Open | Status::Finished => "proposed",
        };
        let authors: Vec<_> = head.authors.iter().map(|tip| tip.author.as_str()).collect();
        writeln!(self.out, "# {}", label(self.target.title()))?;
        self.paragraph(&format!(
            "- Status: {status}\n- Date: {}\n- Deciders: {}\n- Source: `seqthink show {}`",
            head.updated_at.date().unwrap_or_else(|| "unknown".into()),
            label(&authors.join(", ")),
            self.target.id(),
        ))
    }

    fn context(&mut self, ancestors: &[Artifact]) -> Result<()> {
        self.paragraph("## Context")?;
        let opening = self.backend.entries(self.target).next().transpose()?;
        match opening.as_ref().and_then(|note| Some((note.entry.step()?, note.revised_by))) {
            Some((step, revised_by)) => {
                self.paragraph(&to_markdown(&step.text))?;
                let position = Vec::from_iter(revised_by.map(|(position, _)| position));
                let mut revision = self.backend.steps_at(self.target.chain().id, position);
                if let Some(Step { number, text, .. }) = revision.next().transpose()?.flatten() {
                    self.paragraph(&format!("Step {number} revised this: {}", excerpt(&text)))?;
                }
            }
            None => self.paragraph("None was recorded.")?,
        }
        for Artifact { conclusion, .. } in ancestors {
            let (title, gist) = (label(&conclusion.title), excerpt(&conclusion.text));
            self.paragraph(&format!("Builds on **{title}** (`{}`): {gist}", conclusion.artifact))?;
        }
        Ok(())
    }

    fn options(&mut self, progress: &dyn Fn()) -> Result<Ending> {
        self.paragraph("## Options considered")?;
        let (mut ending, mut has_options) = (Ending::default(), false);
        for page in
            self.backend.pages(ReadEntries::new(self.target, Position::FIRST..=self.target.end()))
        {
            let mut options = Vec::new();
            for note in page?.notes {
                progress();
                let option = note.entry.step().and_then(|step| option(step, &note));
                options.extend(option.map(|option| (option, self.sequel(&note))));
                match note.entry.body {
                    Body::Step(step) => ending.last_step = Some(step.text),
                    Body::Conclusion(conclusion) => {
                        let text = match conclusion.merge_remark() {
                            Some(remark) => format!("{}\n\nThis was {remark}.", conclusion.text),
                            None => conclusion.text,
                        };
                        ending = Ending { conclusion: Some(text), last_step: None };
                    }
                    Body::Outcome(_) | Body::Upload(_) | Body::Retraction(_) => {}
                }
            }
            // Read together, since each operation costs as much as the chain has branches.
            let positions = options.iter().filter_map(|(_, sequel)| Some((*sequel)?.1)).collect();
            let mut sequels = self.backend.steps_at(self.target.chain().id, positions);
            for (mut option, sequel) in options {
                if let Some((how, _)) = sequel
                    && let Some(step) = sequels.next().transpose()?.flatten()
                {
                    option += &format!("\n  - {how} step {}: {}", step.number, excerpt(&step.text));
                }
                has_options = true;
                self.paragraph(&option)?;
            }
        }
        if !has_options {
            self.paragraph("No branch, dead end or revision was recorded.")?;
        }
        Ok(ending)
    }

    /// What became of an option: the step that revised it, or the end of the branch that it opened.
    fn sequel(&self, note: &Note) -> Option<(&'static str, Position)> {
        if let Some((position, _)) = note.revised_by {
            return Some(("Revised by", position));
        }
        let opened = note.entry.step().filter(|step| step.branch_from.is_some())?;
        let end = self.target.chain().head.branch(opened.branch.as_ref()?)?.span.1;
        (end != note.entry.position).then_some(("Ended at", end))
    }

    fn decision(&mut self, ending: Ending) -> Result<()> {
        self.paragraph("## Decision")?;
        match &ending.conclusion {
            Some(conclusion) if ending.last_step.is_some() => {
                self.paragraph(
                    "The chain has gone on since this conclusion, which may not stand:",
                )?;
                self.paragraph(&to_markdown(conclusion))?;
            }
            Some(conclusion) => self.paragraph(&to_markdown(conclusion))?,
            None => self.paragraph("The chain has no conclusion yet.")?,
        }
        self.backend.entries(self.target).try_for_each(|note| {
            let note = note?;
            match (note.entry.step(), labels(&note, FindingKind::Decision, false)) {
                (Some(step), Some(decided)) => self.paragraph(&format!(
                    "- **Decided: {decided}** (step {}{}). {}",
                    step.number,
                    on_branch(step),
                    excerpt(&step.text)
                )),
                _ => Ok(()),
            }
        })?;
        // A last step may be a guess, so it is never given as the decision.
        let Some(step) = ending.last_step else { return Ok(()) };
        self.paragraph("## Last step")?;
        self.paragraph(&to_markdown(&step))
    }

    fn reasoning(&mut self) -> Result<()> {
        if !(2..=MAX_RETOLD_STEPS).contains(&self.target.step_count()) {
            return Ok(());
        }
        self.paragraph("## How it was reached")?;
        self.each_standing_step(|step| {
            Some(format!("- Step {}{}: {}", step.number, on_branch(step), excerpt(&step.text)))
        })
    }

    fn each_standing_step(&mut self, tell: impl Fn(&Step) -> Option<String>) -> Result<()> {
        self.backend.entries(self.target).try_for_each(|note| {
            let note = note?;
            let stands = note.revised_by.is_none() && note.withdrawn.is_empty();
            let told = note.entry.step().filter(|_| stands).and_then(&tell);
            told.map_or(Ok(()), |told| self.paragraph(&told))
        })
    }
}

/// A list item for a step that rules something out, opens a branch or was given up.
fn option(step: &Step, note: &Note) -> Option<String> {
    let findings = [
        ("Ruled out", FindingKind::DeadEnd, false),
        ("Ruled out for a time", FindingKind::DeadEnd, true),
        ("Superseded", FindingKind::Decision, true),
    ];
    let named = findings.into_iter().filter_map(|(what, kind, withdrawn)| {
        Some(format!("{what}: {}", labels(note, kind, withdrawn)?))
    });
    let what = match (named.collect::<Vec<_>>().join(". "), &step.branch) {
        (named, _) if !named.is_empty() => named,
        _ if note.revised_by.is_some() => "Superseded".into(),
        (_, Some(branch)) if step.branch_from.is_some() => format!("Option: {}", label(branch)),
        _ => return None,
    };
    Some(format!("- **{what}** (step {}{}). {}", step.number, on_branch(step), excerpt(&step.text)))
}

/// A step's findings of one kind that are withdrawn, or that stand.
fn labels(note: &Note, kind: FindingKind, withdrawn: bool) -> Option<String> {
    let found =
        note.findings().filter(|&(it, is_withdrawn)| (it.kind, is_withdrawn) == (kind, withdrawn));
    let labels: Vec<_> = found.map(|(it, _)| format!("{} ({})", label(&it.label), it.id)).collect();
    (!labels.is_empty()).then(|| labels.join("; "))
}

fn on_branch(step: &Step) -> String {
    step.branch.as_ref().map(|id| format!(" on branch {}", label(id))).unwrap_or_default()
}

fn label(text: &str) -> String {
    line_to_markdown(&text::line(text, LABEL_CHARS))
}

fn excerpt(text: &str) -> String {
    line_to_markdown(&wording::gist(text, EXCERPT_CHARS))
}
