//! `seqthink hook`. It always succeeds, so that no fault of ours stops an agent.

use std::io::{self, BufRead, BufReader, IsTerminal, Read};

use anyhow::{Context, Result, bail, ensure};
use seqthink_core::dialect;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use seqthink_app::settings::Settings;
use seqthink_app::terminal;
use seqthink_hosts::{self as hosts, Host, Protocol, hook, plugin};

/// An event may carry a whole file, or a whole conversation.
const MAX_EVENT_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The host whose event is on standard input
    #[arg(value_parser = hosts::name_parser(|host| Some((host, host.protocol.as_ref()?))))]
    host: (&'static Host, &'static Protocol),
    /// Stay silent if setup has registered hooks too
    #[arg(long)]
    plugin: bool,
}

pub fn run(args: Args, settings: Result<Settings>) -> Result<()> {
    if io::stdin().is_terminal() {
        bail!("hosts run this command, with an event on standard input; see seqthink setup");
    }
    let ((host, protocol), payload) = (args.host, read_payload());
    if args.plugin && settings.as_ref().is_ok_and(|it| plugin::is_superseded(host, it.folder())) {
        return Ok(terminal::print("{}")?);
    }
    Ok(terminal::print_json(&hook::answer(protocol, payload, settings))?)
}

/// Reads as far as the end of one JSON object, since a host may keep the pipe open after it.
fn read_payload() -> Result<Value> {
    let mut input = BufReader::new(Recorder(io::stdin().take(MAX_EVENT_BYTES + 1), Vec::new()));
    input.skip_until(b'{').context("cannot read the event")?;
    // This only finds the end. `read_json` forgives more, and reports what is wrong.
    let _ = IgnoredAny::deserialize(&mut Deserializer::from_reader(b"{".chain(&mut input)));
    let Recorder(rest, bytes) = input.into_inner();
    ensure!(rest.limit() > 0, "the event is over the limit of {} MiB", MAX_EVENT_BYTES >> 20);
    dialect::read_json(&bytes).context("the event is not valid JSON")
}

/// A reader that keeps a copy of all that it has read.
struct Recorder<R>(R, Vec<u8>);

impl<R: Read> Read for Recorder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.extend(&buffer[..count]))
    }
}
