//! Chains for people: in a terminal, as documents, and as the HTML that the viewer shares.
//!
//! [`graph`] lays a chain out, [`rows`] reads its entries with their part of that layout, and each
//! format draws rows in its own way.

pub mod adr;
pub mod filter;
pub mod follow;
mod graph;
pub mod html;
pub mod json;
pub mod markdown;
pub mod mermaid;
pub mod projects;
pub mod prose;
pub mod rows;
pub mod screen;
mod svg;
pub mod text;
pub mod wording;
