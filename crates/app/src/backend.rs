//! A caller's handle on a store: who calls, in which project, and what they may do.

use std::sync::{Arc, Mutex};

use futures::executor::block_on;
use seqthink_core::answer::Answer;
use seqthink_core::call::Call;
use seqthink_core::context::{Context, ProjectFiles, Scope, Turn};
use seqthink_core::model::Project;
use seqthink_core::store::StoreError;
use seqthink_core::{Error, Request, Result};
use tokio::sync::oneshot;

use super::connection::{Connection, Shared};
use super::operations::{Operation, Permission};
use super::queue::{self, Job, Queue};
use crate::Location;
use crate::model;
use crate::remote::Client;
use crate::settings::Settings;
use crate::sync::lock;

/// Cheap to clone, and clones share their connections. Nothing is opened before the first operation.
#[derive(Clone)]
pub struct Backend {
    shared: Arc<Shared>,
    runner: Arc<Runner>,
    scope: Arc<Scope>,
    permission: Permission,
    /// The author of what is written.
    pub author: String,
    /// The finest identity at hand: an agent, a session or a process.
    pub caller: Option<String>,
    pub(crate) turn: Option<Turn>,
    /// Is shown each answer to a tool call.
    pub on_answer: Option<fn(&Answer)>,
}

/// Where operations run.
enum Runner {
    Local(Local),
    Remote(Arc<Client>),
}

enum Local {
    /// On the calling thread. Each takes an idle connection, so a slow one holds up no other.
    Direct(Mutex<Vec<Connection>>),
    Queued(Queue),
}

impl Backend {
    /// For a command or a hook: the store and the project that the settings name.
    pub fn open(settings: &Settings) -> anyhow::Result<Self> {
        Ok(Self::direct(settings.store()?).in_project_of(settings))
    }

    /// Runs operations on the calling thread, and in no project yet.
    pub fn direct(location: Location) -> Self {
        let runner = match &location {
            Location::Remote(server) => Runner::Remote(Client::new(server.clone()).into()),
            _ => Runner::Local(Local::Direct(Mutex::default())),
        };
        Self {
            shared: Shared { location, new_folder: Mutex::default() }.into(),
            runner: runner.into(),
            scope: Scope::new(Project::named("")).into(),
            permission: Permission::Admin,
            author: String::new(),
            caller: None,
            turn: None,
            on_answer: None,
        }
    }

    /// Queues operations, for a stdio server. Needs a tokio runtime.
    pub fn for_one_client(self) -> std::io::Result<Self> {
        let runner = match &self.shared.location {
            Location::Postgres(_) => {
                Runner::Local(Local::Queued(Queue::on_threads(&self.shared, 1)?))
            }
            Location::Remote(server) => Runner::Remote(Client::in_order(server.clone()).into()),
            _ => Runner::Local(Local::Queued(Queue::on_runtime(self.shared.clone()))),
        };
        Ok(Self { runner: runner.into(), ..self })
    }

    /// The same for an HTTP server. Only PostgreSQL gains from several connections for calls.
    pub fn for_many_clients(self, connections: usize) -> std::io::Result<Self> {
        let is_postgres = matches!(self.shared.location, Location::Postgres(_));
        let mut queue = Queue::on_threads(&self.shared, if is_postgres { connections } else { 1 })?;
        // Each connection to memory would be a store of its own.
        if self.shared.location != Location::Memory {
            queue = queue.with_pool(&self.shared, connections)?;
        }
        Ok(Self { runner: Runner::Local(Local::Queued(queue)).into(), ..self })
    }

    /// Which project a folder is in is up to the store, and is looked up for each operation.
    pub fn in_project_of(self, settings: &Settings) -> Self {
        let scope =
            Arc::new(Scope { embedder: model::embedder(settings), ..settings.unresolved_scope() });
        *lock(&self.shared.new_folder) = scope.folder.is_some().then(|| scope.clone());
        Self { scope, ..self }
    }

    pub fn in_project(self, project: Project) -> Self {
        let scope = Scope { embedder: self.scope.embedder.clone(), ..Scope::new(project) };
        Self { scope: scope.into(), ..self }
    }

