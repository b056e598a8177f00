//! `seqthink setup`.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result};

use super::model;
use crate::mcp::Toolbox;
use seqthink_app::model::ModelChoice;
use seqthink_app::operations::CurrentProject;
use seqthink_app::remote::Server;
use seqthink_app::settings::{Settings, given, token_variable};
use seqthink_app::{Backend, Location, terminal};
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
    let server = match settings.store() {
        Ok(Location::Remote(server)) if !args.remove => Some(server),
        _ => None,
    };
    let signed_in = server.as_ref().map(|it| with_new_token(settings, it)).transpose()?.flatten();
    let settings = signed_in.as_ref().unwrap_or(settings);
    let about_server =
        server.as_ref().map(|it| check_server(settings, it, args.scope)).transpose()?;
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
    lines.extend(about_server);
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
        // A server matches by meaning with its own model.
        if args.with_model || (server.is_none() && model::offer(&choice)?) {
            terminal::print(&model::install(choice)?)?;
        }
    }
    Ok(())
}

/// The settings with the token from the variable, else with one that is typed for a new `--store`.
fn with_new_token(settings: &Settings, server: &Server) -> Result<Option<Settings>> {
    let mut token = token_variable();
    if token.is_none()
        && given(settings.flags.store.as_deref()).is_some()
        && io::stdin().is_terminal()
    {
        let question = format!("Token for {server} (not shown; Enter keeps a saved one): ");
        let typed = rpassword::prompt_password(question).context("cannot read the token")?;
        token = given(Some(&typed)).map(str::to_owned);
    }
    Ok(token.map(|token| settings.with_token(server, token)))
}

/// Tries the token, and says what will leave this machine.
fn check_server(settings: &Settings, server: &Server, scope: SetupScope) -> Result<String> {
    let project = Backend::open(settings)?.run(CurrentProject).context("nothing was changed")?;
    let reach = match scope {
        SetupScope::User => "every folder (--scope project keeps it to this one)",
        _ => "this project",
    };
    Ok(format!(
        "\nSteps go to the project {:?} on {server}, from {reach}.\nYour prompts, plans and file \
         paths are sent there as queries. They are masked, and not stored.",
        project.label
    ))
}
