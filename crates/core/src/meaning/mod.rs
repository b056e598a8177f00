//! Matches text by meaning, given an [`Embedder`]. Whatever has no vector is matched by words alone.

mod backlog;
mod nearest;
mod score;
mod vector;

pub use backlog::{Batch, EmbeddedBatch};
pub(crate) use nearest::Nearest;
pub use vector::{DIMENSIONS, Vector};

/// Turns text into vectors. Core is handed one, as it is handed its clock.
pub trait Embedder: Send + Sync {
    /// Names the model, whose vectors mean nothing to another. `None` if it is not installed.
    fn model(&self) -> Option<&str>;

    /// `Ok(None)` for a text that the model cannot read, such as one in another language.
    fn embed(&self, text: &str) -> Result<Option<Vector>, Unavailable>;
}

/// Why a model does not run.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(pub String);
