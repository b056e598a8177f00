//! The rules of seqthink, with no I/O, clock or randomness of their own.
//!
//! A call flows one way: [`dialect`] reads it, the [`engine`] applies [`rules`] inside a
//! [`store`] transaction, and [`dialect`] words the answer.

pub mod brake;
pub mod dead_end;
pub mod error;
pub mod limits;
pub mod model;
pub mod search;
pub mod secrets;
pub mod store;
pub mod text;
pub mod words;

pub use error::{Error, Result};
