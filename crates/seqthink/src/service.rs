//! The name by which `upstream` knows the queue.

pub use crate::app::queue::Service;
