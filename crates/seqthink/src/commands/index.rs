//! `seqthink index`.

use std::io::IsTerminal;

use anyhow::Result;

use crate::terminal;
use seqthink_app::Backend;
use seqthink_app::operations::Index;
use seqthink_app::settings::Settings;

#[derive(clap::Args)]
pub struct Args {
    /// Discard the index first, and index every entry again
    #[arg(long)]
    rebuild: bool,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let backend = Backend::open(settings)?;
    if args.rebuild {
        backend.run(Index::Rebuild)?;
    }
    let indexed = finish(&backend, Index::Continue, "Indexed")?;
    let noun = if indexed == 1 { "entry" } else { "entries" };
    let embedded = match finish(&backend, Index::Embed, "Embedded")? {
        0 => String::new(),
        count => format!(", and embedded {count}"),
    };
    Ok(terminal::print(&format!("Indexed {indexed} {noun}{embedded}. The index is up to date."))?)
}

/// Runs batches until none is left, and counts their entries.
fn finish(backend: &Backend, batch: Index, verb: &str) -> Result<usize> {
    let mut total = 0;
    loop {
        let progress = backend.run(batch)?;
        total += progress.entries;
        if !progress.has_more {
            return Ok(total);
        }
        if std::io::stderr().is_terminal() {
            // The next line is longer, and is written over this one.
            anstream::eprint!("{verb} {total}...\r");
        }
    }
}
