//! The session of a stdio server: one client, working in a folder on this machine.

use std::sync::Arc;

use anyhow::Result;
use rmcp::RoleServer;
use rmcp::model::{InputRequiredResult, InputResponses};
use rmcp::service::RequestContext;
use seqthink_app::{Backend, Location};
use seqthink_core::context::Context;
use tokio::sync::Mutex;

use super::roots::Roots;
use super::session::{RequestEnv, Session, client_name};
use super::{Toolbox, step_log};
use seqthink_app::settings::Settings;

pub struct LocalSession {
    settings: Settings,
    tools: Arc<Toolbox>,
    /// The lock is fair, so calls that wait for the client's roots keep their order.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Made by the first call, so that launching opens nothing. It has no author unless `--agent`
    /// is set.
    env: Option<RequestEnv>,
    /// Outlasts a change of folder within one store, and so do the callers' chains.
    backend: Option<(Location, Backend)>,
    roots: Roots,
}

impl LocalSession {
    pub fn new(settings: Settings, tools: Arc<Toolbox>) -> Self {
        Self { settings, tools, state: Mutex::default() }
    }

    async fn make_env(
        &self,
        state: &mut State,
        request: &RequestContext<RoleServer>,
    ) -> Result<RequestEnv> {
        state.roots.fetch(request).await;
        let told = state.roots.folder(&self.settings).map(|it| self.settings.in_folder(it));
        let settings = told.as_ref().unwrap_or(&self.settings);
        let location = settings.store()?;
        let backend = match state.backend.take().filter(|(open, _)| *open == location) {
            Some((_, backend)) => backend,
            None => Backend::direct(location.clone()).for_one_client()?,
        };
        state.backend = Some((location, backend.clone()));
        let mut backend = backend.in_project_of(settings);
        backend.author = settings.agent().unwrap_or_default();
        backend.caller = Some(Context::PROCESS.into());
        backend.on_answer = step_log::observer();
        let tools = Arc::new(self.tools.within(settings, &self.settings)?);
        if let Some(zerodb) = &tools.zerodb {
            zerodb.catch_up(backend.clone());
        }
        Ok(RequestEnv { backend, tools })
    }
}

impl Session for LocalSession {
    async fn authorize(&self, request: &RequestContext<RoleServer>) -> Result<RequestEnv, String> {
        let mut state = self.state.lock().await;
        if state.roots.take_late_reply() {
            state.env = None;
        }
        let mut env = match state.env.clone() {
            Some(env) => env,
            None => {
                let env = Box::pin(self.make_env(&mut state, request)).await;
                state.env.insert(env.map_err(|error| format!("{error:#}"))?).clone()
            }
        };
        if env.backend.author.is_empty() {
            env.backend.author = client_name(request);
        }
        Ok(env)
    }

    async fn input_needed(
        &self,
        request: &RequestContext<RoleServer>,
        responses: Option<&InputResponses>,
    ) -> Option<InputRequiredResult> {
        if !Roots::come_as_input(request) {
            return None;
        }
        let mut state = self.state.lock().await;
        if let Some(responses) = responses {
            state.roots.accept(responses);
            state.env = None;
        }
        state.roots.input_request()
    }

    async fn folder_changed(&self) {
        let mut state = self.state.lock().await;
        (state.env, state.roots) = (None, Roots::default());
    }
}
