//! The folders that a client says it works in.
//!
//! The older protocol lets us send the client a request. In the stateless one, we answer a call
//! with the question, and the client sends the call again with its reply.
#![expect(deprecated, reason = "roots are still how some hosts tell their folder")]

use std::path::PathBuf;
use std::time::Duration;

use futures::FutureExt;
use rmcp::RoleServer;
use rmcp::model::{InputRequest, InputRequiredResult, InputResponses, ListRootsResult};
use rmcp::service::RequestContext;
use seqthink_app::settings::{Settings, told_folder};
use serde::Deserialize;
use tokio::task::JoinHandle;

/// How long calls wait for a client that is slow to reply, or never does.
const WAIT: Duration = Duration::from_secs(10);
const INPUT_KEY: &str = "roots";

#[derive(Default)]
pub enum Roots {
    #[default]
    Unknown,
    /// Asked for, and no longer waited for.
    Late(JoinHandle<ListRootsResult>),
    Known(ListRootsResult),
}

impl Roots {
    /// Asks a client of the older protocol, once.
    pub async fn fetch(&mut self, request: &RequestContext<RoleServer>) {
        if matches!(self, Self::Unknown) && has_roots(request) && !is_stateless(request) {
            let peer = request.peer.clone();
            let mut reply =
                tokio::spawn(async move { peer.list_roots().await.unwrap_or_default() });
            *self = match tokio::time::timeout(WAIT, &mut reply).await {
                Ok(listed) => Self::Known(listed.unwrap_or_default()),
                Err(_) => Self::Late(reply),
            };
        }
    }

    /// Whether a reply has come since the wait ended.
    pub fn take_late_reply(&mut self) -> bool {
        let Self::Late(reply) = self else { return false };
        let Some(listed) = reply.now_or_never() else { return false };
        *self = Self::Known(listed.unwrap_or_default());
        true
    }

    /// Whether to ask in the stateless way. A host that names its folder in a variable is spared.
    pub fn come_as_input(request: &RequestContext<RoleServer>) -> bool {
        is_stateless(request) && has_roots(request) && told_folder().is_none()
    }

    pub fn input_request(&self) -> Option<InputRequiredResult> {
        matches!(self, Self::Unknown).then(|| {
            let question = (INPUT_KEY.into(), InputRequest::ListRoots(Default::default()));
            InputRequiredResult::from_input_requests([question].into())
        })
    }

    /// A reply with no list counts as an empty one, so that the client is not asked for ever.
    pub fn accept(&mut self, responses: &InputResponses) {
        let listed = responses.get(INPUT_KEY).and_then(|it| ListRootsResult::deserialize(it).ok());
        *self = Self::Known(listed.unwrap_or_default());
    }

    /// The root that we were started in, else the first.
    pub fn folder(&self, settings: &Settings) -> Option<PathBuf> {
        let Self::Known(ListRootsResult { roots, .. }) = self else { return None };
        let paths =
            roots.iter().filter_map(|it| url::Url::parse(&it.uri).ok()?.to_file_path().ok());
        let folders: Vec<PathBuf> = paths.filter(|path| path.is_dir()).collect();
        let started_in = folders.iter().find(|folder| settings.folder().is_in_project_of(folder));
        started_in.or(folders.first()).cloned()
    }
}

fn has_roots(request: &RequestContext<RoleServer>) -> bool {
    request.client_capabilities().is_some_and(|it| it.roots.is_some())
}

fn is_stateless(request: &RequestContext<RoleServer>) -> bool {
    request.protocol_version().is_some_and(|version| !version.has_initialize())
}
