//! The access tokens of `serve`. Only whoever can open the store manages them.

use std::thread::JoinHandle;

use seqthink_core::context::Context;
use seqthink_core::model::Project;
use seqthink_core::store::{Access, Store, StoreError};
use seqthink_core::{Error, Result, project};
use seqthink_store::Location;
pub use seqthink_store::tokens::{SecretHash, Token, TokenStore};
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot};

use super::operations::{Operation, Permission};
use super::reopening::Reopening;

const LOOKUPS_PER_QUERY: usize = 1024;

type Lookup = (SecretHash, oneshot::Sender<Result<Option<Token>>>);

/// Opens the store to make, list or revoke tokens.
pub fn open(location: &Location) -> anyhow::Result<Box<dyn TokenStore>> {
    let advice = "a memory store holds no tokens; use a file or PostgreSQL";
    anyhow::ensure!(*location != Location::Memory, advice);
    Ok(location.open_tokens()?)
}

/// The project for a new token. It is made now if the store does not know the folder yet.
#[derive(Serialize, Deserialize)]
pub struct RegisterProject;

impl Operation for RegisterProject {
    type Reply = Project;

    fn permission(&self) -> Permission {
        Permission::Write
    }

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Project> {
        Ok(project::resolve(store, scope, Access::Write)?.project)
    }
}

/// Looks tokens up on a connection of its own, so that a lookup never waits for a commit. Lookups
/// that are waiting share one query.
#[derive(Clone)]
pub struct TokenLookup(mpsc::UnboundedSender<Lookup>);

impl TokenLookup {
    /// The thread ends, and closes its connection, when the last handle is dropped.
    pub fn start(location: Location) -> std::io::Result<(Self, JoinHandle<()>)> {
        let (sender, mut queue) = mpsc::unbounded_channel();
        let thread = std::thread::Builder::new().name("tokens".into()).spawn(move || {
            let (mut store, mut waiting) = (Reopening(None), Vec::new());
            while queue.blocking_recv_many(&mut waiting, LOOKUPS_PER_QUERY) > 0 {
                answer(&location, &mut store, std::mem::take(&mut waiting));
            }
        })?;
        Ok((Self(sender), thread))
    }

    /// The query starts after this call does, so it sees every revocation made before.
    pub async fn find(&self, hash: SecretHash) -> Result<Option<Token>> {
        let (reply, answer) = oneshot::channel();
        let _ = self.0.send((hash, reply));
        answer.await.map_err(|_| StoreError::Failed("Token lookups have stopped.".into()))?
    }
}

fn answer(location: &Location, store: &mut Reopening<Box<dyn TokenStore>>, waiting: Vec<Lookup>) {
    let mut hashes: Vec<SecretHash> = waiting.iter().map(|&(hash, _)| hash).collect();
    hashes.sort_unstable();
    hashes.dedup();
    let found = match location {
        Location::Memory => Ok(Vec::new()),
        _ => store.run(false, || location.open_tokens(), |store| Ok(store.find_all(&hashes)?)),
    };
    if let Err(cause) = &found {
        tracing::error!(%cause, "store failed");
    }
    for (hash, reply) in waiting {
        let token =
            |tokens: &Vec<Option<Token>>| tokens.get(hashes.binary_search(&hash).ok()?)?.clone();
        let _ = reply.send(found.as_ref().map(token).map_err(Error::clone));
    }
}
