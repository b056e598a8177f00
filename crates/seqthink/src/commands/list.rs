//! `seqthink list`.

use std::collections::HashMap;
use std::io::{self, Write};

use anstyle::Style;
use anyhow::Result;
use seqthink_core::model::{Chain, ProjectId, Status, Timestamp};
use unicode_width::UnicodeWidthStr;

use seqthink_app::operations::{ListChains, ListProjects, Projects};
use seqthink_app::settings::Settings;
use seqthink_app::{Backend, system, terminal};
use seqthink_view::render::screen::{self, DIM, NAME, PLAIN, Screen};
use seqthink_view::render::{filter, json, projects, wording};

/// The columns are sized to fit this many rows, so that the rest need not be held.
const MEASURED_ROWS: usize = 200;
/// A chain's name is printed whole all the same, so that it can be copied.
const WIDEST_COLUMN: usize = 32;
const NARROWEST_TITLE: usize = 24;
const GAP: usize = 2;

#[derive(clap::Args)]
pub struct Args {
    /// Only chains with one of these statuses
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
    status: Vec<Wanted>,
    #[command(flatten)]
    agent: filter::Agent,
    /// Only chains last written to since then: an age such as 2h or 3d, or a date
    #[arg(long, alias = "newer-than", value_name = "WHEN", value_parser = filter::moment)]
    since: Option<Timestamp>,
    /// Only chains last written to before then
    #[arg(long, alias = "older-than", value_name = "WHEN", value_parser = filter::moment)]
    until: Option<Timestamp>,
    /// At most this many chains
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// List every project in the store
    #[arg(long)]
    all_projects: bool,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    screen: screen::Options,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Wanted {
    /// More steps are expected
    Open,
    /// The last step said that no other follows
    Finished,
    /// It ends in a conclusion
    Concluded,
}

impl Args {
    fn filter(&self) -> filter::Chains {
        let status = |wanted: &Wanted| match wanted {
            Wanted::Open => Status::Open,
            Wanted::Finished => Status::Finished,
            Wanted::Concluded => Status::Concluded,
        };
        let statuses = self.status.iter().map(status).collect();
        filter::Chains { statuses, agent: self.agent.clone(), since: self.since, until: self.until }
    }
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let backend = &Backend::open(settings)?;
    let (filter, projects) = (args.filter(), Projects::all_if(args.all_projects));
    let chains = filter.read(backend, ListChains { projects, ..ListChains::default() });
    let chains = chains.take(args.limit.unwrap_or(usize::MAX));
    if args.json {
        let (mut out, mut array) = (terminal::stdout(), json::Array::default());
        for chain in chains {
            array.push(&mut out, &json::ChainSummary::of_chain(&chain?))?;
        }
        array.close(&mut out)?;
        writeln!(out)?;
        return Ok(out.flush()?);
    }
    let projects = projects::told_apart(backend, backend.run(ListProjects)?)?;
    let has_chains = !projects.is_empty();
    let labels =
        args.all_projects.then(|| projects.into_iter().map(|it| (it.id, it.label)).collect());
    let mut table = Table::new(Screen::new(&args.screen), labels);
    for chain in chains {
        table.push(&chain?)?;
    }
    if table.finish()? || args.limit == Some(0) {
        return Ok(());
    }
    let hint = match (has_chains, filter.is_set()) {
        (false, _) => "No chains yet. Connect an agent with `seqthink setup`.",
        (true, true) => "No chain matches.",
        (true, false) => "This project has no chains yet. See the others with --all-projects.",
    };
    anstream::eprintln!("{hint}");
    Ok(())
}

type Cells = Vec<(Style, String)>;

struct Table {
    screen: Screen,
    out: Box<dyn Write>,
    /// Each project's label, if the table has a column for them.
    labels: Option<HashMap<ProjectId, String>>,
    now: Timestamp,
    waiting: Vec<Cells>,
    /// The measured widths of the columns before the title; `None` for one that does not fit.
    widths: Vec<Option<usize>>,
}

impl Table {
    fn new(screen: Screen, labels: Option<HashMap<ProjectId, String>>) -> Self {
        let (out, now) = (screen.out(), system::now());
        Self { screen, out, labels, now, waiting: Vec::new(), widths: Vec::new() }
    }

    fn push(&mut self, chain: &Chain) -> io::Result<()> {
        let head = &chain.head;
        let project =
            self.labels.as_ref().map(|it| it.get(&chain.project).unwrap_or(&chain.project.0));
        // A name finds its chain only from within its own project.
        let handle = if project.is_some() { chain.id.to_string() } else { chain.handle() };
        let cells = [
            Some((NAME, handle)),
            project.map(|label| (PLAIN, label.clone())),
            Some((screen::status_style(head.status), head.status.to_string())),
            Some((DIM, wording::age(head.updated_at, self.now))),
            Some((DIM, head.steps.to_string())),
            Some((DIM, wording::authors(head))),
            Some((PLAIN, head.title.clone())),
        ];
        let cells = cells.into_iter().flatten().map(|(style, text)| (style, screen::flat(&text)));
        self.waiting.push(cells.collect());
        if self.waiting.len() == MEASURED_ROWS { self.print_waiting() } else { Ok(()) }
    }

    /// Says whether there were any rows.
    fn finish(mut self) -> io::Result<bool> {
        if !self.waiting.is_empty() {
            self.print_waiting()?;
        }
        self.out.flush()?;
        Ok(!self.widths.is_empty())
    }

    fn print_waiting(&mut self) -> io::Result<()> {
        if self.widths.is_empty() {
            let names = ["CHAIN", "PROJECT", "STATUS", "UPDATED", "STEPS", "AGENT", "TITLE"];
            let names = names.into_iter().filter(|&it| it != "PROJECT" || self.labels.is_some());
            self.waiting.insert(0, names.map(|name| (DIM.underline(), name.into())).collect());
            self.measure();
        }
        std::mem::take(&mut self.waiting).iter().try_for_each(|cells| self.print(cells))
    }

    fn measure(&mut self) {
        let widest = |column: usize| {
            let widths = self.waiting.iter().map(|cells| cells[column].1.width());
            widths
                .filter(|&width| column > 0 || width <= WIDEST_COLUMN)
                .max()
                .min(Some(WIDEST_COLUMN))
                .unwrap_or(0)
        };
        let mut used = NARROWEST_TITLE;
        let fit = |column| {
            used += widest(column) + GAP;
            (column == 0 || used <= self.screen.width).then(|| widest(column))
        };
        self.widths = (0..self.waiting[0].len() - 1).map(fit).collect();
    }

    fn print(&mut self, cells: &Cells) -> io::Result<()> {
        let mut used = 0;
        for (column, ((style, text), width)) in cells.iter().zip(&self.widths).enumerate() {
            let Some(width) = width else { continue };
            let text = &screen::cut(text, if column == 0 { usize::MAX } else { WIDEST_COLUMN });
            let padding = width.saturating_sub(text.width()) + GAP;
            used += text.width() + padding;
            write!(self.out, "{}{:padding$}", self.screen.paint(*style, text), "")?;
        }
        let room = self.screen.width.saturating_sub(used);
        let title =
            cells.last().map(|(style, it)| self.screen.paint(*style, &screen::cut(it, room)));
        writeln!(self.out, "{}", title.unwrap_or_default())
    }
}
