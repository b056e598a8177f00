//! Where the chains are: in a store that this process opens, or behind `seqthink serve`.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use seqthink_core::store::{StoreError, StoreResult};
use seqthink_store::{Location as StoreLocation, PostgresUrl};

use crate::remote::Server;

/// Displays with no password or token.
#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    Memory,
    Sqlite(PathBuf),
    Postgres(PostgresUrl),
    Remote(Server),
}

impl Location {
    /// The store, for what a server does not do for its clients.
    pub(crate) fn local(&self) -> StoreResult<StoreLocation> {
        match self {
            Self::Memory => Ok(StoreLocation::Memory),
            Self::Sqlite(path) => Ok(StoreLocation::Sqlite(path.clone())),
            Self::Postgres(url) => Ok(StoreLocation::Postgres(url.clone())),
            Self::Remote(server) => Err(StoreError::Failed(format!(
                "This needs the store itself, and {server} is a server. Run it there, or give \
                 --store the server's file or database."
            ))),
        }
    }
}

impl FromStr for Location {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let scheme = text.trim().split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
        if matches!(scheme.as_deref(), Some("http" | "https")) {
            return text.trim().parse().map(Self::Remote);
        }
        Ok(match text.parse()? {
            StoreLocation::Memory => Self::Memory,
            StoreLocation::Sqlite(path) => Self::Sqlite(path),
            StoreLocation::Postgres(url) => Self::Postgres(url),
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Remote(server) => server.fmt(f),
            store => store.local().map_err(|_| fmt::Error)?.fmt(f),
        }
    }
}
