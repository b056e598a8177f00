//! Why a call failed, worded for the model or person who made it.

use crate::store::StoreError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The call has no clear meaning, or is past a limit.
    #[error("{0}")]
    Invalid(String),
    /// The id or name, as given, that matches nothing.
    #[error(
        "No chain or artifact {0:?} was found. Check the id, or search the project or read its brief to find it."
    )]
    NotFound(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}
