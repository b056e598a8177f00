//! Reading chains back: finding one, walking its entries, and writing them as Markdown.

mod findings;
mod locate;
mod markdown;
mod names;
mod walk;

pub use findings::{FindingInChain, ancestors, in_chains, is_revised, remote_id, standing};
pub use locate::{Artifact, Target, find, find_artifact, find_chain};
pub use markdown::{byline, preamble, section};
pub use names::{free_name, is_variant};
pub use walk::{Note, Walk, each_chain};
