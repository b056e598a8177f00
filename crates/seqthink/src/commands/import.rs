//! `seqthink import`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use seqthink_core::limits::MESSAGE_BYTES;
use seqthink_core::model::Project;
use seqthink_core::store::{Access, Store};
use seqthink_core::text::count;
use seqthink_core::transfer::{Imported, Importer};

use crate::settings::Settings;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A file from `export --format jsonl`, or - for standard input
    file: PathBuf,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let name = args.file.display();
    let file = open(&args.file).with_context(|| format!("cannot read {name}"))?;
    let progress = indicatif::ProgressBar::new(file.metadata()?.len());
    let mut store = settings.store()?.open()?;
    let imported =
        import(BufReader::new(progress.wrap_read(file)), &mut *store, &settings.project());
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

fn import(mut input: impl BufRead, store: &mut dyn Store, project: &Project) -> Result<Imported> {
    let mut transaction = store.begin(Access::Write)?;
    let mut importer = Importer::new(&mut *transaction, project);
    let mut line = String::new();
    for number in 1u64.. {
        line.clear();
        let at_line = || format!("line {number}");
        let length = input
            .by_ref()
            .take(MESSAGE_BYTES as u64 + 1)
            .read_line(&mut line)
            .with_context(at_line)?;
        ensure!(
            length <= MESSAGE_BYTES,
            "line {number} is over the limit of {} MiB",
            MESSAGE_BYTES >> 20
        );
        match line.trim_start_matches('\u{feff}').trim() {
            _ if length == 0 => break,
            "" => {}
            line => importer.line(line).with_context(at_line)?,
        }
    }
    let imported = importer.finish()?;
    transaction.commit()?;
    Ok(imported)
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
