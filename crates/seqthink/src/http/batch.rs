//! JSON-RPC batches, which MCP 2025-03-26 requires and later revisions forbid.

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use rmcp::ErrorData;
use rmcp::model::{ProtocolVersion, RequestId};
use rmcp::transport::common::http_header::HEADER_MCP_PROTOCOL_VERSION;
use seqthink_core::limits::MESSAGE_BYTES;
use serde_json::{Value, json};

use crate::mcp::wire;

/// Clients of that revision need send no header that names it.
pub fn is_allowed(headers: &HeaderMap) -> bool {
    headers.get(HEADER_MCP_PROTOCOL_VERSION).is_none_or(|sent| {
        let version = serde_json::from_value::<ProtocolVersion>(json!(sent.to_str().ok()));
        version.is_ok_and(|version| wire::allows_batches(&version))
    })
}

/// The answer to one request of a batch, from the response that it would have had alone.
pub async fn answer(id: RequestId, response: Response) -> Option<Value> {
    let body = axum::body::to_bytes(response.into_body(), MESSAGE_BYTES).await.unwrap_or_default();
    let text = String::from_utf8_lossy(&body);
    let event = text.lines().filter_map(|line| line.strip_prefix("data: ")).next_back();
    match serde_json::from_str(event.unwrap_or(&text)) {
        // A refusal is made with no id.
        Ok(Value::Object(mut answer)) => {
            answer.insert("id".into(), json!(id));
            Some(answer.into())
        }
        _ => wire::error(Some(id), ErrorData::invalid_request(text.into_owned(), None)),
    }
}

pub fn response(answers: Vec<Value>) -> Response {
    match answers.is_empty() {
        true => StatusCode::ACCEPTED.into_response(),
        false => Json(answers).into_response(),
    }
}
