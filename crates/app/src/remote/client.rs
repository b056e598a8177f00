//! Sends operations to a `seqthink serve`.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::CONTENT_TYPE;
use seqthink_core::answer::Answer;
use seqthink_core::call::Call;
use seqthink_core::context::{Context, Turn};
use seqthink_core::store::StoreError;
use seqthink_core::{Error, Result, text};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::oneshot;
use uuid::Uuid;

use super::Server;
use super::files;
use super::wire::{self, Limits, Request, Response};
use crate::operations::Operation;
use crate::sync::lock;
use crate::web;

const CONNECT_TIME: Duration = Duration::from_secs(10);
/// Added to the server's own limit, so that its account of a delay arrives first.
const TRANSIT_TIME: Duration = Duration::from_secs(15);
/// Shorter than proxies keep an idle connection, so that none is closed under a request.
const IDLE_TIME: Duration = Duration::from_secs(30);
/// How often a read is sent again with the hashes that the server asks for.
const FILE_ROUNDS: usize = 3;
const RESEND: &str = "Send the same call again shortly; a repeat is stored once.";

/// For programs that have none. It is never dropped, so a name lookup that hangs delays no exit.
static RUNTIME: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build());

pub struct Client {
    server: Server,
    http: OnceLock<reqwest::Result<reqwest::Client>>,
    /// Stands for this process as a caller.
    process: Uuid,
    turns: Mutex<HashMap<String, Turn>>,
    /// Present where operations must take turns.
    queue: Option<Queue>,
}

struct Queue {
    runtime: Handle,
    /// Closes when the last operation that was started has ended.
    last: Mutex<Option<oneshot::Receiver<()>>>,
}

impl Client {
    pub fn new(server: Server) -> Self {
        let (http, turns) = Default::default();
        Self { server, http, process: Uuid::new_v4(), turns, queue: None }
    }

    /// Sends operations one after the other, on the current runtime.
    pub fn in_order(server: Server) -> Self {
        let queue = Queue { runtime: Handle::current(), last: Mutex::default() };
        Self { queue: Some(queue), ..Self::new(server) }
    }

    pub fn submit<O: Operation>(
        self: &Arc<Self>,
        operation: O,
        context: Context,
        reply: oneshot::Sender<Result<O::Reply>>,
    ) {
        let client = self.clone();
        self.spawn(reply, async move { client.send(operation, &context).await });
    }

    /// Like [`Self::submit`], and tells the server where the caller stands, since their last call
    /// may have gone to another replica.
    pub fn call(
        self: &Arc<Self>,
        call: Call,
        mut context: Context,
        reply: oneshot::Sender<Result<Answer>>,
    ) {
        let client = self.clone();
        self.spawn(reply, async move {
            let Some(caller) = context.caller.clone() else {
                return client.send(call, &context).await;
            };
            let known = lock(&client.turns).get(&caller).cloned();
            let turn = known.unwrap_or_else(|| Turn::first(client.process.as_u64_pair().1 as u32));
            context.turn = Some(turn.clone());
            let answer = client.send(call.clone(), &context).await;
            lock(&client.turns).insert(caller, turn.after(&call, &answer));
            answer
        });
    }

