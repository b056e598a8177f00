//! The PostgreSQL store.

use seqthink_core::store::{MemoryStore, StoreError, StoreResult};

/// `Debug` and `Display` leave out the password.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PostgresUrl(String);

impl std::str::FromStr for PostgresUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(text.to_owned()))
    }
}

impl std::fmt::Display for PostgresUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("PostgreSQL")
    }
}

pub struct PostgresStore;

impl PostgresStore {
    pub fn open(_: &PostgresUrl) -> StoreResult<MemoryStore> {
        Err(StoreError::Failed("This build has no PostgreSQL store.".into()))
    }
}
