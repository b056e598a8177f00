//! Looks tokens up in the store for every request. Lookups that are waiting share one query.

use std::thread::JoinHandle;

use seqthink_core::store::{StoreError, StoreResult};
use seqthink_store::Location;
use seqthink_store::tokens::{SecretHash, Token, TokenStore};
use tokio::sync::{mpsc, oneshot};

const LOOKUPS_PER_QUERY: usize = 1024;

type Lookup = (SecretHash, oneshot::Sender<StoreResult<Option<Token>>>);

/// A handle on a thread with a connection of its own, so that a lookup never waits for a commit.
#[derive(Clone)]
pub struct Tokens(mpsc::UnboundedSender<Lookup>);

impl Tokens {
    /// The thread ends, and closes its connection, when the last handle is dropped.
    pub fn start(location: Location) -> std::io::Result<(Self, JoinHandle<()>)> {
        let (sender, mut queue) = mpsc::unbounded_channel();
        let thread = std::thread::Builder::new().name("tokens".into()).spawn(move || {
            let (mut reader, mut waiting) = (Reader { location, store: None }, Vec::new());
            while queue.blocking_recv_many(&mut waiting, LOOKUPS_PER_QUERY) > 0 {
                reader.answer(std::mem::take(&mut waiting));
            }
        })?;
        Ok((Self(sender), thread))
    }

    /// The query starts after this call does, so it sees every revocation made before.
    pub async fn find(&self, hash: SecretHash) -> StoreResult<Option<Token>> {
        let (reply, answer) = oneshot::channel();
        let _ = self.0.send((hash, reply));
        answer.await.map_err(|_| StoreError::Failed("Token lookups have stopped.".into()))?
    }
}

struct Reader {
    location: Location,
    store: Option<Box<dyn TokenStore>>,
}

impl Reader {
    fn answer(&mut self, waiting: Vec<Lookup>) {
        let mut hashes: Vec<SecretHash> = waiting.iter().map(|&(hash, _)| hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        let found = self.find_all(&hashes);
        if let Err(cause) = &found {
            tracing::error!(%cause, "store failed");
        }
        for (hash, reply) in waiting {
            let token = |tokens: &Vec<Option<Token>>| {
                tokens.get(hashes.binary_search(&hash).ok()?)?.clone()
            };
            let _ = reply.send(found.as_ref().map(token).map_err(StoreError::clone));
        }
    }

    fn find_all(&mut self, hashes: &[SecretHash]) -> StoreResult<Vec<Option<Token>>> {
        if self.location == Location::Memory {
            return Ok(vec![None; hashes.len()]);
        }
        // A connection may have died while it was idle, which says nothing of the store now.
        if let Some(Ok(found)) = self.store.as_mut().map(|store| store.find_all(hashes)) {
            return Ok(found);
        }
        self.store = None;
        self.store.insert(self.location.open_tokens()?).find_all(hashes)
    }
}
