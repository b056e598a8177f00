//! `seqthink export`.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use seqthink_core::context::Scope;
use seqthink_core::read::{self, Target};
use seqthink_core::store::{Access, ChainOrder, Transaction};
use seqthink_core::transfer;

use crate::render::{adr, html, markdown, mermaid, rows};
use crate::settings::Settings;
use crate::terminal;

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
    let (scope, mut store) = (settings.scope(), settings.open_existing_store()?);
    let transaction = &mut *store.begin(Access::Read)?;
    let chosen = args.id.map(|id| rows::find(transaction, &scope, &id)).transpose()?;
    if args.format == Format::Mermaid && chosen.is_none() {
        bail!("a diagram shows one chain: give its name or id, which `seqthink list` prints");
    }
    let mut export = Export { format: args.format, scope, chosen, bar: ProgressBar::hidden() };
    // On a screen that shows the export itself, a bar would be in the way.
    if io::stderr().is_terminal() && !io::stdout().is_terminal() {
        export.show_progress(transaction)?;
    }
    let mut out = terminal::stdout();
    export.write_all(&mut out, transaction)?;
    Ok(out.flush()?)
}

struct Export {
    format: Format,
    scope: Scope,
    chosen: Option<Target>,
    bar: ProgressBar,
}

impl Export {
    fn each_target(
        &self,
        transaction: &mut dyn Transaction,
        mut visit: impl FnMut(&mut dyn Transaction, &Target) -> Result<()>,
    ) -> Result<()> {
        if let Some(target) = &self.chosen {
            return visit(transaction, target);
        }
        let order = ChainOrder::Created { after: None };
        read::each_chain(transaction, Some(&self.scope.project.id), order, |transaction, chain| {
            visit(transaction, &Target::Chain(chain)).map(|()| true)
        })
    }

    fn show_progress(&mut self, transaction: &mut dyn Transaction) -> Result<()> {
        let mut entries = 0;
        self.each_target(transaction, |_, target| {
            entries += u64::from(target.end().0);
            Ok(())
        })?;
        if entries >= ENTRIES_WORTH_A_BAR {
            let style = ProgressStyle::with_template("Exporting {wide_bar} {percent}%")?;
            self.bar =
                ProgressBar::new(entries).with_style(style).with_finish(ProgressFinish::AndClear);
        }
        Ok(())
    }

    fn write_all(&self, out: &mut dyn Write, transaction: &mut dyn Transaction) -> Result<()> {
        if self.format == Format::Html {
            html::open(out, self.chosen.as_ref().map_or(&self.scope.project.label, Target::title))?;
        }
        let mut done = 0;
        self.each_target(transaction, |transaction, target| {
            if done > 0 && matches!(self.format, Format::Md | Format::Adr) {
                writeln!(out, "\n---\n")?;
            }
            self.write(out, transaction, target)?;
            done += u64::from(target.end().0);
            self.bar.set_position(done);
            Ok(())
        })?;
        if self.format == Format::Html {
            html::close(out)?;
        }
        Ok(())
    }

    fn write(
        &self,
        out: &mut dyn Write,
        transaction: &mut dyn Transaction,
        target: &Target,
    ) -> Result<()> {
        let progress = &|| self.bar.inc(1);
        match self.format {
            Format::Md => read::transcript(transaction, target, |section| {
                progress();
                Ok(out.write_all(markdown::defuse(section).as_bytes())?)
            }),
            Format::Adr => adr::write(out, transaction, &self.scope, target, progress),
            Format::Mermaid => mermaid::write(out, transaction, target, progress),
            Format::Html => html::write(out, transaction, &self.scope, target, progress),
            Format::Jsonl => transfer::export(transaction, target, |line| {
                progress();
                Ok(writeln!(out, "{}", terminal::safe_json(line))?)
            }),
        }
    }
}
