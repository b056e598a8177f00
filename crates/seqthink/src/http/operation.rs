//! Answers the operations of other seqthink programs, whose `--store` is this server.

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use seqthink_app::operations::NAMES;
use seqthink_app::remote::wire::{self, Limits};
use seqthink_app::remote::{Unreadable, respond};

use super::Grant;
use super::body::RequestBody;
use super::log::RequestLog;
use super::refusal::Refusal;

pub async fn answer(
    Grant { token_id, mut backend, agent }: Grant,
    request: &Parts,
    body: &mut RequestBody,
    log: &mut RequestLog,
) -> Result<Response, Refusal> {
    let name = request.uri.path().strip_prefix(wire::PATH).unwrap_or_default();
    log.note_call(NAMES.iter().find(|it| **it == name).unwrap_or(&"unknown"));
    let limits = Limits::of(name);
    (backend.author, backend.caller) = (agent.unwrap_or_default(), Some(token_id));
    let started = respond(backend, name, &body.read(limits.bytes).await?);
    let answer = started.map_err(|Unreadable(cause)| {
        let client = request.headers.get(wire::VERSION_HEADER).and_then(|it| it.to_str().ok());
        let advice = client.map(|client| wire::upgrade_advice(client, wire::VERSION));
        let why = format!("The request cannot be read ({cause}). {}", advice.unwrap_or_default());
        Refusal::new(StatusCode::BAD_REQUEST, why.trim_end())
    })?;
    let json = tokio::time::timeout(limits.time, answer).await.map_err(|_| Refusal::outage())?;
    Ok(([(CONTENT_TYPE, "application/json")], json).into_response())
}
