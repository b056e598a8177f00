//! Upkeep of the whole store, which servers otherwise do while idle.

use seqthink_core::context::Context;
use seqthink_core::meaning::Batch;
use seqthink_core::search::{self, IndexProgress};
use seqthink_core::store::Store;
use seqthink_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Operation, Permission};
use crate::system;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Index {
    /// Makes every entry pending again.
    Rebuild,
    /// Indexes one batch of pending entries. After the last, finishes any wipe that `rm` left.
    Continue,
    /// Gives one batch of entries their vectors, if the store's side has a model.
    Embed,
}

impl Operation for Index {
    type Reply = IndexProgress;

    fn permission(&self) -> Permission {
        Permission::Admin
    }

    fn run(&self, store: &mut dyn Store, context: &Context) -> Result<IndexProgress> {
        if let Self::Rebuild = self {
            search::rebuild_index(store)?;
            return Ok(IndexProgress { entries: 0, has_more: true });
        }
        if let Self::Embed = self {
            return embed(store, context);
        }
        let progress = search::index_batch(store, None, search::BATCH_ENTRIES)?;
        if !progress.has_more {
            while store.continue_wipe()? {}
            store.finish_wipe()?;
        }
        Ok(progress)
    }
}

fn embed(store: &mut dyn Store, context: &Context) -> Result<IndexProgress> {
    if let Some(embedder) = context.scope.embedder.as_deref()
        && let Some(model) = embedder.model()
        && let Some(batch) = Batch::seize(store, model, system::now())?
    {
        let entries = batch.entries();
        let embedded = batch.embed(embedder).map_err(|cause| {
            Error::Invalid(format!(
                "Words are indexed, but not meaning: {cause}. See `seqthink model`."
            ))
        })?;
        embedded.save(store)?;
        return Ok(IndexProgress { entries, has_more: true });
    }
    Ok(IndexProgress::default())
}
