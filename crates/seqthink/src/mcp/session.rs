//! Who is calling, which is all that differs between transports.

use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{InputRequiredResult, InputResponses};
use rmcp::service::RequestContext;

use super::tools::Toolbox;
use seqthink_app::Backend;
pub use seqthink_app::remote::author_named as author;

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
