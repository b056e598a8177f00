//! Runs the tool calls of interleaved steps on other MCP servers.

use seqthink_core::call::ToolRequest;
use seqthink_core::dialect::{self, Dialect, ToolSpec};
use seqthink_core::{Request, Result};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::service::Service;
use crate::settings::Settings;

#[derive(Debug, Default, clap::Args)]
pub struct Options {}

pub struct Upstream {}

impl Upstream {
    pub fn load(settings: &Settings, _: &Options) -> anyhow::Result<Option<Self>> {
        Ok(settings.upstream()?.map(|_| Self {}))
    }

    pub fn describe(&self, _step_tool: &mut ToolSpec) {}

    /// Queues the step before its first `await`, which keeps pipelined calls in order.
    pub async fn step(
        &self,
        service: &Service,
        request: Request,
        _: Option<ToolRequest>,
        _: CancellationToken,
    ) -> Result<Value> {
        Ok(dialect::reply(&service.call(request).await?, Dialect::Interleaved))
    }

    pub async fn shut_down(&self) {}
}
