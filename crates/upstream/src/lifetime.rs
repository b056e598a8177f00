//! Ties the tasks of a connection to the shutdown.

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

/// Tells a connection's tasks when to end. Shutting down waits until every copy is dropped.
#[derive(Clone)]
pub struct Lifetime {
    pub shutdown: CancellationToken,
    pub _task: watch::Receiver<()>,
}
