//! `seqthink rm`.

use anyhow::{Result, bail};
use seqthink_core::model::{MarkKind, Position};
use seqthink_core::read;
use seqthink_core::store::{Access, MarkBy};
use seqthink_core::text::count;

use crate::settings::Settings;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A chain's name or id, or the id of one of its artifacts
    id: String,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let mut store = settings.open_existing_store()?;
    let mut transaction = store.begin(Access::Read)?;
    let chain =
        read::find_by_prefix(&mut *transaction, &settings.scope(), &args.id)?.chain().clone();
    let everything = MarkBy::Subject(chain.key, Position::FIRST..=chain.head.last);
    let copies = transaction.marks(MarkKind::Upload, everything, usize::MAX)?;
    drop(transaction);

    let (steps, artifacts) =
        (count(chain.head.steps, "step"), count(chain.head.conclusions, "artifact"));
    let what =
        format!("chain {} ({:?}), with {steps} and {artifacts}", chain.handle(), chain.head.title);
    if !args.yes && !terminal::confirm(&format!("Remove {what}?"))? {
        bail!("nothing was removed; answer y, or pass --yes");
    }
    store.remove_chain(chain.key)?;
    terminal::print(&format!("Removed {what}."))?;
    for copy in copies {
        terminal::print(&format!("A copy remains in ZeroDB as artifact {}.", copy.label))?;
    }
    Ok(())
}
