//! Agent hosts: a file for each, with what it must register and how it words its hook events.

pub mod adapters;
pub mod registration;