    fn spawn<T: Send + 'static>(
        &self,
        reply: oneshot::Sender<Result<T>>,
        job: impl Future<Output = Result<T>> + Send + 'static,
    ) {
        let (running, ended) = oneshot::channel();
        let (runtime, earlier) = match &self.queue {
            Some(Queue { runtime, last }) => (runtime, lock(last).replace(ended)),
            None => match &*RUNTIME {
                Ok(runtime) => (runtime.handle(), None),
                Err(cause) => return drop(reply.send(Err(self.failed(cause)))),
            },
        };
        runtime.spawn(async move {
            if let Some(earlier) = earlier {
                let _ = earlier.await;
            }
            let _ = reply.send(job.await);
            drop(running);
        });
    }

    async fn send<O: Operation>(
        &self,
        operation: O,
        Context { scope, author, caller, turn }: &Context,
    ) -> Result<O::Reply> {
        let mut request = Request {
            files: scope.files.as_deref().map(|it| files::hash(it, operation.files())),
            operation,
            author: author.clone(),
            caller: caller.as_deref().map(|caller| match caller {
                Context::PROCESS => self.process.to_string(),
                named => named.to_owned(),
            }),
            turn: turn.clone(),
        };
        for _ in 0..FILE_ROUNDS {
            let body = serde_json::to_vec(&request).map_err(|it| Error::Invalid(it.to_string()))?;
            match self.post(O::NAME, body).await? {
                Response::Reply(reply) => return Ok(reply),
                Response::Invalid(why) => return Err(Error::Invalid(why)),
                Response::NotFound(id) => return Err(Error::NotFound(id)),
                Response::Failed(cause) => return Err(self.failed(format!("failed: {cause}"))),
                Response::NeedsFiles(paths) => {
                    let more = scope.files.as_deref().map(|it| files::hash(it, &paths));
                    request.files.get_or_insert_default().extend(more.into_iter().flatten());
                }
            }
        }
        Err(self.failed("keeps asking about other files. Try again."))
    }

    async fn post<T: DeserializeOwned>(&self, name: &str, body: Vec<u8>) -> Result<Response<T>> {
        let limits = Limits::of(name);
        if body.len() > limits.bytes {
            return Err(Error::Invalid(format!(
                "This is over the limit of {} MiB for one request to a server. Send it in parts.",
                limits.bytes >> 20
            )));
        }
        let build = || {
            web::client_for(&self.server.url)
                .connect_timeout(CONNECT_TIME)
                .pool_idle_timeout(IDLE_TIME)
                .build()
        };
        let http = self.http.get_or_init(build).as_ref().map_err(|it| self.unreachable(it))?;
        let time = limits.time + TRANSIT_TIME;
        let failure = |error: reqwest::Error| match error.is_timeout() && !error.is_connect() {
            true => self.failed(format!("gave no answer in {} s. {RESEND}", time.as_secs())),
            false => self.unreachable(&error),
        };
        let mut request = (http.post(format!("{}{}{name}", self.server, wire::PATH)))
            .header(CONTENT_TYPE, "application/json")
            .header(wire::VERSION_HEADER, wire::VERSION)
            .timeout(time)
            .body(body);
        if let Some(token) = &self.server.token {
            if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
                return Err(Error::Invalid("The token has a space or a stray character.".into()));
            }
            request = request.bearer_auth(token);
        }
        let response = request.send().await.map_err(failure)?;
        let status = response.status();
        let version = response.headers().get(wire::VERSION_HEADER).cloned();
        let version = version.as_ref().and_then(|it| it.to_str().ok());
        let body = response.bytes().await.map_err(failure)?;
        let Some(version) = version.filter(|_| status == StatusCode::OK) else {
            return Err(self.failed(refusal(status, version.is_some(), &body)));
        };
        serde_json::from_slice(&body).map_err(|cause| {
            let cause = text::line(&cause.to_string(), 200);
            let advice = wire::upgrade_advice(wire::VERSION, version);
            self.failed(format!("sent a reply that cannot be read ({cause}). {advice}"))
        })
    }

    fn unreachable(&self, error: &reqwest::Error) -> Error {
        self.failed(format!("cannot be reached: {}. {RESEND}", web::root_cause(error)))
    }

    fn failed(&self, what: impl std::fmt::Display) -> Error {
        StoreError::Failed(format!("The server {} {what}", self.server)).into()
    }
}

/// Words an HTTP error, which is either seqthink's or that of whatever stands in its place.
fn refusal(status: StatusCode, is_ours: bool, body: &[u8]) -> String {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let said = body["error"]["message"].as_str().map(|said| text::line(said, 500));
    match (status, said) {
        (StatusCode::UNAUTHORIZED, _) if is_ours => {
            "needs a token, and got none that it knows: it may have been revoked. Set \
             SEQTHINK_TOKEN, and run seqthink setup to save it."
                .into()
        }
        (_, Some(said)) if is_ours => format!("refused this: {said}"),
        (StatusCode::NOT_FOUND, Some(said)) if said.contains("/mcp") => {
            "is seqthink 0.1.0, which serves MCP clients only: upgrade the server.".into()
        }
        _ if status.is_redirection() => {
            format!("answered {status}. No redirect is followed, so give --store the final URL.")
        }
        (StatusCode::PAYLOAD_TOO_LARGE, _) => {
            format!("answered {status}. Raise its proxy's limit.")
        }
        _ if status.is_server_error() => format!("answered {status}. {RESEND}"),
        _ => format!("answered {status}, and not as seqthink does. Check the URL and the proxy."),
    }
}
