//! `seqthink brief`.

use anyhow::Result;
use seqthink_core::store::Access;
use seqthink_core::{brief, read};
use serde_json::json;

use crate::settings::Settings;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A chain's name or id, or an artifact's id [default: the whole project]
    id: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let (scope, mut store) = (settings.scope(), settings.open_existing_store()?);
    let transaction = &mut *store.begin(Access::Read)?;
    let target = args.id.map(|id| read::find_by_prefix(transaction, &scope, &id)).transpose()?;
    let brief = match &target {
        Some(target) => brief::of_chain(transaction, &scope, target)?,
        None => brief::of_project(transaction, &scope)?,
    };
    if args.json {
        let chain = target.as_ref().map(read::Target::chain);
        let project = chain.map_or(&scope.project.id, |chain| &chain.project);
        let chain_id = chain.map(|chain| chain.id);
        return Ok(terminal::print_json(
            &json!({ "project": project, "chain_id": chain_id, "brief": brief }),
        )?);
    }
    Ok(terminal::print(&brief)?)
}
