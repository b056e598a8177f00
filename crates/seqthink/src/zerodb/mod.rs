//! Hands conclusions between machines through ZeroDB, when the user asks for it.

use seqthink_core::context::Context;
use seqthink_core::dialect::{self, Dialect};
use seqthink_core::{Request, Result};
use serde_json::Value;

use crate::service::Service;
use crate::settings::Settings;

pub struct ZeroDb {}

impl ZeroDb {
    pub fn load(settings: &Settings) -> anyhow::Result<Option<Self>> {
        Ok(settings.zerodb().then_some(Self {}))
    }

    pub fn start(self: &std::sync::Arc<Self>, _: &Settings) {}

    /// Called once a session knows its project and store. Must not wait for the network.
    pub fn catch_up(self: &std::sync::Arc<Self>, _: &Service, _: &Context) {}

    /// Queues the call before its first `await`, which keeps pipelined calls in order.
    pub async fn conclude(&self, service: &Service, request: Request) -> Result<Value> {
        Ok(dialect::reply(&service.call(request).await?, Dialect::Zerodb))
    }

    pub async fn resume(&self, service: &Service, request: Request) -> Result<Value> {
        self.conclude(service, request).await
    }
}

/// For the reply to a conclusion made with ZeroDB off.
pub fn say_if_local_only(_reply: &mut Value) {}

/// Lines for `doctor`; none where ZeroDB is not in use. Contacts nothing.
pub fn report(_: &Settings) -> anyhow::Result<Vec<String>> {
    Ok(Vec::new())
}
