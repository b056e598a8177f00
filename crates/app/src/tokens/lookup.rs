//! Finds the token that a request came with.

use std::thread::JoinHandle;

use seqthink_core::store::StoreError;
use seqthink_core::{Error, Result};
use seqthink_store::tokens::{SecretHash, Token, TokenStore};
use tokio::sync::{mpsc, oneshot};

use crate::Location;
use crate::reopening::Reopening;

const LOOKUPS_PER_QUERY: usize = 1024;

type Lookup = (SecretHash, oneshot::Sender<Result<Option<Token>>>);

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
        _ => store.run(
            false,
            || location.local()?.open_tokens(),
            |store| Ok(store.find_all(&hashes)?),
        ),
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
