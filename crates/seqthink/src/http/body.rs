//! Reads a request's body, up to the limit.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::http::StatusCode;
use futures::StreamExt;

use super::refusal::Refusal;

const UPLOAD_TIME: Duration = Duration::from_secs(60);
const DISCARD_TIME: Duration = Duration::from_secs(5);

pub struct RequestBody(BodyDataStream);

impl RequestBody {
    pub fn new(body: Body) -> Self {
        Self(body.into_data_stream())
    }

    pub async fn read(&mut self, limit: usize) -> Result<Vec<u8>, Refusal> {
        tokio::time::timeout(UPLOAD_TIME, self.read_all(limit)).await.unwrap_or_else(|_| {
            let why = format!("The body did not arrive within {} s.", UPLOAD_TIME.as_secs());
            Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, why))
        })
    }

    async fn read_all(&mut self, limit: usize) -> Result<Vec<u8>, Refusal> {
        let mut bytes = Vec::new();
        while bytes.len() as u64 + self.0.size_hint().lower() <= limit as u64 {
            let Some(chunk) = self.0.next().await else { return Ok(bytes) };
            let cut = |_| Refusal::new(StatusCode::BAD_REQUEST, "The body was cut short.");
            bytes.extend_from_slice(&chunk.map_err(cut)?);
        }
        let why = format!(
            "The body is over the limit of {} MiB, and nothing of it was saved. A thought or a \
             conclusion can hold 1 MiB of text; split it into several steps.",
            limit >> 20
        );
        Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, why))
    }

    /// Closing a socket with input unread resets it, and the client would never see its refusal.
    pub fn discard(mut self) {
        if !self.0.is_end_stream() {
            let drain = async move { while let Some(Ok(_)) = self.0.next().await {} };
            tokio::spawn(tokio::time::timeout(DISCARD_TIME, drain));
        }
    }
}
