//! An MCP session with one server, over either transport and in either era of the protocol.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use rmcp::model::{CallToolRequestParams, ClientConfig, Implementation, ProtocolVersion, Tool};
use rmcp::service::{
    ClientCacheConfig, ClientInitializeError, ClientLifecycleMode, NotificationContext,
    RunningService, serve_client_with_lifecycle_and_ct,
};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use rmcp::{ClientHandler, RoleClient, ServiceError};
use seqthink_app::web;
use serde_json::{Map, Value};
use tokio_util::sync::DropGuard;

use super::config::Endpoint;
use super::lifetime::Lifetime;
use super::options::MAX_MESSAGE_BYTES;
use super::output::{self, Failure};
use super::pipe::Pipe;
use super::process::Process;

const MAX_LIST_PAGES: usize = 1_000;

pub struct Connection {
    client: RunningService<RoleClient, Listener>,
    pub process: Option<Arc<Process>>,
    /// Cleared when the transport fails.
    is_connected: AtomicBool,
    _end: DropGuard,
}

struct Listener {
    has_new_tools: AtomicBool,
    _lifetime: Lifetime,
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let name = Implementation::new("seqthink", env!("CARGO_PKG_VERSION"));
        ClientConfig::new(Default::default(), name)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.has_new_tools.store(true, Ordering::Relaxed);
    }
}

impl Connection {
    /// Errors here and below are worded to follow the server's name.
    pub async fn open(endpoint: &Endpoint, lifetime: &Lifetime) -> Result<Self, String> {
        let either_era = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: None,
        };
        let connection = match Self::handshake(endpoint, lifetime, either_era).await? {
            Ok(connection) => connection,
            // Some older servers exit over a first request that they do not know.
            Err(_) => {
                Self::handshake(endpoint, lifetime, ClientLifecycleMode::Initialize).await??
            }
        };
        let info = connection.client.peer_info();
        if info.is_some_and(|it| it.server_info.as_ref().is_some_and(|it| it.name == "seqthink")) {
            return Err("is seqthink itself, and is left out".into());
        }
        connection.client.set_response_cache_config(ClientCacheConfig::disabled()).await;
        Ok(connection)
    }

    /// The outer error is a failure to start, and the inner one a failed handshake.
    async fn handshake(
        endpoint: &Endpoint,
        lifetime: &Lifetime,
        era: ClientLifecycleMode,
    ) -> Result<Result<Self, String>, String> {
        let lifetime = Lifetime { shutdown: lifetime.shutdown.child_token(), ..lifetime.clone() };
        let (shutdown, end) =
            (lifetime.shutdown.child_token(), lifetime.shutdown.clone().drop_guard());
        let listener = Listener { has_new_tools: false.into(), _lifetime: lifetime.clone() };
        let (process, client) = match endpoint {
            Endpoint::Program(program) => {
                let (process, input, output) = Process::start(program, lifetime)?;
                let pipe = Pipe::new(input, output, process.clone());
                (
                    Some(process),
                    serve_client_with_lifecycle_and_ct(listener, pipe, era, shutdown).await,
                )
            }
            Endpoint::Http { url, headers } => {
                let http = http_transport(url, headers)?;
                (None, serve_client_with_lifecycle_and_ct(listener, http, era, shutdown).await)
            }
        };
        use ClientInitializeError::{ConnectionClosed, TransportError};
        Ok(match (client, process) {
            (Ok(client), process) => {
                Ok(Self { client, process, is_connected: true.into(), _end: end })
            }
            (Err(ConnectionClosed(_) | TransportError { .. }), Some(process)) => {
                Err(process.exit_report().await)
            }
            (Err(TransportError { error, .. }), None) => Err(http_fault(&error).0),
            (Err(other), _) => {
                Err(format!("failed the MCP handshake: {}", web::root_cause(&other)))
            }
        })
    }

    pub fn is_usable(&self) -> bool {
        self.is_connected.load(Ordering::Relaxed)
            && !self.client.is_transport_closed()
            && self.process.as_ref().is_none_or(|process| process.is_running())
    }

    pub fn has_new_tools(&self) -> bool {
        self.client.service().has_new_tools.load(Ordering::Relaxed)
    }

    pub async fn tools(&self) -> Result<Vec<Tool>, String> {
        self.client.service().has_new_tools.store(false, Ordering::Relaxed);
        match self.client.list_all_tools_with_max_pages(MAX_LIST_PAGES).await {
            Ok(list) => Ok(list.items),
            Err(ServiceError::McpError(error)) => {
                Err(format!("would not list its tools: {}", error.message))
            }
            Err(error) => Err(self.explain(error).await.0),
        }
    }

    /// Dropping the future sends the server a cancellation.
    pub async fn call(
        &self,
        server: &str,
        tool: &str,
        parameters: &Map<String, Value>,
    ) -> Result<Vec<Value>, Failure> {
        let call = CallToolRequestParams::new(tool.to_owned()).with_arguments(parameters.clone());
        match self.client.call_tool(call).await {
            Ok(result) => output::content_of(result),
            Err(ServiceError::McpError(error)) => Err(Failure::Reported(format!(
                "Server {server:?} answered with error {}: {}",
                error.code.0, error.message
            ))),
            Err(error) => {
                let (fault, may_have_arrived) = self.explain(error).await;
                let kind =
                    if may_have_arrived { Failure::Unanswered } else { Failure::Undelivered };
                Err(kind(format!("Server {server:?} {fault}.")))
            }
        }
    }

    /// What went wrong, and whether the request may have arrived.
    async fn explain(&self, error: ServiceError) -> (String, bool) {
        use ServiceError::{TransportClosed, TransportSend};
        if matches!(error, TransportClosed | TransportSend(_)) {
            self.is_connected.store(false, Ordering::Relaxed);
        }
        match (error, &self.process) {
            (TransportClosed, Some(process)) => (process.exit_report().await, true),
            (TransportSend(_), Some(process)) => (process.exit_report().await, false),
            (TransportClosed, None) => ("closed its connection".into(), true),
            (TransportSend(error), None) => http_fault(&error),
            (other, _) => (format!("gave no valid answer: {}", web::root_cause(&other)), true),
        }
    }
}

