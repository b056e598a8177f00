//! Holds a call from the network to the limits and the masking that parsing would have applied.

use seqthink_core::call::{Call, FindingRef, StepCall};
use seqthink_core::model::{FindingKind, Outcome, StepNumber};
use seqthink_core::{Error, Result, limits, secrets, text};
use serde_json::Value;

/// A call that came from the parser stays as it is.
pub fn call(call: &mut Call) -> Result<()> {
    let mut texts = Texts::default();
    match call {
        Call::Step(call) => step(call, &mut texts)?,
        Call::Conclude(call) => {
            texts.required(&mut call.conclusion)?;
            texts.names([&mut call.chain, &mut call.title])?;
            call.was_redacted |= texts.was_redacted;
        }
        Call::Resume(call) => texts.names([&mut call.id])?,
        Call::Search(call) => {
            texts.add(&mut call.query)?;
            call.limit = call.limit.clamp(1, limits::SEARCH_RESULTS);
        }
        Call::Outcome(_, Outcome { content, error, .. }) => {
            ensure(!content.iter().any(limits::is_too_deep), "its result is nested too deeply")?;
            content.iter_mut().for_each(|block| _ = secrets::mask_json(block));
            error.iter_mut().for_each(|error| _ = secrets::mask(error));
        }
        Call::Upload(_, upload) => texts.name(&mut upload.remote_id)?,
        // The rules check the reason, since a command has no parser.
        Call::Retract(call) => {
            if let FindingRef::Step(chain, _) = &mut call.finding {
                texts.add(chain)?;
            }
        }
    }
    Ok(())
}

fn step(call: &mut StepCall, texts: &mut Texts) -> Result<()> {
    let numbers = [call.number, call.revises, call.branch_from];
    ensure(!numbers.contains(&Some(StepNumber(0))), "step numbers start at 1")?;
    ensure(call.branch.is_some() || call.branch_from.is_none(), "its branch has no name")?;
    let count = |kind| call.findings.iter().filter(|(other, _)| *other == kind).count();
    let lists = [count(FindingKind::Decision), count(FindingKind::DeadEnd), call.withdraws.len()];
    ensure(lists.iter().all(|&it| it <= limits::FINDINGS_PER_FIELD), "it has too many findings")?;
    ensure(call.files.len() <= limits::FILES_PER_STEP, "it has too many files")?;

    texts.required(&mut call.text)?;
    texts.names([&mut call.chain, &mut call.branch])?;
    call.findings.iter_mut().try_for_each(|(_, label)| texts.required(label))?;
    let mut others = call.next_step.iter_mut().chain(&mut call.withdraws).chain(&mut call.files);
    others.try_for_each(|text| texts.add(text))?;
    if let Some(tool_call) = &mut call.tool_call {
        texts.name(&mut tool_call.tool)?;
        let parameters = Value::Object(tool_call.parameters.clone());
        ensure(!limits::is_too_deep(&parameters), "its tool call is nested too deeply")?;
        texts.count(&text::json(&parameters))?;
        texts.was_redacted |= secrets::mask_members(&mut tool_call.parameters);
    }
    call.was_redacted |= texts.was_redacted;
    Ok(())
}

/// Masks the texts of one call, and counts their bytes.
#[derive(Default)]
struct Texts {
    bytes: usize,
    was_redacted: bool,
}

impl Texts {
    /// A mask may be longer than what it hid, so each counts as a short secret.
    fn count(&mut self, text: &str) -> Result<()> {
        self.bytes += text.len() - text.matches(secrets::MASK).count() * (secrets::MASK.len() - 3);
        ensure(self.bytes <= limits::TEXT_BYTES, "its text is over the limit of 1 MiB")
    }

    fn add(&mut self, text: &mut String) -> Result<()> {
        self.count(text)?;
        self.was_redacted |= secrets::mask(text);
        Ok(())
    }

    fn required(&mut self, text: &mut String) -> Result<()> {
        ensure(!text.trim().is_empty(), "a text is blank")?;
        self.add(text)
    }

    fn name(&mut self, name: &mut String) -> Result<()> {
        ensure(name.chars().nth(limits::NAME_CHARS).is_none(), "a name is too long")?;
        self.was_redacted |= secrets::mask(name);
        *name = text::line(name, limits::NAME_CHARS);
        ensure(!name.is_empty(), "a name is blank")
    }

    fn names<const N: usize>(&mut self, names: [&mut Option<String>; N]) -> Result<()> {
        names.into_iter().flatten().try_for_each(|name| self.name(name))
    }
}

fn ensure(holds: bool, problem: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid(format!("The call was refused: {problem}."))) }
}
