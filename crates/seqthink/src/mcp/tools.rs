//! Lists the tools, and takes one call from its arguments to its reply.

use std::sync::Arc;

use anyhow::bail;
use rmcp::RoleServer;
use rmcp::model::{JsonObject, MetaObject, ToolAnnotations};
use rmcp::service::RequestContext;
use seqthink_core::Result;
use seqthink_core::answer::{Answer, Notice, NoticeKind};
use seqthink_core::call::Call;
use seqthink_core::dialect::{self, Dialect, Parsed, Tool, ToolSpec};
use serde_json::Value;

use crate::zerodb::{self, ZeroDb};
use seqthink_app::Backend;
use seqthink_app::settings::{RecallMode, Settings};
use seqthink_hosts::hook;
use seqthink_upstream::{self as upstream, Upstream};

/// The step tool's dialect, and what the tools may reach beyond the store.
#[derive(Default)]
pub struct Toolbox {
    pub dialect: Dialect,
    pub recall: RecallMode,
    pub upstream: Option<Arc<Upstream>>,
    pub zerodb: Option<Arc<ZeroDb>>,
}

impl Toolbox {
    pub fn load(settings: &Settings, options: &upstream::Options) -> anyhow::Result<Self> {
        let upstream = Upstream::load(settings, options)?.map(Arc::new);
        let dialect = match (settings.dialect()?, &upstream) {
            (chosen, None) => chosen.unwrap_or_default(),
            (None | Some(Dialect::Interleaved), Some(_)) => Dialect::Interleaved,
            (Some(other), Some(_)) => {
                bail!(
                    "only the interleaved dialect runs tools; leave out --dialect {}",
                    other.name()
                )
            }
        };
        Ok(Self {
            dialect,
            recall: settings.recall()?,
            upstream,
            zerodb: ZeroDb::load(settings)?.map(Arc::new),
        })
    }

    /// Without what another project's settings do not allow.
    pub fn within(&self, settings: &Settings, launched: &Settings) -> anyhow::Result<Self> {
        let has_same_upstream = settings.upstream()? == launched.upstream()?;
        Ok(Self {
            dialect: self.dialect,
            recall: settings.recall()?,
            upstream: self.upstream.clone().filter(|_| has_same_upstream),
            zerodb: self.zerodb.clone().filter(|_| settings.zerodb()),
        })
    }

    pub fn list(&self) -> Vec<rmcp::model::Tool> {
        dialect::tools(self.dialect).into_iter().map(|spec| self.describe(spec)).collect()
    }

    /// Our own store is no part of the user's world, and plan modes refuse tools that are not
    /// read-only. A tool that reaches further never claims to be.
    fn describe(&self, mut spec: ToolSpec) -> rmcp::model::Tool {
        let hints = ToolAnnotations::new()
            .read_only(true)
            .idempotent(spec.is_idempotent())
            .open_world(false);
        let hints = match (spec.tool, &self.upstream, &self.zerodb) {
            (Tool::Step(_), Some(upstream), _) => {
                upstream.describe(&mut spec);
                hints.read_only(false).destructive(true).open_world(true)
            }
            (Tool::Conclude, _, Some(_)) => {
                hints.read_only(false).destructive(false).open_world(true)
            }
            (Tool::Resume, _, Some(_)) => hints.open_world(true),
            _ => hints,
        };
        // Claude Code otherwise hides the tool until the model searches for it.
        let meta = JsonObject::from_iter([("anthropic/alwaysLoad".into(), true.into())]);
        rmcp::model::Tool::new(spec.tool.name(), spec.description, spec.input_schema)
            .with_annotations(hints)
            .with_meta(MetaObject(meta))
    }

    /// Queues the call before its first `await`, which keeps pipelined calls in order.
    pub async fn call(
        &self,
        mut backend: Backend,
        tool: Tool,
        arguments: JsonObject,
        mcp: &RequestContext<RoleServer>,
    ) -> Result<Value> {
        let Parsed { call, dialect, caller, tool_request } = match &self.upstream {
            Some(upstream) => upstream.parse(tool, arguments)?,
            None => dialect::parse(tool, arguments)?,
        };
        let thread = mcp.meta.get("threadId").and_then(Value::as_str);
        let agent = caller.as_deref().or(thread);
        if let Some(agent) = agent {
            backend.caller = Some(format!("{}/{agent:.256}", backend.caller.unwrap_or_default()));
        }
        // Boxed, or every plain step would carry these large futures from task to task.
        let upstream = self.upstream.as_ref().filter(|_| tool == Tool::Step(Dialect::Interleaved));
        let mut answer = match (call, upstream, &self.zerodb) {
            (call, Some(upstream), _) => {
                Box::pin(upstream.step(&backend, call, tool_request, mcp.ct.clone())).await?
            }
            (Call::Conclude(call), _, Some(zerodb)) => {
                Box::pin(zerodb.conclude(backend, call)).await?
            }
            (Call::Resume(call), _, Some(zerodb)) => {
                Box::pin(zerodb.resume(&backend, call)).await?
            }
            (call, ..) => zerodb::say_if_local_only(backend.call(call).await?),
        };
        if let Answer::Step(step) = &mut answer {
            step.notices.retain(|notice| self.is_wanted(notice, agent));
        }
        Ok(dialect::reply(&answer, dialect))
    }

    /// Recall follows its setting, and does not repeat a chain that a hook has told of.
    fn is_wanted(&self, notice: &Notice, agent: Option<&str>) -> bool {
        match notice.kind {
            NoticeKind::DeadEnd | NoticeKind::Related if self.recall != RecallMode::All => false,
            NoticeKind::Related => !agent.is_some_and(|it| hook::was_told(it, &notice.message)),
            _ => true,
        }
    }
}
