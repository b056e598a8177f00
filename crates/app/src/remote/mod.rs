//! The [`Backend`](crate::Backend) over HTTP: a client, and the part of `serve` that answers it.

mod check;
mod client;
mod files;
mod respond;
mod server;
pub mod wire;

pub(crate) use self::client::Client;
pub use self::respond::{Unreadable, author_named, respond};
pub use self::server::Server;
