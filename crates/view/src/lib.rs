//! Chains for people: in a terminal, as documents, and in the web viewer.

pub mod render;
pub mod web;
