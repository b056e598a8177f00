//! Runs the model on a thread that starts at the first need and ends when idle, which frees it.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use seqthink_core::meaning::{Embedder, Unavailable, Vector};
use seqthink_model::{Encoder, ModelError};

use crate::sync::lock;

const IDLE: Duration = Duration::from_secs(60);

type Request = (String, Sender<Result<Option<Vec<f32>>, ModelError>>);
/// `None` while there is no thread.
type Inbox = Arc<Mutex<Option<Sender<Request>>>>;

pub struct ModelRunner {
    folder: PathBuf,
    inbox: Inbox,
}

impl ModelRunner {
    /// A process has one for each folder, however many projects it serves.
    pub fn shared(folder: PathBuf) -> Arc<dyn Embedder> {
        static RUNNERS: Mutex<Vec<Arc<ModelRunner>>> = Mutex::new(Vec::new());
        let mut runners = lock(&RUNNERS);
        if let Some(known) = runners.iter().find(|it| it.folder == folder) {
            return known.clone();
        }
        let runner = Arc::new(Self { folder, inbox: Inbox::default() });
        runners.push(runner.clone());
        runner
    }

    fn send(&self, request: Request) -> std::io::Result<()> {
        let mut inbox = lock(&self.inbox);
        let request = match inbox.as_ref() {
            Some(sender) => match sender.send(request) {
                Ok(()) => return Ok(()),
                Err(unsent) => unsent.0,
            },
            None => request,
        };
        let (sender, requests) = mpsc::channel();
        let (folder, shared) = (self.folder.clone(), self.inbox.clone());
        let thread = std::thread::Builder::new().name("model".into());
        thread.spawn(move || serve(&folder, request, &requests, &shared))?;
        *inbox = Some(sender);
        Ok(())
    }
}

impl Embedder for ModelRunner {
    fn model(&self) -> Option<&str> {
        self.folder.is_dir().then_some(seqthink_model::NAME)
    }

    fn embed(&self, text: &str) -> Result<Option<Vector>, Unavailable> {
        let unavailable = |cause: &dyn std::error::Error| Unavailable(cause.to_string());
        let (reply, answer) = mpsc::channel();
        self.send((text.to_owned(), reply)).map_err(|it| unavailable(&it))?;
        let values = answer.recv().map_err(|_| Unavailable("the model has stopped".into()))?;
        Ok(values.map_err(|it| unavailable(&it))?.and_then(Vector::new))
    }
}

fn serve(folder: &Path, first: Request, requests: &Receiver<Request>, inbox: &Inbox) {
    let (mut loaded, mut next) = (None, Some(first));
    while let Some((text, reply)) = next {
        // A failed load is tried again each time, so a repaired model needs no restart.
        let encoder = loaded.take().map_or_else(|| Encoder::load(folder), Ok);
        let _ = reply.send(encoder.and_then(|it| loaded.insert(it).encode(&text)));
        next = requests.recv_timeout(IDLE).ok().or_else(|| {
            // Requests are sent under this lock, so none is lost as the thread ends.
            let mut inbox = lock(inbox);
            let late = requests.try_recv().ok();
            inbox.take_if(|_| late.is_none());
            late
        });
    }
}
