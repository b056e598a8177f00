//! A loopback stand-in for the ZeroDB service, as its vendor's clients use it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Json, Router};
use serde_json::{Value, json};

pub const PROVISION: &str = "POST /instant-db";
pub const EMAIL: &str = "POST /instant-db/send-claim-email";
pub const CREATE: &str = "POST /memory/v2/plan/";
/// A key that the service knows from the start.
pub const KEY: &str = "key-of-a-customer";

#[derive(Default, Clone, PartialEq)]
pub enum Mood {
    #[default]
    Well,
    Status(u16),
    Body(&'static str),
    /// Answers nothing until the mood changes.
    Silent,
    RedirectTo(String),
}

#[derive(Default)]
pub struct State {
    pub mood: Mood,
    /// Each call, with its key and body.
    pub calls: Vec<(String, Option<String>, Value)>,
    /// By key and id.
    pub plans: HashMap<(String, String), Value>,
    keys: Vec<String>,
}

pub struct StandIn {
    pub base: String,
    state: Arc<Mutex<State>>,
    _runtime: tokio::runtime::Runtime,
}

impl StandIn {
    pub fn start() -> Self {
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime = runtime.worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let base = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { keys: vec![KEY.into()], ..State::default() }));
        let router = Router::new().fallback(serve).with_state(state.clone());
        runtime
            .spawn(axum::serve(listener, router.layer(DefaultBodyLimit::disable())).into_future());
        Self { base, state, _runtime: runtime }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// The bodies that one of its calls was sent.
    pub fn received(&self, call: &str) -> Vec<Value> {
        self.state().calls.iter().filter(|it| it.0 == call).map(|it| it.2.clone()).collect()
    }

    pub fn hold(&self, id: &str, content: &str) {
        let plan = json!({
            "id": id, "title": "Held", "type": "prd", "status": "active", "content": content,
            "updated_at": "2026-05-04T03:02:01.123456",
        });
        self.state().plans.insert((KEY.into(), id.into()), plan);
    }
}

async fn serve(
    state: axum::extract::State<Arc<Mutex<State>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let call = format!("{method} {}", uri.path().strip_prefix("/api/v1/public").unwrap());
    let key = headers.get("x-api-key").map(|key| key.to_str().unwrap().to_owned());
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    state.lock().unwrap().calls.push((call.clone(), key.clone(), body.clone()));
    while state.lock().unwrap().mood == Mood::Silent {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    let mut state = state.lock().unwrap();
    match &state.mood {
        Mood::Status(code) => {
            (StatusCode::from_u16(*code).unwrap(), format!("{key:?}")).into_response()
        }
        Mood::Body(body) => (*body).into_response(),
        Mood::RedirectTo(base) => Redirect::temporary(&format!("{base}{uri}")).into_response(),
        Mood::Well | Mood::Silent => state.answer(&call, key, body).map(Json).into_response(),
    }
}

impl State {
    fn answer(
        &mut self,
        call: &str,
        key: Option<String>,
        mut body: Value,
    ) -> Result<Value, StatusCode> {
        if call == PROVISION && body["agree_terms"] == true {
            let number = self.keys.len();
            self.keys.push(format!("key-{number}"));
            return Ok(json!({
                "api_key": self.keys[number], "project_id": format!("project-{number}"),
                "expires_at": "2999-01-01T00:00:00Z", "claim_url": format!("https://claim.example/{number}"),
            }));
        }
        let key = key.filter(|key| self.keys.contains(key)).ok_or(StatusCode::UNAUTHORIZED)?;
        match call {
            EMAIL => Ok(Value::Null),
            CREATE
                if body["title"].as_str().unwrap().chars().count() > 200
                    || body["title"] == "Taboo" =>
            {
                Err(StatusCode::UNPROCESSABLE_ENTITY)
            }
            CREATE => {
                let id = format!("plan-{}", self.plans.len() + 1);
                body["id"] = id.as_str().into();
                self.plans.insert((key, id), body.clone());
                Ok(body)
            }
            _ => (call.strip_prefix("GET /memory/v2/plan/"))
                .and_then(|id| self.plans.get(&(key, id.into())).cloned())
                .ok_or(StatusCode::NOT_FOUND),
        }
    }
}
