//! The queue between async callers and a store. Calls that are already waiting share one commit.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use seqthink_core::answer::Answer;
use seqthink_core::store::{Store, StoreError, StoreResult};
use seqthink_core::{Engine, Error, Request, Result};
use seqthink_store::Location;
use tokio::sync::{mpsc, oneshot, watch};

use crate::system::SystemEnv;

const CALLS_PER_COMMIT: usize = 256;
/// How long a writer must have been idle before it indexes for search, and how much at a time.
const IDLE: Duration = Duration::from_millis(200);
/// A writer that has had no such pause for this long makes do with the short one, or a swarm would
/// leave all its steps to the next search.
const OVERDUE: Duration = Duration::from_secs(5);
/// Long enough for another process to take the write lock.
const SHORT_PAUSE: Duration = Duration::from_millis(5);
const ENTRIES_PER_INDEXING: usize = 128;

/// A handle on the workers. They end, and close the store, when the last handle is dropped.
#[derive(Clone)]
pub struct Service {
    lanes: Arc<[mpsc::UnboundedSender<Job>]>,
    turn: Arc<AtomicUsize>,
    on_answer: Option<fn(&Answer)>,
    /// Each worker thread holds a receiver for as long as it has the store open.
    running: watch::Sender<()>,
}

type Task = Box<dyn FnOnce(StoreResult<&mut dyn Store>) -> Option<StoreError> + Send>;

enum Job {
    Call(Box<Request>, oneshot::Sender<Result<Answer>>),
    Task(Task),
}

impl Service {
    /// For one client. A local store is driven on the runtime's own thread, which saves each call
    /// two thread switches.
    pub fn for_one_client(location: Location) -> std::io::Result<Self> {
        if matches!(location, Location::Postgres(_)) {
            return Self::with_threads(&location, 1);
        }
        let (lane, jobs) = mpsc::unbounded_channel();
        tokio::spawn(Worker::new(location).run(jobs));
        Ok(Self::new(vec![lane], watch::Sender::new(())))
    }

    /// Workers with a thread and a connection each. Only PostgreSQL gains from more than one, and
    /// a memory store must have just one.
    pub fn with_threads(location: &Location, workers: usize) -> std::io::Result<Self> {
        let (mut lanes, running) = (Vec::new(), watch::Sender::new(()));
        for _ in 0..workers.max(1) {
            let (lane, jobs) = mpsc::unbounded_channel();
            let (worker, runtime) =
                (Worker::new(location.clone()), tokio::runtime::Handle::current());
            let held = running.subscribe();
            // The runtime lends its timers only: the PostgreSQL client must not run inside one.
            std::thread::Builder::new().name("store".into()).spawn(move || {
                let _timers = runtime.enter();
                futures::executor::block_on(worker.run(jobs));
                drop(held);
            })?;
            lanes.push(lane);
        }
        Ok(Self::new(lanes, running))
    }

    fn new(lanes: Vec<mpsc::UnboundedSender<Job>>, running: watch::Sender<()>) -> Self {
        Self { lanes: lanes.into(), turn: Arc::default(), on_answer: None, running }
    }

    /// Ends once every other handle is dropped, and the worker threads have closed the store.
    pub async fn close(self) {
        drop(self.lanes);
        self.running.closed().await;
    }

    pub fn on_answer(self, on_answer: Option<fn(&Answer)>) -> Self {
        Self { on_answer, ..self }
    }

    /// Queues a call at once, so calls are applied in the order that this is called in.
    pub fn call(&self, request: Request) -> impl Future<Output = Result<Answer>> + use<> {
        let (reply, answer) = oneshot::channel();
        let caller = (self.lanes.len() > 1).then(|| request.caller_key()).flatten();
        self.send(caller, Job::Call(Box::new(request), reply));
        let on_answer = self.on_answer;
        async move {
            let answer = answer.await.map_err(stopped)??;
            on_answer.inspect(|observe| observe(&answer));
            Ok(answer)
        }
    }

