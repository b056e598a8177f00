//! `seqthink list`.

use anyhow::Result;
use seqthink_core::read;
use seqthink_core::store::{Access, ChainOrder};
use serde_json::json;

use crate::settings::Settings;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let mut store = settings.open_existing_store()?;
    let order = ChainOrder::Recent { before: None };
    let mut rows = Vec::new();
    read::each_chain(
        &mut *store.begin(Access::Read)?,
        Some(&settings.project().id),
        order,
        |_, chain| {
            let head = &chain.head;
            if args.json {
                rows.push(json!({ "chain_id": chain.id, "name": chain.name, "title": head.title, "status": head.status, "step_count": head.steps }));
            } else {
                terminal::print(&format!("{}  {}  {}", chain.handle(), head.status, head.title))?;
            }
            anyhow::Ok(true)
        },
    )?;
    if args.json {
        terminal::print_json(&rows)?;
    }
    Ok(())
}
