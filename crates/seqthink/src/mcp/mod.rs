//! The MCP server, on rmcp. A [`Session`] says who is calling; the rest is the same on any transport.

mod lines;
mod local;
mod outbox;
mod prompt;
mod resources;
mod server;
mod stdio;
mod step_log;
mod tools;
mod volatile;
pub mod wire;

use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::service::RequestContext;
use seqthink_core::context::Context;
use seqthink_core::{limits, secrets, text};

pub use self::local::LocalSession;
pub use self::server::Server;
pub use self::stdio::StdioTransport;
pub use self::tools::Toolbox;
pub use self::volatile::VolatileWarning;
use crate::app::queue::Service;

pub trait Session: Send + Sync + 'static {
    /// Who sent a request and what they may reach, or why that cannot be told.
    fn admit(
        &self,
        request: &RequestContext<RoleServer>,
    ) -> impl Future<Output = Result<Ticket, String>> + Send;

    /// The client's roots have changed.
    fn folder_changed(&self) -> impl Future<Output = ()> + Send {
        async {}
    }
}

#[derive(Clone)]
pub struct Ticket {
    pub context: Context,
    pub service: Service,
    pub tools: Arc<Toolbox>,
    pub is_read_only: bool,
}

/// The author of a request's steps, where no `--agent` is set.
pub fn client_name(request: &RequestContext<RoleServer>) -> String {
    author(&request.client_info().map(|client| client.name).unwrap_or_default())
}

/// A client's name, fit to be stored.
pub fn author(client: &str) -> String {
    let mut name = client.to_owned();
    secrets::mask(&mut name);
    Some(text::line(&name, limits::NAME_CHARS))
        .filter(|it| !it.is_empty())
        .unwrap_or("agent".into())
}
