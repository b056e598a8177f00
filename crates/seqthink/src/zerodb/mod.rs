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

use seqthink_core::answer::Answer;
use seqthink_core::call::Call;
use seqthink_core::context::Context;
use seqthink_core::dialect::{self, Dialect};
use seqthink_core::read::Target;
use seqthink_core::{Error, Request, Result};
use seqthink_store::Location;
use serde_json::Value;

use self::api::Fault;
use self::credentials::Source;
use self::keep::Fetched;
pub use self::report::report;
use self::upload::Home;
use self::workers::Couriers;
use crate::app::queue::Service;
use crate::settings::Settings;
use crate::system;

/// How long a conclusion's reply waits for its upload, which then goes on behind it.
const UPLOAD_WAIT: Duration = Duration::from_secs(5);

pub struct ZeroDb {
    source: Arc<Source>,
    couriers: Couriers,
}

impl ZeroDb {
    pub fn load(settings: &Settings) -> anyhow::Result<Option<Self>> {
        let source = settings.zerodb().then(Source::from_environment).transpose()?;
        Ok(source.map(|source| Self { source: source.into(), couriers: Couriers::default() }))
    }

    /// Sees to the account and to uploads that an earlier run left, all in the background.
    pub fn start(&self, settings: &Settings) {
        let source = self.source.clone();
        // A failure shows when a conclusion needs the account, which tries again.
        tokio::spawn(async move { source.send_claim_link(source.provide(None).await.ok()?).await });
        let store = settings.store().ok().filter(|store| match store {
            Location::Sqlite(path) => path.exists(),
            other => matches!(other, Location::Postgres(_)),
        });
        if let Some(Ok(service)) = store.map(Service::for_one_client) {
            let author = settings.agent().unwrap_or("seqthink".into());
            self.catch_up(
                &service,
                &Context { scope: settings.scope().into(), author, caller: None },
            );
        }
    }

    /// Called once a session knows its project and store. Does not wait for the network.
    pub fn catch_up(&self, service: &Service, context: &Context) {
        let mut home = Home { service: service.clone(), context: context.clone() };
        if home.context.author.is_empty() {
            home.context.author = "seqthink".into();
        }
        self.couriers.wake(&self.source, home, None);
    }

    /// Queues the call before its first `await`, which keeps pipelined calls in order.
    pub async fn conclude(
        self: &Arc<Self>,
        service: &Service,
        mut request: Request,
    ) -> Result<Value> {
        if let Call::Conclude(call) = &mut request.call {
            call.wants_upload = true;
        }
        let home = Home { service: service.clone(), context: request.context.clone() };
        let answer = service.call(request).await?;
        let mut reply = dialect::reply(&answer, Dialect::Zerodb);
        let Answer::Concluded(artifact, _) = answer else { return Ok(reply) };
        let this = self.clone();
        let upload = tokio::spawn(async move {
            let uploaded = upload::upload(&this.source, &home, artifact).await;
            this.couriers.wake(&this.source, home, uploaded.as_ref().err());
            uploaded
        });
        let uploaded = tokio::time::timeout(UPLOAD_WAIT, upload).await.ok().and_then(Result::ok);
        match uploaded.unwrap_or_else(|| Err(Fault::Other("ZeroDB has not answered yet".into()))) {
            Ok(remote_id) => {
                reply["artifact_id"] = remote_id.into();
                reply["resume_hint"] = self.resume_hint().into();
            }
            Err(fault) if fault.is_about_the_artifact() => {
                mark_local(&mut reply, &format!("This artifact is local only: {fault}."));
            }
            Err(fault) => {
                let why = format!(
                    "This artifact is local only for now: {fault}. The upload will be tried again, \
                     and `seqthink show` then prints the id for other machines."
                );
                mark_local(&mut reply, &why);
            }
        }
        Ok(reply)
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
    pub async fn resume(&self, service: &Service, request: Request) -> Result<Value> {
        let answer = match service.call(request.clone()).await {
            Err(Error::NotFound(id)) if api::is_id(&id) => {
                let fetched = self.fetch(&id).await.map_err(|fault| {
                    Error::Invalid(format!("{id:?} is not on this machine, and {fault}."))
                })?;
                let (fetched, scope) =
                    (fetched.ok_or(Error::NotFound(id))?, request.context.scope.clone());
                service.with_store(move |store| fetched.keep(store, &scope)).await?;
                service.call(request.clone()).await?
            }
            answer => answer?,
        };
        let mut reply = dialect::reply(&answer, Dialect::Zerodb);
        // An artifact has two ids, and only the remote one works elsewhere.
        if let (Answer::Resumed(resumed), Call::Resume(call)) = (answer, request.call)
            && let (Some(Target::Artifact(_)), Some(id)) = (resumed.target, call.id)
        {
            reply["artifact_id"] = id.into();
        }
        Ok(reply)
    }

    /// A new account could hold nothing, so reading never makes or replaces one.
    async fn fetch(&self, id: &str) -> Result<Option<Fetched>, Fault> {
        let Some(account) = self.source.account()? else { return Ok(None) };
        let Some((plan, changed)) = api::fetch(&account, id).await? else { return Ok(None) };
        let at = changed.as_deref().and_then(credentials::timestamp).unwrap_or_else(system::now);
        Ok(Some(Fetched { id: id.to_owned(), plan, at }))
    }
}

/// For the reply to a conclusion made with ZeroDB off. Whoever has its key may expect an upload.
pub fn say_if_local_only(reply: &mut Value) {
    if credentials::variable("ZERODB_API_KEY").is_some() {
        let why = "This artifact is local only. To upload conclusions to ZeroDB, the user can \
                   start seqthink with --zerodb.";
        mark_local(reply, why);
    }
}

fn mark_local(reply: &mut Value, why: &str) {
    let hint = reply["resume_hint"].as_str().unwrap_or_default();
    reply["resume_hint"] = format!("{hint} {why}").into();
    reply["local_only"] = true.into();
}
