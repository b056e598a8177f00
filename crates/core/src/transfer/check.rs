//! Holds an imported entry to what the rules would have written.

use crate::model::{Body, Entry, Head, Pointer, Position};
use crate::{limits, secrets, text};

/// Masks credentials, as for any text that is stored.
pub fn mask(entry: &mut Entry) {
    let texts = match &mut entry.body {
        Body::Step(step) => {
            if let Some(call) = &mut step.tool_call {
                secrets::mask(&mut call.tool);
                secrets::mask_members(&mut call.parameters);
            }
            let labels = step.findings.iter_mut().map(|finding| &mut finding.label);
            let others = [&mut step.next_step, &mut step.branch].into_iter().flatten();
            let paths = step.files.iter_mut().map(|file| &mut file.path);
            labels.chain(others).chain(paths).chain([&mut step.text]).collect()
        }
        Body::Conclusion(conclusion) => vec![&mut conclusion.title, &mut conclusion.text],
        Body::Outcome(outcome) => {
            outcome.content.iter_mut().for_each(|block| _ = secrets::mask_json(block));
            outcome.error.iter_mut().collect()
        }
        Body::Retraction(it) => it.reason.iter_mut().chain([&mut it.finding.label]).collect(),
        Body::Upload(_) => Vec::new(),
    };
    texts.into_iter().for_each(|text| _ = secrets::mask(text));
}

/// `head` is the chain before the entry.
pub fn entry(head: &Head, entry: &Entry) -> Result<(), String> {
    let points_back = |to: Position| {
        let is_earlier = (Position::FIRST..entry.position).contains(&to);
        ensure(is_earlier, "it points at an entry that does not come before it")
    };
    name("author", &entry.author)?;
    match &entry.body {
        Body::Step(step) => {
            long_text(&step.text)?;
            ensure(step.number.0 > 0, "number must be 1 or more")?;
            ensure(
                step.findings.len() <= 2 * limits::FINDINGS_PER_FIELD,
                "it has too many findings",
            )?;
            step.branch.iter().try_for_each(|branch| name("branch", branch))?;
            let pointers = [step.revises, step.branch_from].into_iter().flatten();
            pointers.filter_map(|Pointer { position, .. }| position).try_for_each(points_back)
        }
        Body::Conclusion(conclusion) => {
            long_text(&conclusion.text)?;
            ensure(conclusion.title.chars().count() <= limits::NAME_CHARS, "title is too long")?;
            ensure(
                conclusion.step_count == head.steps,
                "step_count is not the number of steps before it",
            )
        }
        Body::Outcome(outcome) => points_back(outcome.step),
        Body::Retraction(retraction) => points_back(retraction.step),
        Body::Upload(upload) => {
            name("remote_id", &upload.remote_id).and(points_back(upload.conclusion))
        }
    }
}

pub fn name(field: &str, value: &str) -> Result<(), String> {
    let is_clean = !value.is_empty() && text::line(value, limits::NAME_CHARS) == value;
    ensure(is_clean, &format!("{field} must be one line of 1 to {} characters", limits::NAME_CHARS))
}

/// Masking can lengthen a text that was within the limit, and its export must still import.
fn long_text(text: &str) -> Result<(), String> {
    ensure(!text.trim().is_empty(), "text is blank")?;
    let fits = text.len() <= limits::TEXT_BYTES || text.contains(secrets::MASK);
    ensure(fits, "text is over the limit of 1 MiB")
}

fn ensure(holds: bool, problem: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem.to_owned()) }
}
