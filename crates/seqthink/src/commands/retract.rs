//! `seqthink retract`.

use anyhow::{Result, anyhow};
use seqthink_core::answer::Answer;
use seqthink_core::call::{Call, FindingRef, RetractCall};
use seqthink_core::model::StepNumber;
use seqthink_core::text;

use seqthink_app::settings::Settings;
use seqthink_app::{Backend, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The finding's id (f_...), or a chain's name or id
    #[arg(value_name = "FINDING|CHAIN")]
    id: String,
    /// With a chain, the number of a step that has just one finding
    step: Option<u32>,
    /// Why, for whoever reads the chain
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Restore a finding that was withdrawn
    #[arg(long)]
    undo: bool,
}

pub fn run(Args { id, step, reason, undo }: Args, settings: &Settings) -> Result<()> {
    let finding = match step {
        Some(number) => FindingRef::Step(id, StepNumber(number)),
        None => FindingRef::Id(id.trim().parse().map_err(|rule| {
            anyhow!("{id:?} is no finding: {rule}. After a chain, give a step's number too")
        })?),
    };
    let mut backend = Backend::open(settings)?;
    backend.author = settings.agent().unwrap_or("user".into());
    let call = Call::Retract(RetractCall { finding, reason, undo });
    if let Answer::Retracted(retraction, notices) = backend.run(call)? {
        let label = text::quoted(&retraction.finding.label, usize::MAX);
        terminal::print(&format!("{}: {label}", retraction.heading()))?;
        notices.iter().try_for_each(|notice| terminal::print(&notice.message))?;
    }
    Ok(())
}
