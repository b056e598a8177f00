//! The SQLite store: one file, shared by many processes.

mod fault;
mod findings;
mod journal;
mod open;
mod projects;
mod schema;
mod search;
mod tokens;
mod transaction;

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use seqthink_core::model::ChainKey;
use seqthink_core::store::{Access, Store, StoreResult, Transaction};

use self::fault::Fault;
use self::transaction::SqliteTransaction;
use crate::rows::places_of;

pub struct SqliteStore {
    connection: Connection,
    path: PathBuf,
    inodes: [u64; 2],
}

impl SqliteStore {
    pub fn open(path: &Path) -> StoreResult<Self> {
        let connection = open::connect(path).map_err(|fault| fault.in_file(path))?;
        Ok(Self { connection, path: path.to_owned(), inodes: inodes(path) })
    }

    /// Writes to a deleted file succeed and then vanish, so they must not be acknowledged.
    fn check_not_moved(&self) -> Result<(), Fault> {
        if inodes(&self.path) == self.inodes { Ok(()) } else { Err(Fault::Moved) }
    }

    /// Runs SQL, and names the file if it fails.
    fn run<T>(&self, job: impl FnOnce(&Connection) -> Result<T, Fault>) -> StoreResult<T> {
        job(&self.connection).map_err(|fault| fault.in_file(&self.path))
    }
}

impl Store for SqliteStore {
    fn begin(&mut self, access: Access) -> StoreResult<Box<dyn Transaction + '_>> {
        Ok(Box::new(SqliteTransaction::begin(self, access)?))
    }

    fn index_pending(&mut self, limit: usize) -> StoreResult<bool> {
        search::index_pending(self, limit)
    }

    fn remove_chain(&mut self, chain: ChainKey) -> StoreResult<()> {
        let transaction = Box::new(SqliteTransaction::begin(self, Access::Write)?);
        self.run(|db| {
            let places = places_of(chain);
            search::remove_chain(db, chain)?;
            db.execute("DELETE FROM entries WHERE place BETWEEN ? AND ?", places)?;
            db.execute("DELETE FROM marks WHERE subject BETWEEN ? AND ?", places)?;
            db.execute("DELETE FROM findings WHERE place BETWEEN ? AND ?", places)?;
            db.execute("DELETE FROM numbers WHERE chain = ?", [chain.0])?;
            db.execute("DELETE FROM unindexed WHERE chain = ?", [chain.0])?;
            db.execute("DELETE FROM chains WHERE key = ?", [chain.0])?;
            Ok(())
        })?;
        transaction.commit()?;
        self.run(|db| wipe(db).map_err(|cause| Fault::NotWiped(cause.into())))
    }
}

/// Old copies of removed text linger in free space and in the log until both are rewritten.
fn wipe(db: &Connection) -> Result<(), Fault> {
    db.execute_batch("VACUUM")?;
    let is_busy = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    if is_busy { Err(Fault::LogInUse) } else { Ok(()) }
}

/// Of the file, and of its log.
#[cfg(unix)]
fn inodes(path: &Path) -> [u64; 2] {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    [path, log.as_ref()]
        .map(|path| path.metadata().map_or(0, |file| std::os::unix::fs::MetadataExt::ino(&file)))
}

/// Elsewhere an open database cannot be deleted.
#[cfg(not(unix))]
fn inodes(_: &Path) -> [u64; 2] {
    [0; 2]
}
