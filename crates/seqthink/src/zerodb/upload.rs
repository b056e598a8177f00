//! Uploads one conclusion.

use seqthink_core::answer::Artifact;
use seqthink_core::call::Call;
use seqthink_core::model::{Position, Upload};
use seqthink_core::read::Target;

use super::api::{self, Fault, Plan};
use super::credentials::Source;
use super::document::Writer;
use super::lock;
use seqthink_app::operations::ReadEntries;
use seqthink_app::{Backend, system};

const DOCUMENT_MEGABYTES: usize = 16;

/// Gives the remote id. Agents that share a store take turns, so that only the first uploads.
pub async fn upload(
    source: &Source,
    backend: &Backend,
    artifact: Artifact,
) -> Result<String, Fault> {
    let name = format!("uploads/{}.lock", artifact.conclusion.artifact);
    let lock_file = system::data_folder().ok().map(|folder| folder.join(name));
    // With nowhere to keep a lock, a second copy is better than none.
    let _lock = match &lock_file {
        Some(path) => lock::acquire(path).await.ok(),
        None => None,
    };
    let (target, conclusion) = (Target::Artifact(artifact.clone()), artifact.position);
    let own = ReadEntries { links: Some(0), ..ReadEntries::new(&target, conclusion..=conclusion) };
    let remote_id = match backend.submit(own).await?.links.remote_ids.pop() {
        Some((_, remote_id)) => remote_id,
        None => {
            let remote_id = create(source, &plan(backend, &target, &artifact).await?).await?;
            let upload = Upload { conclusion, remote_id: remote_id.clone() };
            backend.call(Call::Upload(artifact.chain.id, upload)).await?;
            remote_id
        }
    };
    // Whoever comes next finds the remote id in the store, lock or no lock.
    lock_file.map(std::fs::remove_file);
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

async fn plan(backend: &Backend, target: &Target, artifact: &Artifact) -> Result<Plan, Fault> {
    let mut writer = Writer::default();
    let mut next = Some(ReadEntries::new(target, Position::FIRST..=artifact.position));
    while let Some(request) = next {
        let page = backend.submit(request.clone()).await?;
        let earlier = page.notes.iter().filter(|note| note.entry.position < artifact.position);
        earlier.for_each(|note| writer.add(&note.entry));
        if writer.bytes > DOCUMENT_MEGABYTES << 20 {
            return Err(Fault::TooLarge(DOCUMENT_MEGABYTES));
        }
        next = request.after(&page);
    }
    let Artifact { chain, conclusion, .. } = artifact;
    let content = writer.finish(&conclusion.text, &chain.handle());
    Ok(Plan { title: conclusion.title.clone(), kind: conclusion.save_as, content })
}