    /// Matches by meaning too, where the settings name a model.
    pub fn with_model_of(self, settings: &Settings) -> Self {
        let scope = Scope { embedder: model::embedder(settings), ..Scope::clone(&self.scope) };
        Self { scope: scope.into(), ..self }
    }

    /// For a client over HTTP, which reaches neither another project nor this machine's files.
    pub fn confined(self, permission: Permission) -> Self {
        let scope = Scope { is_confined: true, files: None, ..Scope::clone(&self.scope) };
        Self { scope: scope.into(), permission, ..self }
    }

    /// For a remote client, whose files are known by the hashes that it sent.
    pub(crate) fn with_files(self, files: Option<Arc<dyn ProjectFiles>>) -> Self {
        Self { scope: Scope { files, ..Scope::clone(&self.scope) }.into(), ..self }
    }

    /// A first guess at the project's id, made without the store: for logs, and as a key.
    pub fn project_key(&self) -> String {
        self.scope.project.id.to_string()
    }

    /// Waits for an operation's reply. Async code uses [`Self::submit`].
    pub fn run<O: Operation>(&self, operation: O) -> Result<O::Reply> {
        block_on(self.submit(operation))
    }

    /// Starts an operation at once, so operations are applied in the order of these calls.
    pub fn submit<O: Operation>(
        &self,
        operation: O,
    ) -> impl Future<Output = Result<O::Reply>> + use<O> {
        let answer = self.start(operation.permission(), |context, reply| match &*self.runner {
            Runner::Remote(client) => client.submit(operation, context, reply),
            Runner::Local(local) => self.dispatch(
                local,
                Job::Other(Box::new(move |connection| {
                    let _ = reply.send(connection.run(&operation, &context));
                })),
            ),
        });
        async { answer.await.map_err(stopped)? }
    }

    /// Like [`Self::submit`], for a server's tool calls: it remembers each caller's chains, and
    /// shares commits.
    pub fn call(&self, call: Call) -> impl Future<Output = Result<Answer>> + use<> {
        let answer = self.start(call.permission(), |context, reply| match &*self.runner {
            Runner::Remote(client) => client.call(call, context, reply),
            Runner::Local(local) => {
                self.dispatch(local, Job::Call(Box::new(Request { context, call }), reply))
            }
        });
        let on_answer = self.on_answer;
        async move {
            let answer = answer.await.map_err(stopped)??;
            on_answer.inspect(|observe| observe(&answer));
            Ok(answer)
        }
    }

    /// Ends once every clone is dropped, and the worker threads have closed the store.
    pub async fn close(self) {
        if let Runner::Local(Local::Queued(queue)) = &*self.runner {
            let running = queue.running.clone();
            drop(self);
            running.closed().await;
        }
    }

    fn start<T>(
        &self,
        needed: Permission,
        begin: impl FnOnce(Context, oneshot::Sender<Result<T>>),
    ) -> oneshot::Receiver<Result<T>> {
        let (reply, answer) = oneshot::channel();
        match self.authorize(needed) {
            Ok(context) => begin(context, reply),
            Err(refusal) => drop(reply.send(Err(refusal))),
        }
        answer
    }

    fn authorize(&self, needed: Permission) -> Result<Context> {
        let refusal = match self.permission {
            allowed if needed <= allowed => {
                let Self { scope, author, caller, turn, .. } = self.clone();
                return Ok(Context { scope, author, caller, turn });
            }
            _ if needed == Permission::Admin => {
                "This acts on the whole store, which no token may. Run it where the store is."
            }
            Permission::Read => "This token is read-only: it can resume and search.",
            _ => "This token can read and write. Removing needs one that was made with --admin.",
        };
        Err(Error::Invalid(refusal.into()))
    }

    fn dispatch(&self, local: &Local, job: Job) {
        match local {
            Local::Queued(queue) => queue.push(job),
            Local::Direct(idle) => {
                let connection = lock(idle).pop();
                let mut connection =
                    connection.unwrap_or_else(|| Connection::new(self.shared.clone()));
                queue::run_jobs(&mut connection, [job]);
                lock(idle).push(connection);
            }
        }
    }
}

fn stopped(_: oneshot::error::RecvError) -> Error {
    StoreError::Failed("The store has stopped. Restart seqthink.".into()).into()
}
