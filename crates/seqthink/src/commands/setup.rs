//! `seqthink setup`.

use anyhow::Result;

use super::model;
use crate::mcp::Toolbox;
use seqthink_app::model::ModelChoice;
use seqthink_app::settings::Settings;
use seqthink_app::terminal;
use seqthink_hosts::{self as hosts, Host, SetupScope, setup};
use seqthink_upstream as upstream;

/// A running host may rewrite its config at any time, and then the plan is made again.
const MAX_ATTEMPTS: u32 = 10;

#[derive(clap::Args)]
#[command(
    after_help = "Settings are saved in your config file, for the server, hooks and commands."
)]
pub struct Args {
    #[arg(value_parser = hosts::name_parser(Some))]
    host: &'static Host,
    /// Where the host should use seqthink
    #[arg(long, default_value = "user")]
    scope: SetupScope,
    /// Replace a sequential-thinking server that is already there, without asking
    #[arg(long, conflicts_with = "remove")]
    replace: bool,
    /// Take seqthink out of the host. Your chains and settings stay
    #[arg(long)]
    remove: bool,
    /// Also download the model that lets recall match by meaning, without asking
    #[arg(long = "model", conflicts_with_all = ["remove", "no_model"])]
    with_model: bool,
    /// Do not offer to download the model
    #[arg(long)]
    no_model: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    if !args.remove {
        // Settings that would keep the server from starting are refused before they are saved.
        Toolbox::load(settings, &upstream::Options::default())?;
    }
    let consent =
        |question: &str| Ok(args.replace || !args.dry_run && terminal::confirm(question)?);
    let mut attempts = 1..MAX_ATTEMPTS;
    let (plan, summary) = loop {
        let plan = match args.remove {
            true => setup::remove(args.host, args.scope, settings)?,
            false => setup::install(args.host, args.scope, settings, &consent)?,
        };
        let summary = plan.summary()?;
        match if args.dry_run { Ok(()) } else { plan.apply() } {
            Err(error) if error.is::<setup::Outdated>() && attempts.next().is_some() => {}
            outcome => break outcome.map(|()| (plan, summary))?,
        }
    };
    let host = args.host.title;
    let reach = if args.scope == SetupScope::User { "user-wide" } else { "for this project" };
    let mut lines = vec![match (plan.is_empty(), args.remove, args.dry_run) {
        (true, true, _) => format!("seqthink is not set up in {host} {reach}. Nothing changed."),
        (true, false, _) => {
            format!("seqthink is already set up in {host} {reach}. Nothing changed.")
        }
        (false, _, true) => "Nothing changed. Without --dry-run, this would:".to_owned(),
        (false, true, _) => format!("Removed seqthink from {host} {reach}."),
        (false, false, _) => format!("Set up seqthink in {host} {reach}."),
    }];
    lines.extend(summary.iter().map(|line| format!("  {line}")));
    if !plan.advice.is_empty() {
        lines.push("\nNext:".into());
        lines.extend(plan.advice.iter().map(|advice| format!("  - {advice}")));
    }
    if args.dry_run && args.with_model {
        lines.push("\nThe model would be downloaded, unless it is installed.".into());
    }
    terminal::print(&lines.join("\n"))?;
    if !(args.remove || args.dry_run || args.no_model) {
        let choice = ModelChoice::of(settings)?;
        if args.with_model || model::offer(&choice)? {
            terminal::print(&model::install(choice)?)?;
        }
    }
    Ok(())
}
