//! The caller behind a request, and the session ids of the older protocol.

use std::fmt;
use std::sync::Arc;

use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use uuid::Uuid;

use super::Grant;
use super::refusal::Refusal;
use crate::mcp::{self, RequestEnv, Session, Toolbox};

/// Holds all that `initialize` told us, so that every replica knows every session. It grants
/// nothing, and so needs no signature.
#[derive(Clone)]
pub struct SessionId {
    random: Uuid,
    client: String,
}

impl SessionId {
    pub fn new(client: &str) -> Self {
        Self { random: Uuid::new_v4(), client: mcp::author(client) }
    }

    pub fn sent_in(headers: &HeaderMap) -> Result<Option<Self>, Refusal> {
        let Some(sent) = headers.get(HEADER_SESSION_ID) else { return Ok(None) };
        sent.to_str().ok().and_then(Self::parse).map(Some).ok_or_else(|| {
            Refusal::new(StatusCode::NOT_FOUND, "That session id is not ours. Initialize again.")
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let (random, client) = text.split_once('.')?;
        let client = String::from_utf8(hex::decode(client).ok()?).ok()?;
        Some(Self { random: random.parse().ok()?, client: mcp::author(&client) })
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.random.simple(), hex::encode(&self.client))
    }
}

/// What the endpoint found out about a request, for rmcp to carry to [`HttpSession`].
#[derive(Clone)]
pub struct Authenticated {
    pub grant: Grant,
    pub session: Option<SessionId>,
}

#[derive(Clone)]
pub struct HttpSession {
    pub tools: Arc<Toolbox>,
}

impl Session for HttpSession {
    async fn authorize(&self, request: &RequestContext<RoleServer>) -> Result<RequestEnv, String> {
        let Authenticated { grant, session } = (request.extensions.get::<Parts>())
            .and_then(|parts| parts.extensions.get())
            .ok_or("The request came with no token.")?;
        let named = grant.agent.as_ref().or(session.as_ref().map(|it| &it.client));
        let mut backend = grant.backend.clone();
        // rmcp stands in its own name for a client that gave none, so the peer is not asked.
        backend.author = named.cloned().unwrap_or_else(|| {
            mcp::author(&request.meta.client_info().map(|it| it.name).unwrap_or_default())
        });
        // Under another token, the same session id is another caller.
        backend.caller = session.as_ref().map(|it| format!("{} {}", grant.token_id, it.random));
        Ok(RequestEnv { backend, tools: self.tools.clone() })
    }
}
