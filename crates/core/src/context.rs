//! What core is handed from outside: who calls, from where, and the clock and ids.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::call::Numbering;
use crate::meaning::Embedder;
use crate::model::{ArtifactId, Chain, ChainId, Digest, FileRef, FolderFacts, Project, Timestamp};

pub trait Env {
    fn now(&mut self) -> Timestamp;
    fn random(&mut self) -> u128;
}

pub trait ProjectFiles: Send + Sync {
    /// The file's path within the project and the hash of its content, or `None` for a path that
    /// leads outside the project.
    fn fingerprint(&self, path: &str) -> Option<FileRef>;
}

/// What a call may see.
#[derive(Clone)]
pub struct Scope {
    pub project: Project,
    /// What the project follows from. `None` where it is named.
    pub folder: Option<Arc<FolderFacts>>,
    /// Ids of other projects are treated as unknown.
    pub is_confined: bool,
    /// The project is a folder such as `~` or `/`, where unrelated work meets.
    pub is_home_or_root: bool,
    /// Absent where the project's files are not on this machine.
    pub files: Option<Arc<dyn ProjectFiles>>,
    /// Absent where recall goes by words alone.
    pub embedder: Option<Arc<dyn Embedder>>,
}

impl Scope {
    pub fn new(project: Project) -> Self {
        Self {
            project,
            folder: None,
            is_confined: false,
            is_home_or_root: false,
            files: None,
            embedder: None,
        }
    }

    pub fn reaches(&self, chain: &Chain) -> bool {
        !self.is_confined || chain.project == self.project.id
    }

    /// The files at hand, if they are the ones that this chain speaks of.
    pub fn files_of(&self, chain: &Chain) -> Option<&dyn ProjectFiles> {
        self.files.as_deref().filter(|_| chain.project == self.project.id)
    }
}

#[derive(Clone)]
pub struct Context {
    pub scope: Arc<Scope>,
    pub author: String,
    /// The finest identity at hand: an agent, a session or a process. `None` if there is none.
    pub caller: Option<String>,
    /// Sent by a remote client, whose calls may go to any replica.
    pub turn: Option<Turn>,
}

impl Context {
    /// The caller of a server that has one client, and is told nothing finer.
    pub const PROCESS: &str = "process";

    /// A hash of the caller, where their identity outlives this process.
    pub fn conversation(&self) -> Option<Digest> {
        let caller = self.caller.as_ref().filter(|caller| *caller != Self::PROCESS)?;
        Some(Digest::of(caller.as_bytes()))
    }
}

/// Where a caller stands, as their own client knows it. It comes with each of their calls.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Turn {
    /// One more than on their last call. A replica that sees a gap has missed something.
    pub(crate) count: u32,
    /// The chain that they last wrote to, by the replies that arrived.
    pub(crate) latest: Option<ChainId>,
    /// What they resumed since, if their next step goes on from it.
    pub(crate) resumed_chain: Option<ChainId>,
    pub(crate) resumed_artifact: Option<ArtifactId>,
    pub(crate) numbering: Numbering,
    /// A write failed since, and may have been stored all the same.
    pub(crate) is_in_doubt: bool,
}