fn http_transport(
    url: &url::Url,
    headers: &BTreeMap<String, String>,
) -> Result<StreamableHttpClientTransport<reqwest::Client>, String> {
    let header = |(name, value): (&String, &String)| {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value.trim()).ok());
        header.ok_or_else(|| format!("has a header {name:?} that HTTP does not allow"))
    };
    let headers: HashMap<_, _> = headers.iter().map(header).collect::<Result<_, _>>()?;
    // Frameworks redirect `/mcp` to `/mcp/`. Anywhere else must not get the headers.
    let origin = url.origin();
    let redirects = Policy::custom(move |redirect| {
        let is_near = redirect.url().origin() == origin && redirect.previous().len() < 3;
        if is_near { redirect.follow() } else { redirect.stop() }
    });
    let client = web::client_for(url).redirect(redirects).build();
    let client =
        client.map_err(|cause| format!("cannot be reached: {}", web::root_cause(&cause)))?;
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
        .custom_headers(headers)
        // The slots already bound this, and they know the priorities.
        .max_concurrent_requests(1_024)
        .max_json_response_size(MAX_MESSAGE_BYTES)
        .max_sse_event_size(MAX_MESSAGE_BYTES);
    Ok(StreamableHttpClientTransport::with_client(client, config))
}

fn http_fault(error: &DynamicTransportError) -> (String, bool) {
    match error.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(cause)) if cause.is_connect() => {
            (format!("cannot be reached: {}", web::root_cause(cause)), false)
        }
        Some(StreamableHttpError::AuthRequired(_) | StreamableHttpError::InsufficientScope(_)) => {
            ("refused access; give it a valid token under \"headers\"".into(), false)
        }
        Some(StreamableHttpError::Client(cause)) => {
            (format!("failed: {}", web::root_cause(cause)), true)
        }
        _ => (format!("failed: {}", web::root_cause(&*error.error)), true),
    }
}
