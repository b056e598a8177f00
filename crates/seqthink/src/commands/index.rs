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
    let mut total = 0;
    loop {
        let progress = backend.run(Index::Continue)?;
        total += progress.entries;
        if !progress.has_more {
            break;
        }
        if std::io::stderr().is_terminal() {
            // The next line is longer, and is written over this one.
            anstream::eprint!("Indexed {total}...\r");
        }
    }
    let noun = if total == 1 { "entry" } else { "entries" };
    Ok(terminal::print(&format!("Indexed {total} {noun}. The index is up to date."))?)
}
