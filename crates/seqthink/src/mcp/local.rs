//! The session of a stdio server: one client, working in a folder on this machine.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rmcp::RoleServer;
use rmcp::service::RequestContext;
use seqthink_core::context::Context;
use seqthink_store::Location;
use tokio::sync::Mutex;

use super::{Session, Ticket, Toolbox, client_name, step_log};
use crate::app::queue::Service;
use crate::settings::Settings;

const ROOTS_WAIT: Duration = Duration::from_secs(2);

pub struct LocalSession {
    settings: Settings,
    tools: Arc<Toolbox>,
    /// The lock is fair, so calls that wait for the client's roots keep their order.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Made by the first call, so that launching opens nothing; and whether `--agent` is set.
    ticket: Option<(Ticket, bool)>,
    service: Option<(Location, Service)>,
}

impl LocalSession {
    pub fn new(settings: Settings, tools: Arc<Toolbox>) -> Self {
        Self { settings, tools, state: Mutex::default() }
    }

    async fn issue(
        &self,
        state: &mut State,
        request: &RequestContext<RoleServer>,
    ) -> Result<(Ticket, bool)> {
        let told = host_folder(request, &self.settings).await.map(|it| self.settings.in_folder(it));
        let settings = told.as_ref().unwrap_or(&self.settings);
        let location = settings.store()?;
        let service = match state.service.take().filter(|(open, _)| *open == location) {
            Some((_, service)) => service,
            None => Service::for_one_client(location.clone())?.on_answer(step_log::observer()),
        };
        state.service = Some((location, service.clone()));
        let agent = settings.agent();
        let has_agent = agent.is_some();
        let context = Context {
            scope: Arc::new(settings.scope()),
            author: agent.unwrap_or_default(),
            caller: Some("stdio".into()),
        };
        let tools = Arc::new(self.tools.within(settings, &self.settings)?);
        if let Some(zerodb) = &tools.zerodb {
            zerodb.catch_up(&service, &context);
        }
        Ok((Ticket { context, service, tools, is_read_only: false }, has_agent))
    }
}

impl Session for LocalSession {
    async fn admit(&self, request: &RequestContext<RoleServer>) -> Result<Ticket, String> {
        let mut state = self.state.lock().await;
        let (mut ticket, has_agent) = match state.ticket.clone() {
            Some(issued) => issued,
            None => {
                let issued = Box::pin(self.issue(&mut state, request))
                    .await
                    .map_err(|it| format!("{it:#}"))?;
                state.ticket.insert(issued).clone()
            }
        };
        if !has_agent {
            ticket.context.author = client_name(request);
        }
        Ok(ticket)
    }

    async fn folder_changed(&self) {
        self.state.lock().await.ticket = None;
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
