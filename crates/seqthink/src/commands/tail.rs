//! `seqthink tail`.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::Result;
use seqthink_core::Error;
use seqthink_core::model::Chain;
use seqthink_core::read::Note;

use seqthink_app::operations::{Find, Projects};
use seqthink_app::settings::Settings;
use seqthink_app::{Backend, system, terminal};
use seqthink_view::render::follow::Follower;
use seqthink_view::render::screen::{self, DIM, NAME, Screen};
use seqthink_view::render::{filter, json, text, wording};

const PAUSE: Duration = Duration::from_millis(200);
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(1);
const INDENT: &str = "  ";

#[derive(clap::Args)]
pub struct Args {
    /// Follow only this chain [default: the whole project]
    id: Option<String>,
    /// How many of the latest entries to start with
    #[arg(long, short = 'n', default_value_t = 10, value_name = "N")]
    last: usize,
    #[command(flatten)]
    agent: filter::Agent,
    /// Follow every project in the store
    #[arg(long, conflicts_with = "id")]
    all_projects: bool,
    /// Print a line of JSON for each entry
    #[arg(long)]
    json: bool,
    /// Accepted out of habit: this command always follows
    #[arg(long, short, hide = true)]
    follow: bool,
    #[command(flatten)]
    screen: screen::Options,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let backend = Backend::open(settings)?;
    let found = args.id.clone().map(|id| backend.run(Find(id))).transpose()?;
    let chain = found.map(|found| found.target.chain().id);
    let mut follower =
        Follower::start(backend, Projects::all_if(args.all_projects), chain, args.last)?;
    if io::stderr().is_terminal() {
        anstream::eprintln!("{DIM}Following new steps. Press Ctrl-C to stop.{DIM:#}");
    }
    let screen = Screen::new(&args.screen);
    let (mut out, mut is_failing) = (screen.out(), false);
    loop {
        let polled = follower.poll(|chain, note| args.print(&mut out, screen, chain, &note));
        out.flush()?;
        match polled {
            Ok(()) => is_failing = false,
            Err(error) if !matches!(error.downcast_ref(), Some(Error::Store(_))) => {
                return Err(error);
            }
            Err(_) if is_failing => {}
            Err(error) => {
                is_failing = true;
                let cause = format!("{error:#}");
                anstream::eprintln!("seqthink: still trying after: {}", terminal::safe(&cause));
            }
        }
        std::thread::sleep(if is_failing { PAUSE_AFTER_FAULT } else { PAUSE });
        if has_reader_left() {
            return Ok(());
        }
    }
}

impl Args {
    fn print(
        &self,
        out: &mut impl Write,
        screen: Screen,
        chain: &Chain,
        note: &Note,
    ) -> Result<()> {
        let entry = &note.entry;
        if !self.agent.matches(&entry.author) {
            return Ok(());
        }
        if self.json {
            return Ok(writeln!(out, "{}", json::string(&json::Followed::new(chain, entry)))?);
        }
        // A name finds its chain only from within its own project.
        let handle = if self.all_projects { chain.id.to_string() } else { chain.handle() };
        let mut heading = vec![(NAME, handle)];
        // A tool that was only just started is still running.
        heading.extend(text::heading(&Note { is_outcome_unknown: false, ..note.clone() }));
        heading.push((DIM, entry.author.clone()));
        // Only what was written before this command started needs an age.
        let age = wording::age(entry.at, system::now());
        heading.extend((age != wording::JUST_NOW).then_some((DIM, age)));
        writeln!(out, "{}", screen.flow(&heading, screen.width).join("\n"))?;
        for line in text::body(screen, note, screen.width - INDENT.len()) {
            writeln!(out, "{}{line}", if line.is_empty() { "" } else { INDENT })?;
        }
        Ok(writeln!(out)?)
    }
}

/// Without this, `tail | head` would wait for an agent's next step before it ended.
#[cfg(unix)]
fn has_reader_left() -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let stdout = io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::OUT)];
    poll(&mut watched, Some(&Timespec::default())).is_ok()
        && watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
}

/// Elsewhere the next write finds out.
#[cfg(not(unix))]
fn has_reader_left() -> bool {
    false
}
