//! JSON lines on standard error. They hold nothing that a client wrote, and no secret.

use std::io::{self, BufWriter};
use std::net::SocketAddr;
use std::time::Instant;

use axum::http::StatusCode;
use axum::http::request::Parts;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage};
use seqthink_core::dialect::Tool;
use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

use super::Grant;

/// Past this many unwritten lines more are dropped, so that an unread log cannot stall requests.
const QUEUED_LINES: usize = 16_384;

/// Dropping the guard writes out what is queued.
pub fn start(level: LevelFilter) -> anyhow::Result<WorkerGuard> {
    let queue = NonBlockingBuilder::default().buffered_lines_limit(QUEUED_LINES);
    let (writer, guard) = queue.finish(BufWriter::new(io::stderr()));
    let lines = tracing_subscriber::fmt::layer()
        .json()
        .flatten_event(true)
        .with_current_span(false)
        .with_span_list(false)
        .with_target(false)
        .with_writer(writer);
    // Libraries log whole messages, and with them the text of steps.
    let own = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines).with(own))?;
    Ok(guard)
}

/// The line for one request, filled in as far as the request gets and written when dropped.
pub struct RequestLog {
    started: Instant,
    peer: Option<SocketAddr>,
    grant: Option<Grant>,
    call: Option<String>,
    status: Option<StatusCode>,
}

impl RequestLog {
    pub fn start(request: &Parts) -> Self {
        let peer = request.extensions.get().copied();
        Self { started: Instant::now(), peer, grant: None, call: None, status: None }
    }

    pub fn note_grant(&mut self, grant: &Grant) {
        self.grant = Some(grant.clone());
    }

    pub fn note_message(&mut self, message: &ClientJsonRpcMessage) {
        let name = match message {
            JsonRpcMessage::Request(sent) => match &sent.request {
                ClientRequest::CallToolRequest(call) => {
                    Tool::named(&call.params.name).map_or("unknown", Tool::name)
                }
                ClientRequest::CustomRequest(_) => "unknown",
                known => known.method(),
            },
            _ => "notification",
        };
        self.note_call(name);
    }

    pub fn note_call(&mut self, name: &str) {
        self.call = Some(name.to_owned());
    }

    pub fn finish(mut self, status: StatusCode) {
        self.status = Some(status);
    }
}

impl Drop for RequestLog {
    fn drop(&mut self) {
        let grant = self.grant.as_ref();
        macro_rules! line {
            ($level:ident, $message:literal) => {
                tracing::$level!(
                    status = self.status.map(|it| it.as_u16()),
                    call = self.call,
                    token = grant.map(|it| &it.token_id),
                    project = grant.map(|it| it.backend.project_key()),
                    peer = self.peer.map(tracing::field::display),
                    ms = self.started.elapsed().as_micros() as f64 / 1e3,
                    $message
                )
            };
        }
        match self.status {
            // Every client of the older protocol asks for an event stream, and is told of none.
            Some(StatusCode::METHOD_NOT_ALLOWED) => line!(info, "request"),
            Some(status) if status.is_success() => line!(info, "request"),
            Some(_) => line!(warn, "request"),
            None => line!(warn, "client left"),
        }
    }
}
