//! Settings, projects, and the [`Backend`], through which every interface reaches a store.

mod backend;
mod connection;
mod location;
pub mod model;
pub mod operations;
mod paging;
pub mod project;
mod queue;
pub mod remote;
mod reopening;
pub mod settings;
pub mod sync;
pub mod system;
pub mod terminal;
pub mod tokens;
pub mod web;

pub use self::backend::Backend;
pub use self::location::Location;
pub use self::paging::flatten_pages;
