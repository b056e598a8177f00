//! Which store to use, as the user names it.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use seqthink_core::store::{MemoryStore, Store, StoreError, StoreResult};

use crate::postgres::{PostgresStore, PostgresUrl};
use crate::sqlite::SqliteStore;
use crate::tokens::TokenStore;

/// Displays with no password.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Location {
    Memory,
    Sqlite(PathBuf),
    Postgres(PostgresUrl),
}

impl Location {
    /// Opens the store, making it on first use and migrating it if it is older.
    ///
    /// A PostgreSQL store blocks on a runtime of its own, so keep it off async threads.
    pub fn open(&self) -> StoreResult<Box<dyn Store>> {
        Ok(match self {
            Self::Memory => Box::new(MemoryStore::default()),
            Self::Sqlite(path) => Box::new(SqliteStore::open(path)?),
            Self::Postgres(url) => Box::new(PostgresStore::open(url)?),
        })
    }

    /// Like [`Self::open`] for readers: a file that was never made stays unmade, and reads as empty.
    /// A file that cannot be written is opened read-only.
    pub fn open_existing(&self) -> StoreResult<Box<dyn Store>> {
        match self {
            Self::Sqlite(path) if matches!(path.try_exists(), Ok(false)) => Self::Memory.open(),
            Self::Sqlite(path) => Ok(Box::new(SqliteStore::open_or_read(path)?)),
            _ => self.open(),
        }
    }

    /// Like [`Self::open`], with a connection of its own.
    pub fn open_tokens(&self) -> StoreResult<Box<dyn TokenStore>> {
        match self {
            Self::Memory => Err(StoreError::Failed(
                "The memory store cannot keep access tokens. Choose a file or PostgreSQL with --store."
                    .into(),
            )),
            Self::Sqlite(path) => Ok(Box::new(SqliteStore::open(path)?)),
            Self::Postgres(url) => Ok(Box::new(PostgresStore::open(url)?)),
        }
    }
}

impl FromStr for Location {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const CHOICES: &str =
            "a store is a file path, `memory`, a postgres:// URL or a server's https:// URL";
        let is_scheme = |word: &str| word.chars().all(|it| it.is_ascii_alphanumeric() || it == '+');
        // As a file's name, a mistyped URL would put its password in plain sight.
        let is_mistyped = ["postgres:", "postgresql:", "host=", "dbname=", "user="]
            .iter()
            .any(|start| text.starts_with(start))
            || text.contains("password=");
        match text.trim().split_once("://") {
            Some(("postgres" | "postgresql", _)) => text.trim().parse().map(Self::Postgres),
            Some((scheme, _)) if is_scheme(scheme) => {
                Err(format!("{CHOICES}, and not a {scheme}:// URL"))
            }
            Some(_) => Err(CHOICES.into()),
            None if is_mistyped => {
                Err(format!("{CHOICES}, as in postgres://user:password@host/database"))
            }
            None if matches!(text, "memory" | ":memory:") => Ok(Self::Memory),
            None => std::path::absolute(text).map(Self::Sqlite).map_err(|error| error.to_string()),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory => f.write_str("memory"),
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(url) => url.fmt(f),
        }
    }
}
