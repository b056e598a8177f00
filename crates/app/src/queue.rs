//! The queue between async callers and a store. Calls that are already waiting share one commit.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use seqthink_core::answer::Answer;
use seqthink_core::{Request, Result};
use tokio::sync::{mpsc, oneshot, watch};

use super::connection::{Connection, Shared};
use crate::model::IdleEmbedding;
use crate::sync::lock;

const CALLS_PER_COMMIT: usize = 256;
/// How long a writer must have been idle before it indexes for search.
const IDLE: Duration = Duration::from_millis(200);
/// A writer that has had no such pause for this long makes do with the short one, or a swarm would
/// leave all its steps to the next search.
const OVERDUE: Duration = Duration::from_secs(5);
/// Long enough for another process to take the write lock.
const SHORT_PAUSE: Duration = Duration::from_millis(5);
const ENTRIES_PER_INDEXING: usize = 128;

type Reply = oneshot::Sender<Result<Answer>>;

pub enum Job {
    Call(Box<Request>, Reply),
    Other(Box<dyn FnOnce(&mut Connection) + Send>),
}

/// The workers end, and close the store, when this is dropped.
pub struct Queue {
    workers: Vec<mpsc::UnboundedSender<Job>>,
    next_worker: AtomicUsize,
    /// Takes the jobs that are no tool calls, where they need not keep their order.
    pool: Option<mpsc::UnboundedSender<Job>>,
    /// Each worker thread holds a receiver for as long as it has the store open.
    pub running: watch::Sender<()>,
}

impl Queue {
    /// One worker on the runtime's own thread, which saves each call two thread switches.
    pub fn on_runtime(shared: Arc<Shared>) -> Self {
        let (worker, jobs) = mpsc::unbounded_channel();
        tokio::spawn(work(Connection::new(shared), jobs));
        Self {
            workers: vec![worker],
            next_worker: 0.into(),
            pool: None,
            running: watch::Sender::new(()),
        }
    }

    /// Workers with a thread and a connection each.
    pub fn on_threads(shared: &Arc<Shared>, count: usize) -> std::io::Result<Self> {
        let (mut workers, running) = (Vec::new(), watch::Sender::new(()));
        for _ in 0..count.max(1) {
            let (worker, jobs) = mpsc::unbounded_channel();
            let (connection, runtime) =
                (Connection::new(shared.clone()), tokio::runtime::Handle::current());
            let held = running.subscribe();
            // The runtime lends its timers only: the PostgreSQL client must not run inside one.
            std::thread::Builder::new().name("store".into()).spawn(move || {
                let _timers = runtime.enter();
                futures::executor::block_on(work(connection, jobs));
                drop(held);
            })?;
            workers.push(worker);
        }
        Ok(Self { workers, next_worker: 0.into(), pool: None, running })
    }

    /// Runs other jobs on more threads, whichever is free, so that an import holds up no step.
    pub fn with_pool(self, shared: &Arc<Shared>, count: usize) -> std::io::Result<Self> {
        let (pool, jobs) = mpsc::unbounded_channel();
        let jobs = Arc::new(Mutex::new(jobs));
        for _ in 0..count.max(1) {
            let (shared, jobs, held) = (shared.clone(), jobs.clone(), self.running.subscribe());
            std::thread::Builder::new().name("operations".into()).spawn(move || {
                let next = std::iter::from_fn(|| lock(&jobs).blocking_recv());
                run_jobs(&mut Connection::new(shared), next);
                drop(held);
            })?;
        }
        Ok(Self { pool: Some(pool), ..self })
    }

    /// One caller always gets the same worker, which remembers their chains.
    pub fn push(&self, job: Job) {
        if let (Job::Other(_), Some(pool)) = (&job, &self.pool) {
            return drop(pool.send(job));
        }
        let caller = match &job {
            Job::Call(request, _) if self.workers.len() > 1 => request.caller_key(),
            _ => None,
        };
        let index = match caller {
            Some(key) => BuildHasherDefault::<DefaultHasher>::default().hash_one(key) as usize,
            None => self.next_worker.fetch_add(1, Ordering::Relaxed),
        };
        // If the worker is gone, the dropped job tells its caller so.
        let _ = self.workers[index % self.workers.len()].send(job);
    }
}

async fn work(mut connection: Connection, mut queue: mpsc::UnboundedReceiver<Job>) {
    let (mut jobs, mut pause, mut unindexed_since) = (Vec::new(), IDLE, None);
    let mut embedding = IdleEmbedding::default();
    loop {
        tokio::select! {
            biased;
            count = queue.recv_many(&mut jobs, CALLS_PER_COMMIT) => {
                if count == 0 {
                    return;
                }
                let write = jobs.iter().find_map(|job| match job {
                    Job::Call(request, _) if request.call.writes() => Some(request),
                    _ => None,
                });
                if let Some(request) = write {
                    embedding.embedder.clone_from(&request.context.scope.embedder);
                    unindexed_since.get_or_insert_with(Instant::now);
                }
                run_jobs(&mut connection, jobs.drain(..));
                let is_overdue = unindexed_since.is_some_and(|it| it.elapsed() > OVERDUE);
                pause = if is_overdue { SHORT_PAUSE } else { IDLE };
            }
            () = tokio::time::sleep(pause), if unindexed_since.is_some() => {
                if !connection.index(ENTRIES_PER_INDEXING) {
                    unindexed_since = None;
                    connection.store().into_iter().for_each(|store| embedding.advance(store));
                }
                pause = SHORT_PAUSE;
            }
            () = embedding.ready() => {
                unindexed_since.get_or_insert_with(Instant::now);
            }
        }
    }
}

/// Runs jobs in order, with neighbouring calls as one batch.
pub fn run_jobs(connection: &mut Connection, jobs: impl IntoIterator<Item = Job>) {
    let mut calls = (Vec::new(), Vec::new());
    for job in jobs {
        match job {
            Job::Call(request, reply) => calls.extend([(*request, reply)]),
            Job::Other(run) => {
                answer(connection, std::mem::take(&mut calls));
                run(connection);
            }
        }
    }
    answer(connection, calls);
}

fn answer(connection: &mut Connection, (requests, replies): (Vec<Request>, Vec<Reply>)) {
    if !requests.is_empty() {
        for (reply, answer) in replies.into_iter().zip(connection.call(&requests)) {
            let _ = reply.send(answer);
        }
    }
}
