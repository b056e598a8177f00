//! `seqthink doctor`.

use std::time::Duration;

use anyhow::{Result, ensure};
use seqthink_core::text::count;

use super::model;
use crate::mcp::Toolbox;
use crate::zerodb;
use seqthink_app::model::ModelChoice;
use seqthink_app::project::Folder;
use seqthink_app::settings::{Config, Settings, given};
use seqthink_app::terminal;
use seqthink_hosts::{self as hosts, Check, doctor};
use seqthink_upstream as upstream;

#[derive(clap::Args)]
pub struct Args {
    /// How long to wait for the store, and for each server
    #[arg(long, value_name = "SECONDS", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    timeout: u16,
}

pub fn run(args: Args, settings: Result<Settings>) -> Result<()> {
    let timeout = Duration::from_secs(args.timeout.into());
    let here = Folder::around(&std::env::current_dir()?);
    let project = settings.as_ref().map_or(&here, |settings| settings.folder());
    let version = concat!("seqthink ", env!("CARGO_PKG_VERSION"));
    let mut report = vec![(version, check_settings(&settings, timeout))];
    report.extend(doctor::check_hosts(hosts::ALL, project, timeout)?);
    let mut faults = 0_u32;
    for (heading, checks) in report {
        terminal::print(heading)?;
        for check in checks {
            terminal::print(&match check {
                Check::Passed(what) => format!("  ok     {what}"),
                Check::Note(what) => format!("  note   {what}"),
                Check::Fault { what, fix } => {
                    faults += 1;
                    format!("  FAULT  {what}\n         {fix}")
                }
            })?;
        }
    }
    ensure!(faults == 0, "found {}", count(faults, "fault"));
    Ok(terminal::print("\nNo faults.")?)
}

fn check_settings(settings: &Result<Settings>, timeout: Duration) -> Vec<Check> {
    let file = Config::path().unwrap_or_default();
    let fix = format!("Correct it in {}, or in the flag or variable that sets it.", file.display());
    let broken = |error: &anyhow::Error| Check::fault(format!("Settings: {error:#}"), &fix);
    let settings = match settings {
        Ok(settings) => settings,
        Err(error) => return vec![broken(error)],
    };
    let source = if file.exists() { file.display().to_string() } else { "no config file".into() };
    let mut checks = vec![match Toolbox::load(settings, &upstream::Options::default()) {
        Ok(tools) => Check::Passed(format!("Settings: {source}; dialect {}", tools.dialect.name())),
        Err(error) => broken(&error),
    }];
    checks.push(match settings.store() {
        Ok(location) => doctor::check_store(location, timeout),
        Err(error) => broken(&error),
    });
    #[cfg(windows)]
    if let Ok(location) = settings.store() {
        checks.extend(doctor::check_old_stores(&location));
    }
    let chosen = given(settings.flags.store.as_deref());
    if chosen.is_some() && chosen != settings.configured(|section| section.store.as_deref()) {
        checks.push(Check::Note(
            "A flag or variable chose this store, and hosts may not see that. To save it, give \
             the same one to seqthink setup."
                .into(),
        ));
    }
    checks.push(ModelChoice::of(settings).map_or_else(|error| broken(&error), model::status));
    match zerodb::report(settings) {
        Ok(lines) => checks.extend(lines.into_iter().map(Check::Note)),
        Err(error) => checks.push(Check::fault(
            format!("ZeroDB: {error:#}"),
            "Correct that, or turn ZeroDB off: seqthink setup HOST --zerodb=false",
        )),
    }
    checks
}