    /// Runs anything else that needs the store, in turn with the calls.
    pub fn with_store<T, F>(&self, task: F) -> impl Future<Output = Result<T>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&mut dyn Store) -> Result<T> + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        let task = Box::new(|store: StoreResult<&mut dyn Store>| {
            let result = store.map_err(Error::from).and_then(task);
            let fault = store_error(&result).cloned();
            let _ = reply.send(result);
            fault
        });
        self.send(None, Job::Task(task));
        async { answer.await.map_err(stopped)? }
    }

    /// One caller always gets the same worker, which remembers their chains.
    fn send(&self, caller: Option<String>, job: Job) {
        let lane = match caller {
            Some(caller) => {
                BuildHasherDefault::<DefaultHasher>::default().hash_one(caller) as usize
            }
            None => self.turn.fetch_add(1, Ordering::Relaxed),
        };
        // If the worker is gone, the dropped job tells its caller so.
        let _ = self.lanes[lane % self.lanes.len()].send(job);
    }
}

fn stopped(_: oneshot::error::RecvError) -> Error {
    StoreError::Failed("The store has stopped. Restart seqthink.".into()).into()
}

fn store_error<T>(result: &Result<T>) -> Option<&StoreError> {
    match result {
        Err(Error::Store(error)) => Some(error),
        _ => None,
    }
}

struct Worker {
    location: Location,
    /// Opened by the first job, and by the next one if that fails.
    open: Option<(Box<dyn Store>, Engine)>,
    unindexed_since: Option<Instant>,
}

impl Worker {
    fn new(location: Location) -> Self {
        Self { location, open: None, unindexed_since: None }
    }

    async fn run(mut self, mut queue: mpsc::UnboundedReceiver<Job>) {
        let (mut jobs, mut quiet) = (Vec::new(), IDLE);
        loop {
            tokio::select! {
                biased;
                count = queue.recv_many(&mut jobs, CALLS_PER_COMMIT) => {
                    if count == 0 {
                        return;
                    }
                    self.work(jobs.drain(..));
                    let is_overdue = self.unindexed_since.is_some_and(|it| it.elapsed() > OVERDUE);
                    quiet = if is_overdue { SHORT_PAUSE } else { IDLE };
                }
                () = tokio::time::sleep(quiet), if self.unindexed_since.is_some() => {
                    self.index();
                    quiet = SHORT_PAUSE;
                }
            }
        }
    }

    fn work(&mut self, jobs: impl Iterator<Item = Job>) {
        let mut calls = Vec::new();
        for job in jobs {
            match job {
                Job::Call(request, reply) => calls.push((*request, reply)),
                Job::Task(task) => {
                    self.answer(std::mem::take(&mut calls));
                    let fault = task(self.open().map(|(store, _)| &mut **store as &mut dyn Store));
                    self.note_fault(fault.as_ref());
                }
            }
        }
        self.answer(calls);
    }

    fn answer(&mut self, calls: Vec<(Request, oneshot::Sender<Result<Answer>>)>) {
        if calls.is_empty() {
            return;
        }
        let (requests, replies): (Vec<_>, Vec<_>) = calls.into_iter().unzip();
        if requests.iter().any(|request| request.call.writes()) {
            self.unindexed_since.get_or_insert_with(Instant::now);
        }
        let answers = match self.open() {
            Ok((store, engine)) => engine.run(&mut **store, &mut SystemEnv, &requests),
            Err(error) => vec![Err(error.into()); requests.len()],
        };
        for (reply, answer) in replies.into_iter().zip(answers) {
            self.note_fault(store_error(&answer));
            let _ = reply.send(answer);
        }
    }

    /// A failure here loses nothing: the next search indexes what is left, and reports it.
    fn index(&mut self) {
        let store = self.open.as_mut().map(|(store, _)| store);
        if store.is_none_or(|it| it.index_pending(ENTRIES_PER_INDEXING) != Ok(true)) {
            self.unindexed_since = None;
        }
    }

    fn open(&mut self) -> StoreResult<&mut (Box<dyn Store>, Engine)> {
        Ok(match self.open.take() {
            Some(open) => self.open.insert(open),
            None => self.open.insert((self.location.open()?, Engine::default())),
        })
    }

    fn note_fault(&mut self, fault: Option<&StoreError>) {
        fault.inspect(|fault| tracing::error!(cause = %fault, "store failed"));
        if matches!(fault, Some(StoreError::Gone(_))) {
            self.open = None;
        }
    }
}
