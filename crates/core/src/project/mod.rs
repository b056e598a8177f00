//! Which project a folder belongs to, by what the store knows of other working copies.
//!
//! The store has a [`Member`](crate::store::Member) for each working copy that has written to it.
//! A project is known by the remotes and first commits that its members have now.

mod choice;
mod current;
mod merge;
mod moving;
mod overview;
mod record;

pub use crate::model::{FolderFacts, ReleasedId};
pub use choice::Reason;
pub use current::{current, current_for_writes, resolve};
pub use merge::merge;
pub use moving::Merged;
pub use overview::{Identity, ProjectSummary, describe, list};
