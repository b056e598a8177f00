//! `seqthink import`.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use seqthink_core::text::count;
use seqthink_core::transfer::Imported;

use seqthink_app::operations::{Import, Lines};
use seqthink_app::settings::Settings;
use seqthink_app::{Backend, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A file from `export --format jsonl`, or - for standard input
    file: PathBuf,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let name = args.file.display();
    let file = open(&args.file).with_context(|| format!("cannot read {name}"))?;
    let progress = indicatif::ProgressBar::new(file.metadata()?.len());
    let lines = Lines::new(BufReader::new(progress.wrap_read(file)));
    let imported = Backend::open(settings)?.run(Import { lines, unless_known: None });
    progress.finish_and_clear();
    report(&imported.with_context(|| format!("nothing was imported from {name}"))?)
}

/// A pipe is drained first, so that the store's write lock never waits on another program.
fn open(path: &Path) -> io::Result<File> {
    let mut pipe: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ if path.metadata()?.is_file() => return File::open(path),
        _ => Box::new(File::open(path)?),
    };
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut pipe, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

fn report(imported: &Imported) -> Result<()> {
    let entries = if imported.entries == 1 {
        "1 entry".into()
    } else {
        format!("{} entries", imported.entries)
    };
    terminal::print(&format!("Imported {entries} into {}.", count(imported.chains, "chain")))?;
    if imported.unchanged > 0 {
        terminal::print(&format!(
            "Already there in full: {}.",
            count(imported.unchanged, "chain")
        ))?;
    }
    if imported.elsewhere > 0 {
        terminal::print(&format!(
            "Staying in another project: {}.",
            count(imported.elsewhere, "chain")
        ))?;
    }
    for (wanted, given) in &imported.renamed {
        terminal::print(&format!(
            "Another chain is named {wanted:?}, so the imported one is {given:?}."
        ))?;
    }
    Ok(())
}
