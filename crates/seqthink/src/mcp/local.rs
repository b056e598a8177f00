//! The session of a stdio server: one client, working in a folder on this machine.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use seqthink_app::{Backend, Location};
use seqthink_core::context::Context;
use tokio::sync::Mutex;

use super::session::{RequestEnv, Session, client_name};
use super::{Toolbox, step_log};
use seqthink_app::settings::Settings;

const ROOTS_WAIT: Duration = Duration::from_secs(2);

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
        let told = host_folder(request, &self.settings).await.map(|it| self.settings.in_folder(it));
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

    async fn folder_changed(&self) {
        self.state.lock().await.env = None;
    }
}

/// The client's root that we were started in, else its first. Only the older protocol can ask.
#[expect(deprecated, reason = "roots are how hosts of the older protocol tell their folder")]
async fn host_folder(request: &RequestContext<RoleServer>, settings: &Settings) -> Option<PathBuf> {
    request.peer.peer_info()?.capabilities.roots.as_ref()?;
    let listed = tokio::time::timeout(ROOTS_WAIT, request.peer.list_roots()).await.ok()?.ok()?;
    let paths =
        listed.roots.iter().filter_map(|root| url::Url::parse(&root.uri).ok()?.to_file_path().ok());
    let folders: Vec<PathBuf> = paths.filter(|path| path.is_dir()).collect();
    let started_in = folders.iter().find(|folder| settings.folder().is_in_project_of(folder));
    started_in.or(folders.first()).cloned()
}
