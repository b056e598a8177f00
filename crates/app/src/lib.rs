//! Settings, projects, and the [`Backend`], through which every interface reaches a store.

mod backend;
mod connection;
pub mod model;
pub mod operations;
mod paging;
pub mod project;
mod queue;
mod reopening;
pub mod settings;
pub mod sync;
pub mod system;
pub mod terminal;
pub mod tokens;

pub use seqthink_store::Location;

pub use self::backend::Backend;
pub use self::paging::flatten_pages;
