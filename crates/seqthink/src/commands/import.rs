//! `seqthink import`.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use seqthink_core::Error;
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
    let outcome = match imported {
        Err(Error::Store(_)) => format!("the import from {name} is unfinished, so run it again"),
        _ => format!("nothing was imported from {name}"),
    };
    report(&imported.context(outcome)?)
}

/// A pipe is copied to a file, since an import reads its input twice.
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
    for (what, chains) in [
        ("Already there in full", imported.unchanged),
        ("Given a name", imported.named),
        ("Staying in another project", imported.elsewhere),
        ("Left out, as this token does not reach their project", imported.out_of_reach),
    ] {
        if chains > 0 {
            terminal::print(&format!("{what}: {}.", count(chains, "chain")))?;
        }
    }
    for (wanted, given) in &imported.renamed {
        terminal::print(&format!(
            "Another chain is named {wanted:?}, so the imported one is {given:?}."
        ))?;
    }
    Ok(())
}
