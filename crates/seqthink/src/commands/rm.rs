//! `seqthink rm`.

use anyhow::{Result, bail};
use seqthink_core::text::count;

use seqthink_app::operations::{Find, Remove};
use seqthink_app::settings::Settings;
use seqthink_app::{Backend, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A chain's name or id, or the id of one of its artifacts
    id: String,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let backend = Backend::open(settings)?;
    let chain = backend.run(Find(args.id))?.target.chain().clone();
    let (steps, artifacts) =
        (count(chain.head.steps, "step"), count(chain.head.conclusions, "artifact"));
    let what =
        format!("chain {} ({:?}), with {steps} and {artifacts}", chain.handle(), chain.head.title);
    if !args.yes && !terminal::confirm(&format!("Remove {what}?"))? {
        bail!("nothing was removed; answer y, or pass --yes");
    }
    let copies = backend.run(Remove(chain.id))?;
    terminal::print(&format!("Removed {what}."))?;
    for copy in copies {
        terminal::print(&format!("A copy remains in ZeroDB as artifact {copy}."))?;
    }
    Ok(())
}
