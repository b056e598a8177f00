//! One configured server: started on first use, and again whenever it has failed.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use rmcp::model::Tool;
use seqthink_core::call::ToolRequest;
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};

use super::config::ServerConfig;
use super::connection::Connection;
use super::lifetime::Lifetime;
use super::options::Limits;
use super::output::Failure;
use super::slots::Slots;
use seqthink_app::sync::lock;

/// A server that let a call run out of time must answer within this, or it counts as hung.
const HANG_TIMEOUT: Duration = Duration::from_secs(2);
/// A short `--tool-timeout` must not keep a slow server from ever starting.
const MIN_START_TIMEOUT: Duration = Duration::from_secs(30);

/// Runs in a task of its own, so that it carries on when a caller stops waiting.
pub type Opening = Shared<BoxFuture<'static, Result<Arc<Connection>, String>>>;

pub struct Server {
    pub config: ServerConfig,
    limits: Limits,
    slots: Slots,
    state: Mutex<State>,
}

struct State {
    /// `None` once the server is shut down.
    lifetime: Option<Lifetime>,
    opening: Option<(Opening, Instant)>,
    /// The allowed tools as last listed. They outlast a crash, so that names keep their meaning.
    tools: Option<Arc<[Tool]>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    /// Any connection that has not failed will do.
    None,
    /// The server must list its tools afresh.
    Tools,
    /// The server must show that it still answers.
    Alive,
}

impl Server {
    pub fn new(config: ServerConfig, limits: Limits, lifetime: Lifetime) -> Self {
        let state = State { lifetime: Some(lifetime), opening: None, tools: None };
        Self { config, limits, slots: Slots::new(limits.slots), state: Mutex::new(state) }
    }

    pub fn name(&self) -> &str {
        &self.config.name
    }

    pub fn tools(&self) -> Option<Arc<[Tool]>> {
        lock(&self.state).tools.clone()
    }

    /// The last try to open it and when that began, if there was one.
    pub fn last_opening(&self) -> Option<(Opening, Instant)> {
        lock(&self.state).opening.clone()
    }

    pub fn shut_down(&self) {
        let mut state = lock(&self.state);
        (state.lifetime, state.opening) = (None, None);
    }

    pub fn open(self: &Arc<Self>, check: Check) -> Opening {
        let mut state = lock(&self.state);
        let current = state.opening.as_ref().map(|(opening, _)| opening);
        let old = match current.map(|opening| (opening, opening.peek())) {
            Some((opening, None)) => return opening.clone(),
            Some((opening, Some(Ok(old)))) if old.is_usable() => {
                if check == Check::None && !old.has_new_tools() {
                    return opening.clone();
                }
                Some(old.clone())
            }
            _ => None,
        };
        let opening = self.clone().reopen(old, check, state.lifetime.clone()).boxed().shared();
        tokio::spawn(opening.clone().map(drop));
        state.opening = Some((opening.clone(), Instant::now()));
        opening
    }

    async fn reopen(
        self: Arc<Self>,
        old: Option<Arc<Connection>>,
        check: Check,
        lifetime: Option<Lifetime>,
    ) -> Result<Arc<Connection>, String> {
        let start_limit = self.limits.timeout.max(MIN_START_TIMEOUT);
        if let Some(old) = old {
            let limit = if check == Check::Alive { HANG_TIMEOUT } else { start_limit };
            if let Ok(Ok(())) = timeout(limit, self.list(&old)).await {
                return Ok(old);
            }
            // Where it may be busy with another chain's call, it ends after that one instead.
            if let (1, Some(process)) = (Arc::strong_count(&old), &old.process) {
                process.kill("hung".into());
                process.exit_report().await;
            }
        }
        let start = async {
            let endpoint = self.config.endpoint.as_ref()?;
            let connection = Connection::open(endpoint, &lifetime.ok_or("was stopped")?).await?;
            self.list(&connection).await.map(|()| Arc::new(connection))
        };
        let late = || format!("did not answer as an MCP server within {start_limit:?} of starting");
        timeout(start_limit, start).await.map_err(|_| late())?
    }

    async fn list(&self, connection: &Connection) -> Result<(), String> {
        let tools = connection.tools().await?.into_iter();
        let allowed = tools.filter(|tool| self.config.filter.allows(&tool.name)).collect();
        lock(&self.state).tools = Some(allowed);
        Ok(())
    }

    /// One try. `is_sent` is set from the moment that the call may reach the tool.
    pub async fn call(
        self: &Arc<Self>,
        tool: &str,
        request: &ToolRequest,
        (deadline, limit): (Instant, Duration),
        is_sent: &mut bool,
    ) -> Result<Vec<Value>, Failure> {
        let name = self.name();
        let late =
            |what: &str| format!("The call timed out after {limit:?}: server {name:?} {what}.");
        let _slot = timeout_at(deadline, self.slots.take(request.priority))
            .await
            .map_err(|_| Failure::Undelivered(late("had no free slot")))?;
        let connection = timeout_at(deadline, self.open(Check::None))
            .await
            .map_err(|_| Failure::Undelivered(late("is still starting")))?
            .map_err(|fault| Failure::Undelivered(format!("Server {name:?} {fault}.")))?;
        *is_sent = true;
        let mut watch = HangWatch(Some(self));
        let process = connection.process.clone();
        let answer = async move { connection.call(name, tool, &request.parameters).await };
        let answer = timeout_at(deadline, answer).await.map_err(|_| {
            let stray = process.and_then(|process| process.take_stray_line());
            let stray = stray.map(|line| format!(" It printed {line:?}, which is no MCP message."));
            let message = late("did not answer, and was told to cancel it");
            Failure::Unanswered(message + &stray.unwrap_or_default())
        })?;
        watch.0 = None;
        answer
    }
}

/// Checks on a server whose call was given up, for time or by the client.
struct HangWatch<'a>(Option<&'a Arc<Server>>);

impl Drop for HangWatch<'_> {
    fn drop(&mut self) {
        // There is no runtime left to check with where the whole of it is being dropped.
        if let (Some(server), Ok(_)) = (self.0, tokio::runtime::Handle::try_current()) {
            drop(server.open(Check::Alive));
        }
    }
}
