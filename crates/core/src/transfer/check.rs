//! Holds an imported entry to what the rules would have written.

use super::history::History;
use crate::model::{Body, ChainId, Entry, Retraction};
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

/// `history` is the file's copy of the chain before the entry.
pub fn entry(history: &History, entry: &Entry) -> Result<(), String> {
    name("author", &entry.author)?;
    match &entry.body {
        Body::Step(step) => {
            long_text(&step.text)?;
            ensure(step.number.0 > 0, "number must be 1 or more")?;
            ensure(
                step.findings.len() <= 2 * limits::FINDINGS_PER_FIELD,
                "it has too many findings",
            )?;
            step.branch.iter().try_for_each(|branch| name("branch", branch))
        }
        Body::Conclusion(conclusion) => {
            long_text(&conclusion.text)?;
            ensure(conclusion.title.chars().count() <= limits::NAME_CHARS, "title is too long")?;
            ensure(
                conclusion.step_count == history.steps(),
                "step_count is not the number of steps before it",
            )?;
            ensure(conclusion.unseen_steps <= conclusion.step_count, "unseen_steps is too high")
        }
        Body::Outcome(_) => Ok(()),
        Body::Retraction(it) => retraction(history, it),
        Body::Upload(upload) => name("remote_id", &upload.remote_id),
    }
}

fn retraction(history: &History, retraction: &Retraction) -> Result<(), String> {
    let Retraction { step, finding, undo, unseen_withdrawals: unseen, .. } = retraction;
    let known = history.withdrawals(*step, finding.id).ok_or("its step has no such finding")?;
    let is_known = |position| *undo && known.binary_search(position).is_ok();
    ensure(
        unseen.is_sorted_by(|a, b| a < b) && unseen.iter().all(is_known),
        "unseen_withdrawals must list withdrawals of the finding that it restores, in order",
    )
}

pub fn chain_name(value: &str) -> Result<(), String> {
    name("name", value)?;
    ensure(value.parse::<ChainId>().is_err(), "name must not be shaped like a chain id")
}

fn name(field: &str, value: &str) -> Result<(), String> {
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
