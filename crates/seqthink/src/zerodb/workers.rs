//! Uploads what a project still owes, in the background, until nothing waits.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use seqthink_core::model::ProjectId;
use tokio::sync::watch;

use super::api::Fault;
use super::credentials::Source;
use super::upload::{self, Home};
use crate::sync::lock;

const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(15 * 60);

/// One task for each project, however many uploads wait and however often it is woken.
#[derive(Default)]
pub struct Couriers(Mutex<HashMap<ProjectId, watch::Sender<Errand>>>);

#[derive(Clone)]
struct Errand {
    home: Home,
    pause: Duration,
}

impl Couriers {
    /// Has the project looked at now, or after a pause if an upload has just failed.
    pub fn wake(&self, source: &Arc<Source>, home: Home, after: Option<&Fault>) {
        let project = home.context.scope.project.id.clone();
        let pause = after.map_or(Duration::ZERO, |fault| pause_after(fault, Duration::ZERO));
        let errand = Errand { home, pause };
        let mut couriers = lock(&self.0);
        let courier = couriers.entry(project).or_insert_with(|| {
            let (courier, errands) = watch::channel(errand.clone());
            tokio::spawn(run(source.clone(), errands));
            courier
        });
        courier.send_replace(errand);
    }
}

async fn run(source: Arc<Source>, mut errands: watch::Receiver<Errand>) {
    let mut next = None;
    loop {
        let pause = next.unwrap_or(Duration::MAX);
        match tokio::time::timeout(pause, errands.changed()).await {
            Ok(Err(_)) => return,
            Ok(Ok(())) => next = Some(errands.borrow_and_update().pause),
            Err(_) => {
                let home = errands.borrow().home.clone();
                next = deliver(&source, &home).await.err().map(|it| pause_after(&it, pause));
            }
        }
    }
}

/// Stops at the first sign that the service is out of order.
async fn deliver(source: &Source, home: &Home) -> Result<(), Fault> {
    let project = home.context.scope.project.id.clone();
    for artifact in home.service.with_store(move |store| upload::waiting(store, &project)).await? {
        match upload::upload(source, home, artifact).await {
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
