//! `seqthink show`.

use std::io::Write;

use anyhow::Result;
use seqthink_core::model::Position;
use seqthink_core::read::{self, Walk};
use seqthink_core::store::Access;
use serde_json::json;

use crate::settings::Settings;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A chain's name or id, or an artifact's id
    id: String,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let mut store = settings.open_existing_store()?;
    let transaction = &mut *store.begin(Access::Read)?;
    let target = read::find_by_prefix(transaction, &settings.scope(), &args.id)?;
    if args.json {
        let mut entries = Vec::new();
        Walk::new(&target, Position::FIRST).each(transaction, |note| {
            entries.push(note.entry);
            anyhow::Ok(())
        })?;
        return Ok(terminal::print_json(
            &json!({ "chain_id": target.chain().id, "entries": entries }),
        )?);
    }
    let mut out = terminal::stdout();
    read::transcript(transaction, &target, |text| {
        anyhow::Ok(out.write_all(terminal::safe(text).as_bytes())?)
    })?;
    Ok(out.flush()?)
}
