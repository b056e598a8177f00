//! The options by which `list`, `tail` and the viewer choose what to show.

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use jiff::tz::TimeZone;
use seqthink_app::Backend;
use seqthink_app::operations::ListChains;
use seqthink_core::model::{Chain, Status, Timestamp};

/// Which chains to list. Times are those of a chain's last entry.
pub struct Chains {
    /// With none, any.
    pub statuses: Vec<Status>,
    pub agent: Agent,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Chains {
    pub fn is_set(&self) -> bool {
        !self.statuses.is_empty() || self.agent.0.is_some() || self.since.or(self.until).is_some()
    }

    /// The request's chains that match. It must ask for the latest first.
    pub fn read(
        &self,
        backend: &Backend,
        request: ListChains,
    ) -> impl Iterator<Item = seqthink_core::Result<Chain>> {
        (backend.chains(request))
            .take_while(|it| !it.as_ref().is_ok_and(|it| Some(it.recency) < self.since))
            .filter(|it| it.as_ref().map_or(true, |chain| self.matches(chain)))
    }

    fn matches(&self, Chain { head, .. }: &Chain) -> bool {
        (self.statuses.is_empty() || self.statuses.contains(&head.status))
            && head.authors.iter().any(|tip| self.agent.matches(&tip.author))
            && Some(head.updated_at) >= self.since
            && self.until.is_none_or(|until| head.updated_at < until)
    }
}

/// `--agent` as a filter. `SEQTHINK_AGENT` says who writes, and must not hide what others wrote, so
/// only the command line counts.
#[derive(Clone)]
pub struct Agent(pub Option<String>);

impl Agent {
    pub fn matches(&self, author: &str) -> bool {
        self.0.as_ref().is_none_or(|wanted| wanted.to_lowercase() == author.to_lowercase())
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
