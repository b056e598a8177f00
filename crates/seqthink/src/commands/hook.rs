//! `seqthink hook`. It always succeeds, so that no fault of ours stops an agent.

use std::io::{IsTerminal, Read};

use anyhow::{Context, Result, bail, ensure};
use seqthink_core::dialect;
use serde_json::Value;

use crate::hosts::{self, Host, HostName, Reply};
use crate::settings::Settings;
use crate::terminal;

/// An event may carry a whole file, or a whole conversation.
const EVENT_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The host whose event is on standard input
    host: HostName,
}

pub fn run(args: Args, settings: Result<Settings>) -> Result<()> {
    if std::io::stdin().is_terminal() {
        bail!("hosts run this command, with an event on standard input; see seqthink setup");
    }
    let (host, payload) = (args.host.host(), payload());
    let name = payload.as_ref().ok().and_then(|payload| payload["hook_event_name"].as_str());
    let name = name.unwrap_or_default().to_owned();
    if let (HostName::Omp, Ok(payload)) = (args.host, &payload)
        && let Some(answer) = hosts::omp::query(payload)
    {
        return Ok(terminal::print_json(&answer)?);
    }
    let mut reply = Reply::default();
    if let Err(error) = answer(host, payload, settings, &mut reply) {
        let notice = format!("seqthink: the hook failed, so the agent goes ahead: {error:#}");
        reply.notice = Some(terminal::safe(&notice).into_owned());
    }
    Ok(terminal::print_json(&(host.word)(&name, reply))?)
}

fn answer(
    host: &Host,
    payload: Result<Value>,
    settings: Result<Settings>,
    reply: &mut Reply,
) -> Result<()> {
    match (host.read)(&mut payload?)? {
        Some(event) => hosts::respond(host, event, settings?, reply),
        None => Ok(()),
    }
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
