//! The search index, in FTS5.

use rusqlite::Connection;
use seqthink_core::model::ChainKey;
use seqthink_core::search::SearchIndex;
use seqthink_core::store::StoreResult;

use super::transaction::SqliteTransaction;
use super::{Fault, SqliteStore};

impl SearchIndex for SqliteTransaction<'_> {}

pub fn index_pending(_store: &SqliteStore, _limit: usize) -> StoreResult<bool> {
    Ok(false)
}

/// Runs inside the transaction that removes the chain, while its entries are still there.
pub fn remove_chain(_db: &Connection, _chain: ChainKey) -> Result<(), Fault> {
    Ok(())
}
