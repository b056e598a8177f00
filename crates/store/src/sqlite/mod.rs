//! The SQLite store: one file, shared by many processes.

mod fault;
mod findings;
mod journal;
mod open;
mod projects;
mod read_only;
mod schema;
mod search;
mod tokens;
mod transaction;
mod vectors;
mod wipe;

use std::path::{Path, PathBuf};

use rusqlite::Connection;
use seqthink_core::model::ChainKey;
use seqthink_core::store::{Access, Store, StoreResult, Transaction};

use self::fault::Fault;
use self::read_only::ReadOnly;
use self::transaction::SqliteTransaction;
use crate::rows::places_of;

pub struct SqliteStore {
    connection: Connection,
    path: PathBuf,
    inodes: [u64; 2],
    read_only: Option<ReadOnly>,
}

impl SqliteStore {
    pub fn open(path: &Path) -> StoreResult<Self> {
        let connection = open::connect(path).map_err(|fault| fault.in_file(path))?;
        Ok(Self::new(path, connection, None))
    }

    /// Like [`Self::open`], but settles for reading where nothing can be written.
    pub fn open_or_read(path: &Path) -> StoreResult<Self> {
        let opened = match open::connect(path) {
            Err(fault) if fault.is_write_denied() => {
                read_only::connect(path).map(|(db, how)| Self::new(path, db, Some(how)))
            }
            opened => opened.map(|db| Self::new(path, db, None)),
        };
        opened.map_err(|fault| fault.in_file(path))
    }

    fn new(path: &Path, connection: Connection, read_only: Option<ReadOnly>) -> Self {
        Self { connection, path: path.to_owned(), inodes: inodes(path), read_only }
    }

    /// Writes to a deleted file succeed and then vanish, so they must not be acknowledged.
    fn check_not_moved(&self) -> Result<(), Fault> {
        let is_moved = !self.is_read_only() && inodes(&self.path) != self.inodes;
        if is_moved { Err(Fault::Moved) } else { Ok(()) }
    }

    /// Runs SQL, and names the file if it fails.
    fn run<T>(&self, job: impl FnOnce(&Connection) -> Result<T, Fault>) -> StoreResult<T> {
        let mut outcome = job(&self.connection);
        if self.read_only.as_ref().is_some_and(ReadOnly::may_be_torn) {
            outcome = Err(Fault::Changed);
        }
        outcome.map_err(|fault| fault.in_file(&self.path))
    }
}

impl Store for SqliteStore {
    fn begin(&mut self, access: Access) -> StoreResult<Box<dyn Transaction + '_>> {
        if self.read_only.as_ref().is_some_and(ReadOnly::is_outdated) {
            *self = Self::open_or_read(&self.path)?;
        }
        Ok(Box::new(SqliteTransaction::begin(self, access)?))
    }

    fn is_read_only(&self) -> bool {
        self.read_only.is_some()
    }

    fn continue_wipe(&mut self) -> StoreResult<bool> {
        if self.is_read_only() {
            return Ok(false);
        }
        wipe::resume(&mut self.connection).map_err(|fault| fault.in_file(&self.path))
    }

    fn remove_chain(&mut self, chain: ChainKey) -> StoreResult<()> {
        let transaction = Box::new(SqliteTransaction::begin(self, Access::Write)?);
        self.run(|db| {
            let places = places_of(chain);
            search::remove_chain(db, chain)?;
            vectors::remove_chain(db, chain)?;
            db.execute("DELETE FROM entries WHERE place BETWEEN ? AND ?", places)?;
            db.execute("DELETE FROM marks WHERE subject BETWEEN ? AND ?", places)?;
            db.execute("DELETE FROM findings WHERE place BETWEEN ? AND ?", places)?;
            db.execute("DELETE FROM finding_files WHERE place BETWEEN ? AND ?", places)?;
            db.execute("DELETE FROM branches WHERE chain = ?", [chain.0])?;
            db.execute("DELETE FROM numbers WHERE chain = ?", [chain.0])?;
            db.execute("DELETE FROM unindexed WHERE chain = ?", [chain.0])?;
            db.execute("DELETE FROM chains WHERE key = ?", [chain.0])?;
            wipe::schedule(db)
        })?;
        transaction.commit()?;
        self.finish_wipe()
    }

    fn finish_wipe(&mut self) -> StoreResult<()> {
        wipe::finish(&mut self.connection)
            .map_err(|cause| Fault::NotWiped(cause.into()).in_file(&self.path))
    }
}

/// Inode numbers of the database and its log, to notice that one was deleted.
#[cfg(unix)]
fn inodes(path: &Path) -> [u64; 2] {
    [path, &journal::log_path(path)]
        .map(|path| path.metadata().map_or(0, |file| std::os::unix::fs::MetadataExt::ino(&file)))
}

/// Elsewhere an open database cannot be deleted.
#[cfg(not(unix))]
fn inodes(_: &Path) -> [u64; 2] {
    [0; 2]
}
