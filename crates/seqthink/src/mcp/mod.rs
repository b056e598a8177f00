//! The MCP server, on rmcp. A [`Session`] says who is calling; the rest is the same on any transport.

mod lines;
mod local;
mod outbox;
mod prompt;
mod resources;
mod roots;
mod server;
mod session;
mod stdio;
mod step_log;
mod tools;
mod volatile;
pub mod wire;

pub use self::local::LocalSession;
pub use self::server::Server;
pub use self::session::{RequestEnv, Session, author};
pub use self::stdio::StdioTransport;
pub use self::tools::Toolbox;
pub use self::volatile::VolatileWarning;
