//! Requests that never reach a tool. MCP clients show the JSON-RPC error in the body.

use axum::Json;
use axum::http::header::{ALLOW, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use rmcp::ErrorData;
use serde_json::Value;

use crate::mcp::wire;

pub struct Refusal {
    status: StatusCode,
    answer: Option<Box<Value>>,
}

impl Refusal {
    pub fn new(status: StatusCode, why: impl Into<String>) -> Self {
        let error = match status.is_server_error() {
            true => ErrorData::internal_error(why.into(), None),
            false => ErrorData::invalid_request(why.into(), None),
        };
        Self { status, answer: wire::error(None, error).map(Box::new) }
    }

    /// The cause stays in the log: it names the database, and this caller may have no token.
    pub fn outage() -> Self {
        Self::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "The store is unavailable. Send the same call again shortly; a repeat is stored once.",
        )
    }

    pub fn unreadable(answer: wire::Refusal) -> Self {
        Self { status: StatusCode::BAD_REQUEST, answer: answer.map(Box::new) }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response =
            self.answer.map(Json).map_or_else(Response::default, Json::into_response);
        *response.status_mut() = self.status;
        let (name, value) = match self.status {
            StatusCode::UNAUTHORIZED => (WWW_AUTHENTICATE, "Bearer realm=\"seqthink\""),
            StatusCode::METHOD_NOT_ALLOWED => (ALLOW, "POST"),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => (RETRY_AFTER, "1"),
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}
