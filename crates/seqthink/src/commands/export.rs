//! `seqthink export`.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use seqthink_core::read::Target;
use seqthink_core::store::StatusChange;
use seqthink_core::{Error, text, transfer};

use seqthink_app::operations::{CurrentProject, Find, Found, ListChains, Order, ReadEntries};
use seqthink_app::settings::Settings;
use seqthink_app::{Backend, terminal};
use seqthink_view::render::{adr, html, markdown, mermaid, rows};

/// A smaller export is over before a progress bar could be read.
const ENTRIES_WORTH_A_BAR: u64 = 2_000;

#[derive(clap::Args)]
pub struct Args {
    /// A chain's name or id, or an artifact's id. The start of an id will do [default: the whole project]
    id: Option<String>,
    /// What to write
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Jsonl)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Every step, as Markdown
    #[value(alias = "markdown")]
    Md,
    /// A decision record: context, options tried, decision
    Adr,
    /// One chain's graph, as a Mermaid flowchart
    Mermaid,
    /// One self-contained page, with the graph as SVG
    Html,
    /// Everything, for `import`
    Jsonl,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let (backend, format) = (&Backend::open(settings)?, args.format);
    let chosen = args.id.map(|id| rows::find(backend, id)).transpose()?;
    if format == Format::Mermaid && chosen.is_none() {
        bail!("a diagram shows one chain: give its name or id, which `seqthink list` prints");
    }
    let (bar, mut out) = (progress_bar(backend, chosen.as_ref())?, terminal::stdout());
    if format == Format::Html {
        match &chosen {
            Some(found) => html::open(&mut out, found.target.title())?,
            None => html::open(&mut out, &backend.run(CurrentProject)?.label)?,
        }
    }
    let mut done = 0;
    let mut export = |found: Found| {
        if done > 0 && matches!(format, Format::Md | Format::Adr) {
            writeln!(out, "\n---\n")?;
        }
        write(&mut out, format, backend, &found, &|| bar.inc(1))?;
        done += u64::from(found.target.end().0);
        bar.set_position(done);
        anyhow::Ok(())
    };
    match chosen {
        Some(found) => export(found)?,
        None => {
            for chain in backend.chains(every_chain()) {
                match rows::find(backend, chain?.id.to_string()) {
                    // It was removed while the reader was busy with the chains before it.
                    Err(Error::NotFound(_)) => {}
                    found => export(found?)?,
                }
            }
        }
    }
    if format == Format::Html {
        html::close(&mut out)?;
    }
    Ok(out.flush()?)
}

fn every_chain() -> ListChains {
    ListChains { order: Order::OldestFirst, ..ListChains::default() }
}

fn progress_bar(backend: &Backend, chosen: Option<&Found>) -> Result<ProgressBar> {
    // On a screen that shows the export itself, a bar would be in the way.
    let entries = match chosen {
        _ if !io::stderr().is_terminal() || io::stdout().is_terminal() => 0,
        Some(found) => found.target.end().0.into(),
        None => (backend.chains(every_chain()))
            .try_fold(0, |sum, chain| chain.map(|it| sum + u64::from(it.head.last.0)))?,
    };
    if entries < ENTRIES_WORTH_A_BAR {
        return Ok(ProgressBar::hidden());
    }
    let style = ProgressStyle::with_template("Exporting {wide_bar} {percent}%")?;
    Ok(ProgressBar::new(entries).with_style(style).with_finish(ProgressFinish::AndClear))
}

fn write(
    out: &mut dyn Write,
    format: Format,
    backend: &Backend,
    found: &Found,
    progress: &dyn Fn(),
) -> Result<()> {
    let target = &found.target;
    match format {
        Format::Md => markdown::write(out, backend, target, progress),
        Format::Adr => adr::write(out, backend, found, progress),
        Format::Mermaid => mermaid::write(out, backend, target, progress),
        Format::Html => html::write(out, backend, found, progress),
        Format::Jsonl => {
            let target = &with_later_corrections(backend, target)?;
            writeln!(out, "{}", terminal::safe_json(&transfer::header(target)))?;
            backend.entries(target).try_for_each(|note| {
                progress();
                Ok(writeln!(out, "{}", terminal::safe_json(&text::json(&note?.entry)))?)
            })
        }
    }
}

/// An artifact goes with its whole chain if part of it was revised or withdrawn later, or an import
/// would take that part to stand.
fn with_later_corrections(backend: &Backend, target: &Target) -> Result<Target> {
    let whole = backend.run(Find(target.chain().id.to_string()))?.target;
    for page in backend.pages(ReadEntries::new(&whole, target.end().next()..=whole.end())) {
        let notes = page?.notes;
        if notes
            .iter()
            .filter_map(|it| StatusChange::of(&it.entry))
            .any(|it| it.step <= target.end())
        {
            return Ok(whole);
        }
    }
    Ok(target.clone())
}
