//! `seqthink gate`.

use anyhow::{Result, ensure};
use seqthink_core::gate::GateScope;
use seqthink_core::text;
use toml_edit::Item;

use seqthink_app::settings::{Config, Settings, set_keeping_comments};
use seqthink_app::terminal;
use seqthink_hosts::hook::policy;

#[derive(clap::Args)]
pub struct Args {
    /// Distinct steps for each user prompt; 0 turns the gate off [default: show the setting]
    #[arg(value_name = "N", value_parser = policy::thoughts, allow_negative_numbers = true)]
    thoughts: Option<u32>,
    /// Which tools wait: all, or writes to let known read-only tools through [default: all]
    #[arg(long, requires = "thoughts")]
    scope: Option<GateScope>,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let Some(thoughts) = args.thoughts else { return show(settings) };
    let scope = args.scope.unwrap_or_default();
    Config::edit(Some(&settings.section_heading()), |section| {
        let mut set =
            |key, value| set_keeping_comments(section.entry(key).or_insert(Item::None), value);
        set("thoughts", i64::from(thoughts).into());
        set("gate_scope", scope.name().into());
    })?;
    let settings = Settings::load(settings.flags.clone())?;
    ensure!(
        (policy::from_config(&settings)?, policy::scope(&settings)?) == (thoughts, scope),
        "a section for this folder in {} overrides that; remove its thoughts and gate_scope",
        Config::path()?.display()
    );
    show(&settings)
}

fn show(settings: &Settings) -> Result<()> {
    let (project, thoughts) =
        (settings.unresolved_scope().project.label, policy::from_config(settings)?);
    let held = match policy::scope(settings)? {
        GateScope::All => "any other tool",
        GateScope::Writes => "any tool that is not read-only",
    };
    terminal::print(&match thoughts {
        0 => format!("The gate is off in {project}."),
        _ => format!(
            "In {project}, agents record {} for each prompt before they use {held}.\n\
             This holds in hosts whose hooks seqthink setup has installed.",
            text::count(thoughts, "step")
        ),
    })?;
    if let Some(other) = policy::from_variable()?.filter(|&other| other != thoughts) {
        terminal::print(&format!("{}={other} overrides this where it is set.", policy::VARIABLE))?;
    }
    Ok(())
}
