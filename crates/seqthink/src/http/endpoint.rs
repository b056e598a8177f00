//! The routes. A request is checked, and then handed to rmcp or run as an operation.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage};
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use seqthink_app::remote::wire as remote;
use seqthink_core::limits::MESSAGE_BYTES;
use seqthink_core::text;
use serde_json::json;
use tokio::time::timeout;

use super::body::RequestBody;
use super::log::RequestLog;
use super::refusal::Refusal;
use super::session::{Authenticated, HttpSession, SessionId};
use super::{Authenticator, Grant, HostAllowlist, batch, operation};
use crate::mcp::{Server, Toolbox, wire};

/// A store that has gone silent must end in an error before the client's own timeout does.
const LOOKUP_TIME: Duration = Duration::from_secs(10);
const CALL_TIME: Duration = Duration::from_secs(40);

pub struct Endpoint {
    allowlist: HostAllowlist,
    authenticator: Authenticator,
    rmcp: StreamableHttpService<Server<HttpSession>, NeverSessionManager>,
}

impl Endpoint {
    pub fn new(allowlist: HostAllowlist, authenticator: Authenticator, tools: Toolbox) -> Self {
        let session = HttpSession { tools: Arc::new(tools) };
        // Sessions, hosts and the size of a body are settled before rmcp sees a request.
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .disable_allowed_hosts()
            .with_max_request_body_bytes(usize::MAX);
        let server = move || Ok(Server::new(session.clone(), session.tools.clone()));
        Self {
            allowlist,
            authenticator,
            rmcp: StreamableHttpService::new(server, Arc::default(), config),
        }
    }

    pub fn into_router(self) -> Router {
        Router::new()
            .route("/mcp", any(handle))
            .route("/mcp/", any(handle))
            .route(&format!("{}{{name}}", remote::PATH), any(handle))
            .route("/health", get(health))
            .fallback(async || Refusal::new(StatusCode::NOT_FOUND, "MCP is served at /mcp."))
            .layer(map_response(with_version))
            .with_state(Arc::new(self))
    }

    async fn answer(
        &self,
        parts: Parts,
        body: &mut RequestBody,
        log: &mut RequestLog,
    ) -> Result<Response, Refusal> {
        self.allowlist.check(&parts.headers)?;
        let grant = timeout(LOOKUP_TIME, self.authenticator.grant(&parts.headers)).await;
        let grant = grant.map_err(|_| Refusal::outage())??;
        log.note_grant(&grant);
        self.authenticator.check_rate(&grant)?;
        if parts.method != Method::POST {
            let why = "Send POST. There is no event stream to open and no session to end.";
            return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, why));
        }
        if parts.uri.path().starts_with(remote::PATH) {
            return operation::answer(grant, &parts, body, log).await;
        }
        let bytes = body.read(MESSAGE_BYTES).await?;
        if batch::is_allowed(&parts.headers)
            && let Some(members) = wire::read_batch(&bytes)
        {
            log.note_call("batch");
            return Ok(self
                .answer_batch(&parts, &grant, members.map_err(Refusal::unreadable)?)
                .await);
        }
        let message = wire::read(&bytes).map_err(Refusal::unreadable)?;
        drop(bytes);
        log.note_message(&message);
        self.answer_message(parts, grant, message).await
    }

    /// Requests are answered in order, and each counts against the token's rate. Notifications mean
    /// nothing to a server with no sessions.
    async fn answer_batch(
        &self,
        parts: &Parts,
        grant: &Grant,
        members: Vec<wire::Member>,
    ) -> Response {
        let mut answers = Vec::new();
        for (index, member) in members.into_iter().enumerate() {
            match member {
                Ok(JsonRpcMessage::Request(request)) => {
                    let id = request.id.clone();
                    let response = async {
                        if index > 0 {
                            self.authenticator.check_rate(grant)?;
                        }
                        let message = JsonRpcMessage::Request(request);
                        self.answer_message(parts.clone(), grant.clone(), message).await
                    };
                    answers.extend(batch::answer(id, response.await.into_response()).await);
                }
                Ok(_) => {}
                Err(refusal) => answers.extend(refusal),
            }
        }
        batch::response(answers)
    }

    async fn answer_message(
        &self,
        mut parts: Parts,
        grant: Grant,
        message: ClientJsonRpcMessage,
    ) -> Result<Response, Refusal> {
        let opened = initializing_client(&message).map(SessionId::new);
        let session = if opened.is_some() { None } else { SessionId::sent_in(&parts.headers)? };
        parts.extensions.insert(Authenticated { grant, session });
        let request = Request::from_parts(parts, Body::from(text::json(&message)));
        drop(message);
        let response = timeout(CALL_TIME, self.rmcp.handle(request)).await;
        let mut response = response.map_err(|_| Refusal::outage())?.into_response();
        let opened = opened.filter(|_| response.status().is_success());
        if let Some(id) = opened.and_then(|id| HeaderValue::try_from(id.to_string()).ok()) {
            response.headers_mut().insert(HEADER_SESSION_ID, id);
        }
        Ok(response)
    }
}

fn initializing_client(message: &ClientJsonRpcMessage) -> Option<&str> {
    let JsonRpcMessage::Request(sent) = message else { return None };
    let ClientRequest::InitializeRequest(hello) = &sent.request else { return None };
    Some(&hello.params.client_info.name)
}

async fn with_version(mut response: Response) -> Response {
    response
        .headers_mut()
        .insert(remote::VERSION_HEADER, HeaderValue::from_static(remote::VERSION));
    response
}

async fn handle(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let (mut body, mut log) = (RequestBody::new(body), RequestLog::start(&parts));
    let response = endpoint.answer(parts, &mut body, &mut log).await.into_response();
    body.discard();
    log.finish(response.status());
    response
}

/// Open to any `Host` and without a token, as probes come by address. It tells nothing else.
async fn health(State(endpoint): State<Arc<Endpoint>>) -> impl IntoResponse {
    match timeout(LOOKUP_TIME, endpoint.authenticator.is_store_up()).await {
        Ok(true) => (StatusCode::OK, Json(json!({ "status": "ok" }))),
        _ => (StatusCode::SERVICE_UNAVAILABLE, Json(json!({ "status": "store unavailable" }))),
    }
}
