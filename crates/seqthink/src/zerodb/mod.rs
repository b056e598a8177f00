//! Hands conclusions between machines through ZeroDB, when the user asks for it.
//!
//! The local store always comes first: a conclusion is saved before it is uploaded, and a fetched
//! artifact is saved before it is read.

mod api;
mod credentials;
mod document;
mod keep;
mod lock;
mod provision;
mod report;
mod upload;
mod workers;

use std::sync::Arc;
use std::time::Duration;

use seqthink_core::answer::{Answer, UploadStatus};
use seqthink_core::call::{Call, ConcludeCall, ResumeCall};
use seqthink_core::{Error, Result};

use self::api::Fault;
use self::credentials::Source;
use self::keep::Fetched;
pub use self::report::report;
use self::workers::UploadWorkers;
use seqthink_app::settings::Settings;
use seqthink_app::{Backend, system};

/// How long a conclusion's reply waits for its upload, which then goes on behind it.
const UPLOAD_WAIT: Duration = Duration::from_secs(5);

pub struct ZeroDb {
    source: Arc<Source>,
    workers: UploadWorkers,
}

impl ZeroDb {
    pub fn load(settings: &Settings) -> anyhow::Result<Option<Self>> {
        let source = settings.zerodb().then(Source::from_environment).transpose()?;
        Ok(source.map(|source| Self { source: source.into(), workers: UploadWorkers::default() }))
    }

    /// Sees to the account and to uploads that an earlier run left, all in the background.
    pub fn start(&self, settings: &Settings) {
        let source = self.source.clone();
        // A failure shows when a conclusion needs the account, which tries again.
        tokio::spawn(async move { source.send_claim_link(source.provide(None).await.ok()?).await });
        if let Ok(Ok(mut backend)) = Backend::open(settings).map(Backend::for_one_client) {
            backend.author = settings.agent().unwrap_or_default();
            self.catch_up(backend);
        }
    }

    /// Called once a session knows its project and store. Does not wait for the network.
    pub fn catch_up(&self, mut backend: Backend) {
        if backend.author.is_empty() {
            backend.author = "seqthink".into();
        }
        self.workers.wake(&self.source, backend, None);
    }

    /// Queues the call before its first `await`, which keeps pipelined calls in order.
    pub async fn conclude(
        self: &Arc<Self>,
        backend: Backend,
        call: ConcludeCall,
    ) -> Result<Answer> {
        let call = Call::Conclude(ConcludeCall { wants_upload: true, ..call });
        let mut answer = backend.call(call).await?;
        let Answer::Concluded { artifact, upload: status, .. } = &mut answer else {
            return Ok(answer);
        };
        let (this, artifact) = (self.clone(), artifact.clone());
        let upload = tokio::spawn(async move {
            let uploaded = upload::upload(&this.source, &backend, artifact).await;
            this.workers.wake(&this.source, backend, uploaded.as_ref().err());
            uploaded
        });
        let uploaded = tokio::time::timeout(UPLOAD_WAIT, upload).await.ok().and_then(Result::ok);
        let unanswered = || Err(Fault::Other("ZeroDB has not answered yet".into()));
        *status = Some(match uploaded.unwrap_or_else(unanswered) {
            Ok(remote_id) => UploadStatus::Done { remote_id, resume_hint: self.resume_hint() },
            Err(fault) if fault.is_about_the_artifact() => {
                UploadStatus::LocalOnly { why: format!("This artifact is local only: {fault}.") }
            }
            Err(fault) => UploadStatus::LocalOnly {
                why: format!(
                    "This artifact is local only for now: {fault}. The upload will be tried again, \
                     and `seqthink show` then prints the id for other machines."
                ),
            },
        });
        Ok(answer)
    }

    /// The claim link gives the account to whoever has it, so it stays out of the model's context.
    fn resume_hint(&self) -> String {
        let account = self.source.account().ok().flatten().filter(|it| !it.has_expired());
        let warning = account.and_then(|account| account.expiry()).map(|expiry| {
            format!(
                " The account expires at {expiry} unless the user claims it; `seqthink doctor` \
                 shows the link."
            )
        });
        format!(
            "Pass this artifact_id to sequential_resume, here or on any machine with the same \
             ZeroDB credentials.{}",
            warning.unwrap_or_default()
        )
    }

    /// Asks the service only for an id that the store does not know.
    pub async fn resume(&self, backend: &Backend, call: ResumeCall) -> Result<Answer> {
        let resume = || backend.call(Call::Resume(call.clone()));
        let mut answer = match resume().await {
            Err(Error::NotFound(id)) if api::is_id(&id) => {
                let fetched = self.fetch(&id).await.map_err(|fault| {
                    Error::Invalid(format!("{id:?} is not on this machine, and {fault}."))
                })?;
                fetched.ok_or(Error::NotFound(id))?.keep(backend).await?;
                resume().await?
            }
            answer => answer?,
        };
        // An artifact has two ids, and only the remote one works elsewhere.
        if let Answer::Resumed(resumed) = &mut answer {
            resumed.remote_id = call.id;
        }
        Ok(answer)
    }

    /// A new account could hold nothing, so reading never makes or replaces one.
    async fn fetch(&self, id: &str) -> Result<Option<Fetched>, Fault> {
        let Some(account) = self.source.account()? else { return Ok(None) };
        let Some((plan, changed)) = api::fetch(&account, id).await? else { return Ok(None) };
        let at = changed.as_deref().and_then(credentials::timestamp).unwrap_or_else(system::now);
        Ok(Some(Fetched { id: id.to_owned(), plan, at }))
    }
}

/// For a conclusion made with ZeroDB off. Whoever has its key may expect an upload.
pub fn say_if_local_only(mut answer: Answer) -> Answer {
    if let Answer::Concluded { upload, .. } = &mut answer
        && credentials::variable("ZERODB_API_KEY").is_some()
    {
        let why = "This artifact is local only. To upload conclusions to ZeroDB, the user can \
                   start seqthink with --zerodb.";
        *upload = Some(UploadStatus::LocalOnly { why: why.into() });
    }
    answer
}
