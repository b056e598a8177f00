//! Gives entries their vectors while a server is idle. The model runs on another thread, so a call
//! that arrives meanwhile does not wait for it.

use std::sync::Arc;

use seqthink_core::meaning::{Batch, EmbeddedBatch, Embedder, Unavailable};
use seqthink_core::store::Store;
use tokio::sync::oneshot;

use crate::system;

#[derive(Default)]
pub struct IdleEmbedding {
    /// That of the latest caller.
    pub embedder: Option<Arc<dyn Embedder>>,
    running: Option<oneshot::Receiver<Result<EmbeddedBatch, Unavailable>>>,
    unsaved: Option<EmbeddedBatch>,
    has_warned: bool,
}

impl IdleEmbedding {
    /// Saves the last batch, and starts the next if there is one. A failure loses nothing: the
    /// claim runs out, and the work is taken up after a later write.
    pub fn advance(&mut self, store: &mut dyn Store) {
        if self.running.is_some() || self.unsaved.take().is_some_and(|it| it.save(store).is_err()) {
            return;
        }
        let Some(embedder) = self.embedder.clone() else { return };
        let claimed = embedder.model().map(|model| Batch::claim(store, model, system::now()));
        let Some(Ok(Some(batch))) = claimed else { return };
        let (reply, embedded) = oneshot::channel();
        let embed = move || drop(reply.send(batch.embed(&*embedder)));
        self.running = std::thread::Builder::new().spawn(embed).ok().map(|_| embedded);
    }

    /// Ends once a batch is ready for [`Self::advance`], and never if none is under way.
    pub async fn ready(&mut self) {
        if let Some(running) = &mut self.running {
            let outcome = running.await;
            self.running = None;
            match outcome {
                Ok(Ok(batch)) => return self.unsaved = Some(batch),
                Ok(Err(cause)) if !std::mem::replace(&mut self.has_warned, true) => {
                    tracing::warn!(%cause, "recall goes on by words; see `seqthink model`");
                }
                _ => {}
            }
        }
        std::future::pending().await
    }
}
