//! MCP over Streamable HTTP, and the operations of remote backends. A request needs nothing that an
//! earlier one left in this process, so any replica can take it.

mod access;
mod allowlist;
mod batch;
mod body;
mod endpoint;
mod listener;
pub mod log;
mod operation;
mod refusal;
mod session;

pub use self::access::{Authenticator, Grant};
pub use self::allowlist::{HostAllowlist, host_name, origin};
pub use self::endpoint::Endpoint;
pub use self::listener::{serve, stop_signal};
