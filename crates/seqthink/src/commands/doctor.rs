//! `seqthink doctor`.

use std::time::Duration;

use anyhow::{Result, ensure};
use seqthink_core::text::count;

use crate::hosts::doctor::{self, Finding};
use crate::settings::Settings;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// How long to wait for the store, and for each server
    #[arg(long, value_name = "SECONDS", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    timeout: u16,
}

pub fn run(args: Args, settings: Result<Settings>) -> Result<()> {
    let mut faults = 0_u32;
    for (heading, findings) in doctor::examine(&settings, Duration::from_secs(args.timeout.into()))?
    {
        terminal::print(&heading)?;
        for finding in findings {
            terminal::print(&match finding {
                Finding::Fine(what) => format!("  ok     {what}"),
                Finding::Note(what) => format!("  note   {what}"),
                Finding::Fault { what, mend } => {
                    faults += 1;
                    format!("  FAULT  {what}\n         {mend}")
                }
            })?;
        }
    }
    ensure!(faults == 0, "found {}", count(faults, "fault"));
    Ok(terminal::print("\nNo faults.")?)
}
