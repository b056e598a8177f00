//! `seqthink export`.

use std::io::Write;

use anyhow::Result;
use seqthink_core::read::{self, Target};
use seqthink_core::store::{Access, ChainOrder, Transaction};
use seqthink_core::transfer;

use crate::settings::Settings;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A chain's name or id, or an artifact's id [default: the whole project]
    id: Option<String>,
    #[arg(long, value_enum, default_value_t = Format::Jsonl)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Everything, for `import`
    Jsonl,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let (scope, mut store) = (settings.scope(), settings.open_existing_store()?);
    let transaction = &mut *store.begin(Access::Read)?;
    let mut out = terminal::stdout();
    let mut export = |transaction: &mut dyn Transaction, target: Target| match args.format {
        Format::Jsonl => {
            transfer::export(transaction, &target, |line| anyhow::Ok(writeln!(out, "{line}")?))
        }
    };
    match &args.id {
        Some(id) => {
            let target = read::find_by_prefix(transaction, &scope, id)?;
            export(transaction, target)?;
        }
        None => {
            let order = ChainOrder::Created { after: None };
            read::each_chain(transaction, Some(&scope.project.id), order, |transaction, chain| {
                export(transaction, Target::Chain(chain)).map(|()| true)
            })?;
        }
    }
    Ok(out.flush()?)
}
