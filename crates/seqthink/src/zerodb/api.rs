//! The service's four calls.

use std::time::Duration;

use reqwest::header::{HeaderValue, RETRY_AFTER};
use reqwest::{Method, StatusCode};
use seqthink_core::limits::NAME_CHARS;
use seqthink_core::model::{ArtifactKind, ChainId};
use serde_json::{Value, json};
use url::Url;

use super::credentials::Account;
use seqthink_app::web;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const REPLY_BYTES: usize = 64 << 20;
const TITLE_CHARS: usize = 200;

/// No message quotes the service's reply, which may echo the key.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("ZeroDB refused the key ({0})")]
    Refused(StatusCode),
    #[error("ZeroDB answered {0}")]
    Status(StatusCode, Option<Duration>),
    #[error("it is over the limit of {0} MiB for an upload")]
    TooLarge(usize),
    #[error("{0}")]
    Other(String),
}

impl Fault {
    /// Whether the trouble is with one artifact, so that others may pass and it will not.
    pub fn is_about_the_artifact(&self) -> bool {
        matches!(self, Self::TooLarge(_))
            || matches!(self, Self::Status(status, _) if matches!(status.as_u16(), 400 | 413 | 422))
    }
}

impl From<anyhow::Error> for Fault {
    fn from(error: anyhow::Error) -> Self {
        Self::Other(format!("{error:#}"))
    }
}

impl From<seqthink_core::Error> for Fault {
    fn from(error: seqthink_core::Error) -> Self {
        Self::Other(error.to_string().trim_end_matches('.').to_owned())
    }
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        Self::Other(format!("ZeroDB cannot be reached: {}", web::root_cause(&error)))
    }
}

pub struct Plan {
    pub title: String,
    pub kind: ArtifactKind,
    pub content: String,
}

/// Whether a text can be an artifact's id, in a URL and in our store.
pub fn is_id(text: &str) -> bool {
    (1..=NAME_CHARS).contains(&text.len())
        && text.starts_with(|c: char| c != '.')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c))
        && text.parse::<ChainId>().is_err()
}

/// Accepts the vendor's terms.
pub async fn provision(base: &Url) -> Result<Account, Fault> {
    let body = json!({ "agree_terms": true, "on_behalf_of": "seqthink" });
    let reply = match send(base, None, &["instant-db"], Some(body)).await {
        Err(Fault::Status(status, None)) => {
            return Err(Fault::Other(format!("ZeroDB made no account ({status})")));
        }
        reply => reply?,
    };
    let text = |name: &str| reply[name].as_str().filter(|it| !it.is_empty()).map(str::to_owned);
    Ok(Account {
        api_key: text("api_key").ok_or_else(|| malformed("api_key"))?,
        project_id: text("project_id"),
        base_url: base.clone(),
        expires_at: text("expires_at"),
        claim_url: text("claim_url"),
        claimed: false,
    })
}

pub async fn send_claim_email(account: &Account, email: &str) -> Result<(), Fault> {
    let Account { claim_url, project_id, .. } = account;
    let body = json!({ "email": email, "claim_url": claim_url, "project_id": project_id });
    send_as(account, &["instant-db", "send-claim-email"], Some(body)).await.map(drop)
}

/// Gives the new artifact's id.
pub async fn create(account: &Account, plan: &Plan) -> Result<String, Fault> {
    let title: String = plan.title.chars().take(TITLE_CHARS).collect();
    let body = json!({ "title": title, "type": plan.kind, "content": plan.content });
    let reply = send_as(account, &["memory", "v2", "plan", ""], Some(body)).await?;
    let id = reply["id"].as_str().map(str::to_owned);
    let id = id.or_else(|| reply["id"].as_u64().map(|number| number.to_string()));
    id.filter(|id| is_id(id)).ok_or_else(|| malformed("id"))
}

/// The artifact and when it last changed, or `None` if the account has no such id.
pub async fn fetch(account: &Account, id: &str) -> Result<Option<(Plan, Option<String>)>, Fault> {
    let reply = match send_as(account, &["memory", "v2", "plan", id], None).await {
        Err(Fault::Status(status, _)) if matches!(status.as_u16(), 400 | 404 | 422) => {
            return Ok(None);
        }
        reply => reply?,
    };
    let text = |name: &str| reply[name].as_str().map(str::to_owned);
    let plan = Plan {
        title: text("title").unwrap_or_default(),
        kind: serde_json::from_value(reply["type"].clone()).unwrap_or_default(),
        content: text("content").ok_or_else(|| malformed("content"))?,
    };
    Ok(Some((plan, text("updated_at"))))
}

fn malformed(field: &str) -> Fault {
    Fault::Other(format!("ZeroDB's reply has no valid {field}"))
}

/// An account carries its base, so its key can go nowhere else.
async fn send_as(account: &Account, path: &[&str], body: Option<Value>) -> Result<Value, Fault> {
    send(&account.base_url, Some(&account.api_key), path, body).await
}

/// A reply that is no JSON reads as null.
async fn send(
    base: &Url,
    key: Option<&str>,
    path: &[&str],
    body: Option<Value>,
) -> Result<Value, Fault> {
    let mut url = base.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(["api", "v1", "public"]).extend(path);
    }
    // Building reads the system's certificates, which must not hold up steps.
    let client = web::client_for(&url).timeout(TIME_LIMIT);
    let client = tokio::task::spawn_blocking(|| client.build()).await;
    let client = client.map_err(anyhow::Error::from)??;
    let mut request = client.request(if body.is_some() { Method::POST } else { Method::GET }, url);
    if let Some(key) = key {
        let bad_key = |_| Fault::Other("the key has characters that HTTP does not allow".into());
        let mut key = HeaderValue::try_from(key).map_err(bad_key)?;
        key.set_sensitive(true);
        request = request.header("X-API-Key", key);
    }
    if let Some(body) = body {
        request = request.json(&body);
    }
    let mut response = request.send().await?;
    match response.status() {
        status if status.is_success() => {}
        status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) if key.is_some() => {
            return Err(Fault::Refused(status));
        }
        status => {
            let wait = response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok());
            let wait = wait.and_then(|seconds| seconds.parse().ok()).map(Duration::from_secs);
            return Err(Fault::Status(status, wait));
        }
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if bytes.len() + chunk.len() > REPLY_BYTES {
            return Err(Fault::Other(format!("ZeroDB's reply is over {} MiB", REPLY_BYTES >> 20)));
        }
        bytes.extend(chunk);
    }
    Ok(crate::mcp::wire::parse(&bytes).unwrap_or_default())
}
