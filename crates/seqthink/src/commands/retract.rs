//! `seqthink retract`.

use std::sync::Arc;

use anyhow::Result;
use seqthink_core::answer::Answer;
use seqthink_core::call::Call;
use seqthink_core::context::Context;
use seqthink_core::model::StepNumber;
use seqthink_core::store::Access;
use seqthink_core::{Engine, Request, read};

use crate::settings::Settings;
use crate::system::SystemEnv;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The chain's name or id
    id: String,
    /// The number of the step that recorded the decision or dead end
    step: u32,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let (scope, mut store) = (Arc::new(settings.scope()), settings.open_existing_store()?);
    let chain =
        read::find_by_prefix(&mut *store.begin(Access::Read)?, &scope, &args.id)?.chain().key;
    let context =
        Context { scope, author: settings.agent().unwrap_or("user".into()), caller: None };
    let request = Request { context, call: Call::Retract(chain, StepNumber(args.step)) };
    if let Answer::Step(revision) =
        Engine::default().run_one(&mut *store, &mut SystemEnv, request)?
    {
        terminal::print(&revision.step.text)?;
    }
    Ok(())
}
