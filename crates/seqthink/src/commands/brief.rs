//! `seqthink brief`.

use anyhow::Result;

use seqthink_app::operations::Brief;
use seqthink_app::settings::Settings;
use seqthink_app::{Backend, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A chain's name or id, or an artifact's id [default: the whole project]
    id: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let reply = Backend::open(settings)?.run(Brief { id: args.id })?;
    Ok(if args.json { terminal::print_json(&reply) } else { terminal::print(&reply.brief) }?)
}
