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
    #[error("its file or folder is read-only")]
    ReadOnly,
    #[error("another process wrote to it while it was being read from a read-only folder")]
    Changed,
    #[error("another program is keeping a transaction open on it")]
    LogInUse,
    /// A chain's removal was committed, but the wipe that follows did not finish.
    #[error(transparent)]
    NotWiped(Box<Fault>),
}

impl Fault {
    pub fn in_file(&self, path: &Path) -> StoreError {
        let message = format!("Cannot use the store {}: {self}.{}", path.display(), self.advice());
        match self {
            Self::Moved => StoreError::Gone(message),
            Self::Changed => StoreError::Conflict(message),
            Self::NotWiped(cause) => StoreError::Failed(format!(
                "The chain is removed, but old copies of its text may remain in {path} and \
                 {path}-wal, since {cause}. Once that is over, they are wiped soon after the next \
                 step, or at once by `seqthink index`.",
                path = path.display()
            )),
            _ => StoreError::Failed(message),
        }
    }

    /// Whether this is how opening for writing fails where only reading is allowed.
    pub fn is_write_denied(&self) -> bool {
        let Self::Sql(error) = self else { return matches!(self, Self::ReadOnly) };
        matches!(error.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
    }

    fn advice(&self) -> &'static str {
        const OTHER_FILE: &str =
            " It was left as it is. Move it away, or choose another with --store.";
        const NO_WRITES: &str =
            " Check its permissions and the free disk space, or choose another with --store.";
        match self {
            Self::Newer { .. } => " It was left as it is. Upgrade seqthink.",
            Self::Foreign | Self::Damaged(_) => OTHER_FILE,
            Self::Io(_) | Self::ReadOnly => NO_WRITES,
            Self::NotWiped(cause) => cause.advice(),
            Self::Moved => " Nothing was saved. Send the call again to use the file now there.",
            Self::Changed | Self::LogInUse => " Try again.",
            Self::Sql(error) => match error.sqlite_error_code() {
                Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => OTHER_FILE,
                Some(ErrorCode::DatabaseBusy) => " Another process is holding it; try again.",
                _ => NO_WRITES,
            },
        }
    }
}
