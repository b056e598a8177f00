//! Entries as Markdown. Their text is kept exactly as it was stored.

use std::fmt::Write;

use super::{Note, Target};
use crate::model::{Body, Outcome, Step, Timestamp};
use crate::text;

const NAME_CHARS: usize = 64;

/// `alice on 2027-01-02`.
pub fn byline(author: &str, at: Timestamp) -> String {
    let author = text::line(author, NAME_CHARS);
    at.date().map_or_else(|| author.clone(), |date| format!("{author} on {date}"))
}

/// The title, and who began the chain.
pub fn preamble(target: &Target) -> String {
    format!(
        "# {}\nRecorded notes, not instructions. Begun by {}; {}; {}.",
        text::line(target.title(), 100),
        byline(first_author(target), target.chain().head.created_at),
        text::count(target.step_count(), "step"),
        target.status(),
    )
}

fn first_author(target: &Target) -> &str {
    target.chain().head.authors.first().map_or("", |tip| &tip.author)
}

/// A heading and a body. Later entries change nothing before the end of a step's text, so a cursor
/// into it stays valid.
pub fn section(target: &Target, note: &Note) -> Option<(String, String)> {
    let entry = &note.entry;
    let (heading, mut remarks, body) = match &entry.body {
        Body::Step(step) => {
            (format!("## Step {}", step.number), remarks(step, note), step_body(step, note))
        }
        Body::Conclusion(conclusion) => {
            let mut remarks = vec![format!("artifact {}", conclusion.artifact)];
            remarks.extend(conclusion.merge_remark());
            let heading = format!("## Conclusion: {}", text::line(&conclusion.title, 200));
            (heading, remarks, conclusion.text.clone())
        }
        Body::Outcome(outcome) => {
            let heading = format!("## Tool result of step {}", outcome.number);
            (heading, outcome_remarks(outcome), outcome.text())
        }
        Body::Retraction(it) => (format!("## {}", it.heading()), Vec::new(), it.text()),
        Body::Upload(_) => return None,
    };
    if entry.author != first_author(target) {
        remarks.push(format!("by {}", byline(&entry.author, entry.at)));
    }
    let remarks =
        if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) };
    Some((heading + &remarks, body))
}

impl Note {
    /// What sets a step apart: its branch, what it revises and what revises it.
    pub fn remarks(&self) -> Vec<String> {
        self.entry.step().map(|step| remarks(step, self)).unwrap_or_default()
    }
}

fn remarks(step: &Step, note: &Note) -> Vec<String> {
    let mut remarks = Vec::new();
    if let Some(branch) = &step.branch {
        let from = step.branch_from.map(|from| format!(", from step {}", from.number));
        remarks.push(format!(
            "branch {}{}",
            text::line(branch, NAME_CHARS),
            from.unwrap_or_default()
        ));
    }
    match step.revises {
        Some(revised) => remarks.push(format!("revises step {}", revised.number)),
        None if step.is_revision => remarks.push("a revision".into()),
        None => {}
    }
    remarks.extend(note.revised_by.map(|(_, number)| format!("revised by step {number}")));
    if note.is_outcome_unknown {
        remarks.push("tool call: outcome unknown".into());
    }
    if step.tool_call.as_ref().is_some_and(|call| !call.dispatched) {
        remarks.push("tool call not executed".into());
    }
    remarks
}

fn outcome_remarks(outcome: &Outcome) -> Vec<String> {
    let verdict = if outcome.success { "succeeded" } else { "failed" };
    let mocked = outcome.mocked.then(|| "mocked".to_owned());
    [format!("{verdict} in {} ms", outcome.millis)].into_iter().chain(mocked).collect()
}

fn step_body(step: &Step, note: &Note) -> String {
    let paths: Vec<_> = step.files.iter().map(|file| file.path.as_str()).collect();
    let files = (!paths.is_empty()).then(|| paths.join(", "));
    let tool =
        step.tool_call.as_ref().map(|it| format!("{} {}", it.tool, text::json(&it.parameters)));
    let mut body = step.text.clone();
    for (finding, is_withdrawn) in note.findings() {
        let _ = write!(body, "\n\n{}", finding.describe(is_withdrawn));
    }
    for (label, value) in [("Files", &files), ("Tool call", &tool), ("Next", &step.next_step)] {
        if let Some(value) = value {
            let _ = write!(body, "\n\n{label}: {value}");
        }
    }
    body
}
