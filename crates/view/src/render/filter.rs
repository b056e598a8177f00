//! The options by which `list` and `tail` choose what to print.

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use jiff::tz::TimeZone;
use seqthink_core::model::Timestamp;

/// `--agent` as a filter. `SEQTHINK_AGENT` says who writes, and must not hide what others wrote, so
/// only the command line counts.
pub struct Agent(Option<String>);

impl Agent {
    pub fn matches(&self, author: &str) -> bool {
        self.0.as_ref().is_none_or(|wanted| wanted.to_lowercase() == author.to_lowercase())
    }

    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }
}

impl clap::FromArgMatches for Agent {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let is_typed = matches.value_source("agent") == Some(ValueSource::CommandLine);
        Ok(Self(matches.get_one::<String>("agent").filter(|_| is_typed).cloned()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|agent| *self = agent)
    }
}

impl clap::Args for Agent {
    fn augment_args(command: Command) -> Command {
        let filter = Arg::new("agent").long("agent").value_name("NAME").help("Only this agent's");
        command.mut_args(|global| if global.get_id() == "agent" { filter.clone() } else { global })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

/// An age such as `2h`, `3 days ago` or `1w2d`, a date in UTC, or an RFC 3339 time.
pub fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let text = text.trim();
    let now = jiff::Timestamp::now().to_zoned_datetime(TimeZone::UTC);
    let ago = |span: jiff::Span| now.checked_sub(span.abs());
    let in_utc = |time: jiff::civil::DateTime| time.to_zoned_datetime(TimeZone::UTC);
    let zoned = || text.parse().and_then(ago).or_else(|_| text.parse().and_then(in_utc));
    let moment = text.parse().or_else(|_| zoned().map(|it| it.timestamp()));
    moment
        .map(|moment: jiff::Timestamp| Timestamp(moment.as_millisecond()))
        .map_err(|_| "use an age such as 30m, 2h, 3d or 1w, or a date such as 2027-01-31")
}
