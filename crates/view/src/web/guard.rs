//! Who may use the viewer, and what its pages may do.
//!
//! The key is the first part of every path. A cookie would also go to every other port on loopback.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use sha2::{Digest, Sha256};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const HEADERS: [(&str, &str); 7] = [
    ("content-security-policy", POLICY),
    // The address holds the key. With `no-referrer`, a form would not say its origin.
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("x-dns-prefetch-control", "off"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub struct Guard {
    pub key: String,
    /// Stands in for the key once. A browser is started with this, since other users of the machine
    /// can read a program's arguments.
    pub one_time_key: String,
    is_spent: AtomicBool,
}

impl Guard {
    pub fn new() -> Result<Self, getrandom::Error> {
        let secret = || {
            let mut bytes = [0; 16];
            getrandom::fill(&mut bytes).map(|()| hex::encode(bytes))
        };
        Ok(Self { key: secret()?, one_time_key: secret()?, is_spent: AtomicBool::new(false) })
    }

    /// What a request gets instead of its page, if anything.
    fn intercept(&self, request: &Request) -> Option<Response> {
        let refuse = |why: &'static str| Some((StatusCode::FORBIDDEN, why).into_response());
        if !is_for_loopback(request) {
            return refuse("The viewer answers only as 127.0.0.1 or localhost.\n");
        }
        if !request.method().is_safe() && !is_from_own_page(request) {
            return refuse("The viewer takes changes only from its own pages.\n");
        }
        let path = request.uri().path().strip_prefix('/').unwrap_or_default();
        let (first, rest) = path.split_once('/').map_or((path, None), |(a, b)| (a, Some(b)));
        // Hashes are compared, so that the time taken says nothing about the secret.
        let is = |secret: &str| Sha256::digest(first) == Sha256::digest(secret);
        let spend_one_time_key =
            || is(&self.one_time_key) && !self.is_spent.swap(true, Ordering::SeqCst);
        match (is(&self.key), rest) {
            (true, Some(_)) => None,
            (has_key, _) if has_key || spend_one_time_key() => {
                Some(Redirect::to(&format!("/{}/", self.key)).into_response())
            }
            _ => refuse("This address lacks the key. Open the one that `seqthink view` printed.\n"),
        }
    }
}

/// A page on another site can point its own name at loopback. Any port will do, for tunnels.
fn is_for_loopback(request: &Request) -> bool {
    let host = request.headers().get(header::HOST).map(HeaderValue::as_bytes);
    host.and_then(|host| Authority::try_from(host).ok()).is_some_and(|authority| {
        ["127.0.0.1", "localhost", "[::1]"]
            .iter()
            .any(|it| authority.host().eq_ignore_ascii_case(it))
    })
}

fn is_from_own_page(request: &Request) -> bool {
    let value = |name| request.headers().get(name).map(HeaderValue::as_bytes);
    let origin = value(header::ORIGIN).and_then(|origin| origin.strip_prefix(b"http://"));
    origin.is_some() && origin == value(header::HOST)
}

pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.intercept(&request) {
        Some(response) => response,
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
