//! The durable stores. They hold no chain rules: see `seqthink_core::store` for what they promise.

mod findings;
mod location;
mod postgres;
mod rows;
mod sqlite;
pub mod tokens;

pub use location::Location;
pub use postgres::PostgresUrl;
