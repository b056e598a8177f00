//! The rules of seqthink, with no I/O, clock or randomness of their own.
//!
//! A call flows one way: [`dialect`] reads it, the [`Engine`] applies the chain rules inside a
//! [`store`] transaction, and [`dialect`] words the answer.

pub mod answer;
pub mod brake;
pub mod brief;
pub mod call;
pub mod context;
pub mod dialect;
mod engine;
mod error;
pub mod gate;
pub mod limits;
pub mod meaning;
pub mod model;
pub mod project;
pub mod read;
pub mod recall;
mod request;
pub mod resume;
mod rules;
pub mod search;
pub mod secrets;
pub mod store;
pub mod text;
pub mod transfer;
pub mod words;

pub use engine::Engine;
pub use error::{Error, Result};
pub use request::Request;
