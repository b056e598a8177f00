//! Runs operations on one connection to a store.

use std::sync::{Arc, Mutex};

use seqthink_core::answer::Answer;
use seqthink_core::context::{Context, Scope};
use seqthink_core::store::{Access, Store, StoreError, StoreResult};
use seqthink_core::{Engine, Error, Request, Result, project};

use super::operations::{Operation, Permission};
use super::reopening::Reopening;
use crate::Location;
use crate::sync::lock;
use crate::system::SystemEnv;

/// What the connections to one store share.
pub struct Shared {
    pub location: Location,
    /// A folder that the store has not been told of yet. It is told just once, by the next
    /// operation, since older facts could undo a change that another process has recorded.
    pub new_folder: Mutex<Option<Arc<Scope>>>,
}

pub struct Connection {
    shared: Arc<Shared>,
    open: Reopening<OpenStore>,
}

struct OpenStore {
    store: Box<dyn Store>,
    engine: Engine,
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// An empty stand-in for a file that no one has made yet.
    Missing,
    /// Opened in the way that also works in a read-only folder.
    Read,
    Write,
}

impl Connection {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { shared, open: Reopening(None) }
    }

    pub fn run<O: Operation>(&mut self, operation: &O, context: &Context) -> Result<O::Reply> {
        let writes = operation.permission() > Permission::Read;
        self.with_store(writes, |OpenStore { store, .. }| {
            let scope =
                project::current(&mut *store.begin(Access::Read)?, &context.scope, Access::Read)?;
            operation.run(&mut **store, &Context { scope, ..context.clone() })
        })
    }

    /// Answers tool calls in order, with the callers' memory. Neighbouring writes share one commit.
    pub fn call(&mut self, requests: &[Request]) -> Vec<Result<Answer>> {
        let writes = requests.iter().any(|request| request.call.writes());
        let mut answers = Vec::new();
        let outcome = self.with_store(writes, |OpenStore { store, engine, .. }| {
            answers = engine.run(&mut **store, &mut SystemEnv, requests);
            let faults = answers.iter().filter_map(|answer| match answer {
                Err(Error::Store(fault)) => Some(fault),
                _ => None,
            });
            let worst = faults.max_by_key(|fault| matches!(fault, StoreError::Gone(_)));
            worst.map_or(Ok(()), |fault| Err(fault.clone().into()))
        });
        if let Err(error) = outcome {
            answers.resize(requests.len(), Err(error));
        }
        answers
    }

    /// Indexes some entries, does some waiting recall, and says whether to go on. A failure loses
    /// nothing: the next search indexes what is left, and reports it.
    pub fn index(&mut self, limit: usize) -> bool {
        self.open.0.as_mut().is_some_and(|OpenStore { store, engine, .. }| {
            let has_unindexed = store.index_pending(limit) == Ok(true);
            engine.use_pause(&mut **store) || has_unindexed
        })
    }

    /// The store, if it is open already.
    pub fn store(&mut self) -> Option<&mut dyn Store> {
        Some(&mut *self.open.0.as_mut()?.store)
    }

    fn with_store<T>(
        &mut self,
        writes: bool,
        mut job: impl FnMut(&mut OpenStore) -> Result<T>,
    ) -> Result<T> {
        let Shared { location, new_folder } = &*self.shared;
        self.open.0.take_if(|open| open.mode == Mode::Missing);
        let result = self.open.run(
            writes,
            || OpenStore::new(location, writes),
            |open| {
                if writes && open.mode == Mode::Read {
                    open.make_writable(location)?;
                }
                let mut folder = lock(new_folder);
                if let Some(scope) = &*folder {
                    project::resolve(&mut *open.store, scope, Access::Read)?;
                    *folder = None;
                }
                drop(folder);
                job(open)
            },
        );
        if let Err(Error::Store(cause)) = &result {
            tracing::error!(%cause, "store failed");
        }
        result
    }
}

impl OpenStore {
    fn new(location: &Location, writes: bool) -> StoreResult<Self> {
        let (mode, store) = match location {
            Location::Sqlite(path) if !writes => {
                let is_missing = matches!(path.try_exists(), Ok(false));
                (
                    if is_missing { Mode::Missing } else { Mode::Read },
                    location.local()?.open_existing()?,
                )
            }
            _ => (Mode::Write, location.local()?.open()?),
        };
        Ok(Self { store, engine: Engine::default(), mode })
    }

    fn make_writable(&mut self, location: &Location) -> StoreResult<()> {
        // The engine's memory is kept, so this fails if the file is no longer the same one.
        drop(self.store.begin(Access::Read)?);
        (self.store, self.mode) = (location.local()?.open()?, Mode::Write);
        Ok(())
    }
}
