//! Who may call, what they may reach, and how often.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Mutex;

use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};

use super::refusal::Refusal;
use seqthink_app::Backend;
use seqthink_app::operations::Permission;
use seqthink_app::settings::Settings;
use seqthink_app::sync::lock;
use seqthink_app::tokens::{self, Secret, Token, TokenLookup};

/// What one token allows.
#[derive(Clone)]
pub struct Grant {
    pub token_id: String,
    pub backend: Backend,
    pub agent: Option<String>,
}

impl Grant {
    /// For everyone, under `--no-auth`.
    pub fn open(backend: Backend, settings: &Settings) -> Self {
        let backend = backend.in_project_of(settings).confined(Permission::Write);
        Self { token_id: "none".into(), backend, agent: settings.agent() }
    }

    fn of(backend: Backend, token: Token) -> Self {
        let permission = tokens::permission(&token);
        let Token { id, project, agent, .. } = token;
        Self { token_id: id, backend: backend.in_project(project).confined(permission), agent }
    }
}

pub struct Authenticator {
    backend: Backend,
    tokens: TokenLookup,
    open: Option<Grant>,
    rate: NonZeroU32,
    /// By token id. Only tokens that the store knew get an entry.
    limiters: Mutex<HashMap<String, DefaultDirectRateLimiter>>,
}

impl Authenticator {
    pub fn new(
        backend: Backend,
        tokens: TokenLookup,
        open: Option<Grant>,
        rate: NonZeroU32,
    ) -> Self {
        Self { backend, tokens, open, rate, limiters: Mutex::default() }
    }

    pub async fn grant(&self, headers: &HeaderMap) -> Result<Grant, Refusal> {
        if let Some(grant) = &self.open {
            return Ok(grant.clone());
        }
        let unauthorized = |why| Refusal::new(StatusCode::UNAUTHORIZED, why);
        let presented = bearer(headers).ok_or_else(|| {
            unauthorized(
                "A token is required. Send the header `Authorization: Bearer TOKEN`, with a token \
                 from `seqthink token create`.",
            )
        })?;
        let token = match Secret::parse(presented) {
            Some(secret) => self.tokens.find(secret.hash()).await.map_err(|_| Refusal::outage())?,
            None => None,
        };
        let token = token.ok_or_else(|| unauthorized("The token is unknown, or was revoked."))?;
        Ok(Grant::of(self.backend.clone(), token))
    }

    /// Counts one request against its token's rate.
    pub fn check_rate(&self, grant: &Grant) -> Result<(), Refusal> {
        let mut limiters = lock(&self.limiters);
        let fresh = || RateLimiter::direct(Quota::per_second(self.rate));
        limiters.entry(grant.token_id.clone()).or_insert_with(fresh).check().map_err(|_| {
            let why = format!(
                "Over the limit of {} a second for this token, and nothing was saved. Send the \
                 call again in a second.",
                seqthink_core::text::count(self.rate.get(), "request")
            );
            Refusal::new(StatusCode::TOO_MANY_REQUESTS, why)
        })
    }

    /// Whether the store answers a query.
    pub async fn is_store_up(&self) -> bool {
        self.tokens.find(Default::default()).await.is_ok()
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
