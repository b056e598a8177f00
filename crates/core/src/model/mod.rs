//! What is stored: chains, their entries, and the small records derived from them.

mod chain;
mod entry;
mod finding;
mod folder;
mod ids;
mod legacy;
mod mark;
mod time;

pub use chain::{AuthorTip, Branch, Chain, Head, Span, Status, ToolSummary};
pub(crate) use entry::is_default;
pub use entry::{
    ArtifactKind, Body, Conclusion, Entry, FileRef, Outcome, Phase, Pointer, Step, ToolCall, Upload,
};
pub use finding::{Finding, FindingId, FindingKind, Retraction, StepRef};
pub use folder::{FolderFacts, ReleasedId};
pub use ids::{
    ArtifactId, ChainId, ChainKey, Digest, Place, Position, Project, ProjectId, StepNumber,
};
pub use mark::{Mark, MarkKind};
pub use time::Timestamp;
