//! Reading chains back: finding one, walking its entries, and writing them as Markdown.

mod findings;
mod locate;
mod markdown;
mod page;
mod walk;

pub use findings::{FindingInChain, ancestors, in_chains, is_revised, remote_id, standing};
pub use locate::{Target, find, find_artifact, find_by_prefix, find_chain};
pub use markdown::{byline, preamble, section};
pub use page::page;
pub use walk::{Note, Walk, each_chain};
