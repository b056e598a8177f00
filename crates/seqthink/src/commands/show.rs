//! `seqthink show`.

use std::io::Write;

use anyhow::Result;
use seqthink_core::answer::Artifact;
use seqthink_core::model::Timestamp;
use seqthink_core::read::Target;

use seqthink_app::operations::Found;
use seqthink_app::settings::Settings;
use seqthink_app::{Backend, system, terminal};
use seqthink_view::render::rows::{self, MAX_LANES};
use seqthink_view::render::screen::{self, BOLD, DIM, NAME, PLAIN, Screen};
use seqthink_view::render::{json, text, wording};

/// The graph gets a lane for each this many columns of the screen.
const COLUMNS_PER_LANE: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A chain's name or id, or an artifact's id. The start of an id will do
    id: String,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    screen: screen::Options,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let backend = &Backend::open(settings)?;
    let Found { target, ancestors } = rows::find(backend, args.id)?;
    if args.json {
        return print_json(backend, &target);
    }
    let (screen, now) = (Screen::new(&args.screen), system::now());
    let mut out = screen.out();
    writeln!(out, "{}\n", header(screen, &target, &ancestors, now).join("\n"))?;
    let lanes = (screen.width / COLUMNS_PER_LANE).min(MAX_LANES);
    for row in rows::all(backend, &target, lanes) {
        text::draw(&mut out, screen, &row?, now)?;
    }
    Ok(out.flush()?)
}

fn header(screen: Screen, target: &Target, ancestors: &[Artifact], now: Timestamp) -> Vec<String> {
    let (chain, status) = (target.chain(), target.status());
    let mut facts = vec![
        (NAME, chain.name.clone().unwrap_or_default()),
        (NAME, target.id()),
        (screen::status_style(status), status.to_string()),
    ];
    facts.extend(wording::size(&chain.head).into_iter().map(|size| (DIM, size)));
    facts.push((DIM, wording::authors(&chain.head)));
    facts.push((DIM, wording::age(target.updated_at(), now)));
    let mut lines = screen.flow(&[(BOLD, target.title().into())], screen.width);
    lines.extend(screen.flow(&facts, screen.width));
    for Artifact { conclusion, .. } in ancestors {
        let title = (PLAIN, format!("Builds on: {}", conclusion.title));
        lines.extend(screen.flow(&[title, (DIM, conclusion.artifact.to_string())], screen.width));
    }
    if let Some(missing) = chain.continues.filter(|_| ancestors.is_empty()) {
        let text = format!("Builds on: {missing}, which is not in this store");
        lines.extend(screen.wrap(PLAIN, &text, screen.width));
    }
    lines
}

fn print_json(backend: &Backend, target: &Target) -> Result<()> {
    let (mut out, mut entries) = (terminal::stdout(), json::Array::default());
    let summary = json::string(&json::ChainSummary::of(target));
    write!(out, "{},\"entries\":", summary.strip_suffix('}').unwrap_or(&summary))?;
    for note in backend.entries(target) {
        entries.push(&mut out, &json::Annotated::from(&note?))?;
    }
    entries.close(&mut out)?;
    writeln!(out, "}}")?;
    Ok(out.flush()?)
}
