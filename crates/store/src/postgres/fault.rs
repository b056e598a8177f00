//! What can go wrong with the server, and how the user is told.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use seqthink_core::store::StoreError;
use tokio_postgres::error::{Severity, SqlState};

use super::PostgresUrl;
use crate::rows::Damaged;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{}", cause(.0))]
    Sql(#[from] tokio_postgres::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("error connecting to server: {0}")]
    Unreachable(std::io::Error),
    #[error("no server is of the kind that target_session_attrs asks for")]
    WrongKind,
    #[error(transparent)]
    Tls(#[from] rustls::Error),
    #[error(transparent)]
    Damaged(#[from] Damaged),
    #[error("a certificate or key cannot be read from {}: {cause}", .file.display())]
    Pem { file: PathBuf, cause: String },
    #[error("the server did not answer within {0:?}")]
    Silent(Duration),
    #[error("the connection was closed")]
    Closed,
    #[error("the commit was not confirmed: {0}")]
    Unconfirmed(Box<Fault>),
    #[error("an earlier statement of the transaction failed")]
    Aborted,
    #[error("a newer seqthink wrote it (format {found}; this one reads up to {known})")]
    Newer { found: i64, known: i64 },
    #[error("its tables were dropped or restored while in use")]
    Replaced,
    #[error("the database's encoding is {0}, which cannot hold all text")]
    Encoding(String),
}

/// The server's detail is left out, since it may quote stored text.
fn cause(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(server), _) => server.message().trim_end_matches('.').to_owned(),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}

impl Fault {
    pub fn is(&self, states: &[SqlState]) -> bool {
        matches!(self, Self::Sql(error) if error.code().is_some_and(|code| states.contains(code)))
    }

    pub fn is_missing_table(&self) -> bool {
        self.is(&[SqlState::UNDEFINED_TABLE, SqlState::INVALID_SCHEMA_NAME])
    }

    /// Whether the connection is of no more use.
    pub fn is_disconnect(&self) -> bool {
        match self {
            Self::Sql(error) => {
                error.as_db_error().is_none_or(|it| it.parsed_severity() != Some(Severity::Error))
            }
            _ => matches!(self, Self::Silent(_) | Self::Closed | Self::Unreachable(_)),
        }
    }

    fn is_lost_race(&self) -> bool {
        self.is(&[
            SqlState::T_R_DEADLOCK_DETECTED,
            SqlState::T_R_SERIALIZATION_FAILURE,
            SqlState::LOCK_NOT_AVAILABLE,
            SqlState::UNIQUE_VIOLATION,
        ])
    }

    pub fn at(&self, url: &PostgresUrl) -> StoreError {
        let message = format!("Cannot use PostgreSQL at {url}: {self}.{}", self.advice());
        match self {
            Self::Replaced => StoreError::Gone(message),
            _ if self.is_missing_table() => StoreError::Gone(message),
            _ if self.is_lost_race() => StoreError::Conflict(message),
            _ => StoreError::Failed(message),
        }
    }

    fn advice(&self) -> &'static str {
        const AGAIN: &str = " Nothing was saved. Try again.";
        const LOGIN: [SqlState; 2] =
            [SqlState::INVALID_PASSWORD, SqlState::INVALID_AUTHORIZATION_SPECIFICATION];
        match self {
            Self::Newer { .. } => " It was left as it is. Upgrade seqthink.",
            Self::Encoding(_) => " Make one with `createdb -E UTF8 -T template0`.",
            Self::Unconfirmed(_) => " It may or may not be saved. Send the same call again.",
            Self::Replaced => AGAIN,
            _ if self.is_lost_race() || self.is_missing_table() => AGAIN,
            _ if self.is(&[SqlState::QUERY_CANCELED]) => AGAIN,
            _ if self.is(&LOGIN) => " Check the user, the password and sslmode in the URL.",
            _ if self.is(&[SqlState::INVALID_CATALOG_NAME]) => " Make it with `createdb`.",
            _ if self.is(&[SqlState::INSUFFICIENT_PRIVILEGE]) => {
                " The user must own the database, or a schema in it named seqthink."
            }
            Self::Sql(error) if cause(error).contains("require_auth") => " No password was sent.",
            // The driver does not say what kind an error is in any other way.
            Self::Sql(error) if error.to_string().contains("TLS") => {
                " Name the server's authority with sslrootcert=FILE in the URL, or choose another sslmode."
            }
            Self::Sql(error) if error.to_string().contains("configuration") => " Check the URL.",
            _ if self.is_disconnect() => " Nothing was saved. Try again once the server is up.",
            _ => "",
        }
    }
}
