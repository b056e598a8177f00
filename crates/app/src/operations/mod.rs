//! Everything that can be asked of a store. Tool calls are core's `Call`.

mod chains;
mod entries;
mod findings;
mod identity;
mod import;
mod index;
mod operation;
mod projects;
mod recall;
mod table;
mod unasked;

pub use self::chains::{Changes, Cursor, Find, Found, ListChains, Order, Remove};
pub use self::entries::{FindStep, Links, Page, PendingUploads, ReadEntries, ReadSteps};
pub use self::findings::{ListFindings, Outline};
pub use self::identity::{DescribeProject, MergeProject, SummarizeProjects};
pub use self::import::{Import, Lines};
pub use self::index::Index;
pub use self::operation::{Operation, Permission, Projects};
pub use self::projects::{CheckStore, CurrentProject, ListProjects};
pub use self::recall::{Brief, Search};
pub use self::table::{Listed, NAMES, Visitor, by_name};
pub use self::unasked::{Recall, Recalled};
