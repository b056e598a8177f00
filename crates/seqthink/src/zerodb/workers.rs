//! Uploads a project's pending conclusions, in the background, until nothing waits.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;

use super::api::Fault;
use super::credentials::Source;
use super::upload;
use seqthink_app::Backend;
use seqthink_app::operations::PendingUploads;
use seqthink_app::sync::lock;

const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);

/// One task for each project, however many uploads wait and however often it is woken.
#[derive(Default)]
pub struct UploadWorkers(Mutex<HashMap<String, watch::Sender<UploadJob>>>);

#[derive(Clone)]
struct UploadJob {
    backend: Backend,
    pause: Duration,
}

impl UploadWorkers {
    /// Has the project looked at now, or after a pause if an upload has just failed.
    pub fn wake(&self, source: &Arc<Source>, backend: Backend, after: Option<&Fault>) {
        let project = backend.project_key();
        let pause = after.map_or(Duration::ZERO, |fault| pause_after(fault, Duration::ZERO));
        let job = UploadJob { backend, pause };
        let mut workers = lock(&self.0);
        let worker = workers.entry(project).or_insert_with(|| {
            let (worker, jobs) = watch::channel(job.clone());
            tokio::spawn(run(source.clone(), jobs));
            worker
        });
        worker.send_replace(job);
    }
}

async fn run(source: Arc<Source>, mut jobs: watch::Receiver<UploadJob>) {
    let mut next = None;
    loop {
        let pause = next.unwrap_or(Duration::MAX);
        match tokio::time::timeout(pause, jobs.changed()).await {
            Ok(Err(_)) => return,
            Ok(Ok(())) => next = Some(jobs.borrow_and_update().pause),
            Err(_) => {
                let backend = jobs.borrow().backend.clone();
                next =
                    upload_pending(&source, &backend).await.err().map(|it| pause_after(&it, pause));
            }
        }
    }
}

/// Stops at the first sign that the service is out of order.
async fn upload_pending(source: &Source, backend: &Backend) -> Result<(), Fault> {
    for artifact in backend.submit(PendingUploads).await? {
        match upload::upload(source, backend, artifact).await {
            Err(fault) if !fault.is_about_the_artifact() => return Err(fault),
            _ => {}
        }
    }
    Ok(())
}

fn pause_after(fault: &Fault, last: Duration) -> Duration {
    let asked = match fault {
        Fault::Status(_, Some(asked)) => *asked,
        _ => Duration::ZERO,
    };
    last.saturating_mul(2).max(asked).clamp(FIRST_PAUSE, LONGEST_PAUSE)
}
