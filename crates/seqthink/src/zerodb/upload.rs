//! Uploads one conclusion, and finds those that still wait.

use std::collections::HashSet;

use seqthink_core::answer::Artifact;
use seqthink_core::call::Call;
use seqthink_core::context::Context;
use seqthink_core::model::{MarkKind, Place, Position, ProjectId, Upload};
use seqthink_core::read::{self, Target, Walk};
use seqthink_core::store::{Access, MarkBy, Store};
use seqthink_core::{Request, Result};

use super::api::{self, Fault, Plan};
use super::credentials::Source;
use super::document::Writer;
use super::lock;
use crate::app::queue::Service;
use crate::system;

const DOCUMENT_MEGABYTES: usize = 16;

/// A project in its store.
#[derive(Clone)]
pub struct Home {
    pub service: Service,
    pub context: Context,
}

/// A project's conclusions that were made with ZeroDB on and have no copy there, oldest first.
pub fn waiting(store: &mut dyn Store, project: &ProjectId) -> Result<Vec<Artifact>> {
    let mut transaction = store.begin(Access::Read)?;
    let mut marks =
        |kind| transaction.marks(kind, MarkBy::Project { project, before: None }, usize::MAX);
    let (wanted, uploads) = (marks(MarkKind::WantsUpload)?, marks(MarkKind::Upload)?);
    let done: HashSet<_> =
        uploads.iter().map(|mark| Place { position: mark.subject, ..mark.place }).collect();
    let mut artifacts = Vec::new();
    for place in wanted.iter().rev().map(|mark| mark.place).filter(|place| !done.contains(place)) {
        let found = transaction.peek(place.chain)?.zip(transaction.entry(place)?);
        artifacts.extend(found.and_then(|(chain, entry)| Artifact::new(chain, entry)));
    }
    Ok(artifacts)
}

/// Gives the remote id. Agents that share a store take turns, so that only the first uploads.
pub async fn upload(source: &Source, home: &Home, artifact: Artifact) -> Result<String, Fault> {
    let place = artifact.chain.place(artifact.position);
    let name = format!("uploads/{}.lock", artifact.conclusion.artifact);
    let turn = system::data_folder().ok().map(|folder| folder.join(name));
    // With nowhere to keep a lock, a second copy is better than none.
    let _alone = match &turn {
        Some(path) => lock::acquire(path).await.ok(),
        None => None,
    };
    let remote_id = match home.service.with_store(move |store| prepare(store, artifact)).await? {
        Prepared::Uploaded(remote_id) => remote_id,
        Prepared::TooLarge => return Err(Fault::TooLarge(DOCUMENT_MEGABYTES)),
        Prepared::Plan(plan) => {
            let remote_id = create(source, &plan).await?;
            let upload = Upload { conclusion: place.position, remote_id: remote_id.clone() };
            let (context, call) = (home.context.clone(), Call::Upload(place.chain, upload));
            home.service.call(Request { context, call }).await?;
            remote_id
        }
    };
    // Whoever comes next finds the remote id in the store, lock or no lock.
    turn.map(std::fs::remove_file);
    Ok(remote_id)
}

/// An expired account may have been claimed, so only the service can say that it is gone.
async fn create(source: &Source, plan: &Plan) -> Result<String, Fault> {
    let account = source.provide(None).await?;
    match api::create(&account, plan).await {
        Err(Fault::Refused(_)) if account.has_expired() => {
            api::create(&source.provide(Some(&account)).await?, plan).await
        }
        created => created,
    }
}

enum Prepared {
    Uploaded(String),
    TooLarge,
    Plan(Plan),
}

fn prepare(store: &mut dyn Store, artifact: Artifact) -> Result<Prepared> {
    let transaction = &mut *store.begin(Access::Read)?;
    let (place, conclusion) = (artifact.chain.place(artifact.position), &artifact.conclusion);
    if let Some(remote_id) = read::remote_id(transaction, place)? {
        return Ok(Prepared::Uploaded(remote_id));
    }
    if transaction.entry(place)?.is_none() {
        return Err(seqthink_core::Error::Invalid("the chain was removed meanwhile".into()));
    }
    let mut walk = Walk::new(&Target::Artifact(artifact.clone()), Position::FIRST);
    let mut writer = Writer::default();
    while let notes @ [_, ..] = &walk.read(transaction, 256)?[..] {
        let earlier = notes.iter().filter(|note| note.entry.position < place.position);
        earlier.for_each(|note| writer.add(&note.entry));
        if writer.bytes > DOCUMENT_MEGABYTES << 20 {
            return Ok(Prepared::TooLarge);
        }
    }
    let content = writer.finish(&conclusion.text, &artifact.chain.handle());
    Ok(Prepared::Plan(Plan { title: conclusion.title.clone(), kind: conclusion.save_as, content }))
}
