//! What can go wrong with the file, and how the user is told.

use std::path::Path;

use rusqlite::ErrorCode;
use seqthink_core::store::StoreError;

use crate::rows::Damaged;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Damaged(#[from] Damaged),
    #[error("a newer seqthink wrote it (format {found}; this one reads up to {known})")]
    Newer { found: i64, known: i64 },
    #[error("it is not a seqthink store")]
    Foreign,
    #[error("the file or its log was deleted or replaced while in use")]
    Moved,
    #[error("another process is still reading its log")]
    LogInUse,
    #[error("the chain is removed, but old copies of its text may remain, since {0}")]
    NotWiped(Box<Fault>),
}

impl Fault {
    pub fn in_file(&self, path: &Path) -> StoreError {
        let message = format!("Cannot use the store {}: {self}.{}", path.display(), self.advice());
        match self {
            Self::Moved => StoreError::Gone(message),
            _ => StoreError::Failed(message),
        }
    }

    fn advice(&self) -> &'static str {
        const OTHER_FILE: &str =
            " It was left as it is. Move it away, or choose another with --store.";
        const NO_WRITES: &str =
            " Check its permissions and the free disk space, or choose another with --store.";
        match self {
            Self::Newer { .. } => " It was left as it is. Upgrade seqthink.",
            Self::Foreign | Self::Damaged(_) => OTHER_FILE,
            Self::Io(_) => NO_WRITES,
            Self::Moved => " Nothing was saved. Send the call again to use the file now there.",
            Self::LogInUse | Self::NotWiped(_) => {
                " To finish, run `sqlite3 FILE 'VACUUM; PRAGMA wal_checkpoint(TRUNCATE)'`, or remove \
                 another chain."
            }
            Self::Sql(error) => match error.sqlite_error_code() {
                Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => OTHER_FILE,
                Some(ErrorCode::DatabaseBusy) => " Another process is holding it; try again.",
                _ => NO_WRITES,
            },
        }
    }
}
