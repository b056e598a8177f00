//! `seqthink hook`. It always succeeds, so that no fault of ours stops an agent.

use std::io::{IsTerminal, Read};

use anyhow::{Context, Result, bail, ensure};
use seqthink_core::dialect;
use serde_json::Value;

use crate::hosts::{self, Protocol, hook};
use crate::settings::Settings;
use crate::terminal;

/// An event may carry a whole file, or a whole conversation.
const EVENT_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The host whose event is on standard input
    #[arg(value_parser = hosts::name_parser(|host| host.protocol.as_ref()))]
    host: &'static Protocol,
}

pub fn run(args: Args, settings: Result<Settings>) -> Result<()> {
    if std::io::stdin().is_terminal() {
        bail!("hosts run this command, with an event on standard input; see seqthink setup");
    }
    Ok(terminal::print_json(&hook::answer(args.host, payload(), settings))?)
}

fn payload() -> Result<Value> {
    let mut bytes = Vec::new();
    std::io::stdin()
        .take(EVENT_BYTES + 1)
        .read_to_end(&mut bytes)
        .context("cannot read the event")?;
    ensure!(
        bytes.len() as u64 <= EVENT_BYTES,
        "the event is over the limit of {} MiB",
        EVENT_BYTES >> 20
    );
    dialect::read_json(&bytes).context("the event is not valid JSON")
}
