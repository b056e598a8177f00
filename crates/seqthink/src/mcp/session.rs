//! Who is calling, which is all that differs between transports.

use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{InputRequiredResult, InputResponses};
use rmcp::service::RequestContext;
use seqthink_core::{limits, secrets, text};

use super::tools::Toolbox;
use seqthink_app::Backend;

pub trait Session: Send + Sync + 'static {
    /// Who sent a request and what they may reach, or why that cannot be told.
    fn authorize(
        &self,
        request: &RequestContext<RoleServer>,
    ) -> impl Future<Output = Result<RequestEnv, String>> + Send;

    /// What a stateless client must tell us, with the request sent again, before it is answered.
    fn input_needed(
        &self,
        _request: &RequestContext<RoleServer>,
        _responses: Option<&InputResponses>,
    ) -> impl Future<Output = Option<InputRequiredResult>> + Send {
        async { None }
    }

    /// The client's roots have changed.
    fn folder_changed(&self) -> impl Future<Output = ()> + Send {
        async {}
    }
}

/// What one request may reach, and as whom.
#[derive(Clone)]
pub struct RequestEnv {
    pub backend: Backend,
    pub tools: Arc<Toolbox>,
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
