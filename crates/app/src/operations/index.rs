//! Upkeep of the whole store, which servers otherwise do while idle.

use seqthink_core::Result;
use seqthink_core::context::Context;
use seqthink_core::search::{self, IndexProgress};
use seqthink_core::store::Store;
use serde::{Deserialize, Serialize};

use super::{Operation, Permission};

#[derive(Serialize, Deserialize)]
pub enum Index {
    /// Makes every entry pending again.
    Rebuild,
    /// Indexes one batch of pending entries. After the last, finishes any wipe that `rm` left.
    Continue,
}

impl Operation for Index {
    type Reply = IndexProgress;

    fn permission(&self) -> Permission {
        Permission::Admin
    }

    fn run(&self, store: &mut dyn Store, _: &Context) -> Result<IndexProgress> {
        if let Self::Rebuild = self {
            search::rebuild_index(store)?;
            return Ok(IndexProgress { entries: 0, has_more: true });
        }
        let progress = search::index_batch(store, None, search::BATCH_ENTRIES)?;
        if !progress.has_more {
            while store.continue_wipe()? {}
            store.finish_wipe()?;
        }
        Ok(progress)
    }
}
