//! Runs the tool calls of interleaved steps on other MCP servers.
//!
//! A step is saved, its tool is found in the [`catalog`] and [`run`] on a [`server`], and then the
//! outcome is saved. Nothing is started before a step needs it.

mod catalog;
mod config;
mod connection;
mod credentials;
mod filter;
mod group;
mod lifetime;
mod mocks;
mod options;
mod output;
mod pipe;
mod process;
mod run;
mod running;
mod server;
mod slots;
mod variables;

use std::sync::Arc;
use std::time::{Duration, Instant};

use seqthink_core::answer::{Answer, NoticeKind, StepAnswer, ToolResult};
use seqthink_core::call::{Call, ToolRequest};
use seqthink_core::dialect::{self, Parsed, Tool, ToolSpec};
use seqthink_core::model::{Outcome, Phase};
use seqthink_core::{Result, secrets, text};
use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use self::catalog::{Catalog, LIST_TOOLS};
use self::credentials::Credentials;
use self::lifetime::Lifetime;
use self::mocks::Mocks;
use self::options::Limits;
pub use self::options::Options;
use self::output::Failure;
use self::run::Run;
use self::running::{Running, SavedStep};
use self::server::Server;
use seqthink_app::Backend;
use seqthink_app::settings::Settings;

const SHUTDOWN_WAIT: Duration = Duration::from_secs(5);

pub struct Upstream {
    catalog: Catalog,
    limits: Limits,
    credentials: Credentials,
    running: Running,
    shutdown: CancellationToken,
    /// Closed once every [`Lifetime`] is dropped.
    tasks: watch::Sender<()>,
}

impl Upstream {
    pub fn load(settings: &Settings, options: &Options) -> anyhow::Result<Option<Self>> {
        let (file, mocks) = (settings.upstream()?, options.mock_results()?);
        if file.is_none() && mocks.is_none() {
            return Ok(None);
        }
        let configs = file.map(|file| config::read(&file, settings.folder().root()));
        let (configs, credentials) = configs.transpose()?.unwrap_or_default();
        let mocks = mocks.map(|file| Mocks::read(&file)).transpose()?.unwrap_or_default();
        let (limits, shutdown, tasks) =
            (options.limits()?, CancellationToken::new(), watch::Sender::new(()));
        let lifetime = Lifetime { shutdown: shutdown.clone(), _task: tasks.subscribe() };
        let server = |config| Arc::new(Server::new(config, limits, lifetime.clone()));
        let catalog = Catalog { servers: configs.into_iter().map(server).collect(), mocks };
        Ok(Some(Self {
            catalog,
            limits,
            credentials,
            running: Running::default(),
            shutdown,
            tasks,
        }))
    }

    /// Names the servers and not their tools, which would bloat the list and delay the launch.
    pub fn describe(&self, step_tool: &mut ToolSpec) {
        let servers = self.catalog.servers.iter().map(|server| server.name());
        let mocks = self.catalog.mocks.names().next().map(|_| "mocked tools");
        let sources = text::line(&servers.chain(mocks).collect::<Vec<_>>().join(", "), 300);
        step_tool.description += &format!(
            " A toolCall really runs that tool, which may change things, and its result is returned \
             and saved; analyse it in your next step. Tools come from: {}. Call toolName \
             \"{LIST_TOOLS}\" to see them, with parameters {{\"name\": ...}} to search them or for \
             one tool's full schema.",
            if sources.is_empty() { "no server" } else { &sources },
        );
    }

    /// [`dialect::parse`], with the file's credentials masked in all but the request for the tool.
    #[allow(dead_code)]
    pub fn parse(&self, tool: Tool, arguments: Map<String, Value>) -> Result<Parsed> {
        let mut masked = arguments.clone();
        let was_masked = masked.values_mut().fold(false, |any, it| any | self.credentials.mask(it));
        let mut parsed = dialect::parse(tool, masked)?;
        match &mut parsed.call {
            Call::Step(step) => step.was_redacted |= was_masked,
            Call::Conclude(conclusion) => conclusion.was_redacted |= was_masked,
            _ => {}
        }
        if was_masked && parsed.tool_request.is_some() {
            parsed.tool_request = dialect::parse(tool, arguments)?.tool_request;
        }
        Ok(parsed)
    }

    /// Masks the file's credentials and those that core recognises, and says if there were any.
    fn mask(&self, value: &mut Value) -> bool {
        self.credentials.mask(value) | secrets::mask_json(value)
    }

    /// Queues the step before its first `await`, which keeps pipelined calls in order.
    pub async fn step(
        &self,
        backend: &Backend,
        mut call: Call,
        wanted: Option<ToolRequest>,
        cancelled: CancellationToken,
    ) -> Result<Answer> {
        if let Call::Step(step) = &mut call {
            step.tool_call_limit = Some(self.limits.calls_per_chain);
        }
        let earlier = self.running.earlier();
        let wanted = wanted.map(|wanted| (wanted, self.running.begin()));
        let mut answer = match backend.call(call).await? {
            Answer::Step(answer) => answer,
            other => return Ok(other),
        };
        let (chain, position) = (answer.chain.id, answer.position);
        let is_dispatched = answer.step.tool_call.as_ref().is_some_and(|call| call.dispatched);
        let Some((wanted, progress)) = wanted.filter(|_| is_dispatched) else {
            // The step is saved in its turn; only its reply waits for the result that it is about.
            let is_analysis =
                answer.step.phase == Phase::Analysis && answer.step.tool_call.is_none();
            if let Some(tool) = answer.chain.head.last_tool.filter(|_| is_analysis) {
                let ended = earlier.wait_for(|it| (it.chain, it.position) == (chain, tool.step));
                let summary = cancelled.run_until_cancelled(ended).await.flatten();
                answer.tool_result = summary.map(Box::new);
            }
            return Ok(Answer::Step(answer));
        };

        let author = backend.author.clone();
        progress.send_modify(|it| it.step = Some(SavedStep { chain, position, author }));
        // One author's calls on one chain run in turn: a read must not overtake the write before it.
        let turn = earlier.wait_for(|it| it.chain == chain && it.author == backend.author);
        cancelled.run_until_cancelled(turn).await;
        let (mut run, started) = (Run::default(), Instant::now());
        let result =
            cancelled.run_until_cancelled(run.finish(&self.catalog, &self.limits, &wanted));
        let result = result.await.unwrap_or_else(|| Err(run.cancelled()));
        let millis = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);

        let (outcome, mut shown) = self.report(&mut answer, &run, result, millis);
        let summary = ToolResult::summary(outcome.success, millis, outcome.mocked);
        // The tool has run, so a failure now must not read as if the call could simply be repeated.
        let saved = backend.call(Call::Outcome(chain, outcome)).await;
        shown.not_saved = saved.err().map(|error| error.to_string());
        progress.send_modify(|it| it.summary = Some(summary));
        Ok(Answer::Step(StepAnswer { tool_result: Some(shown.into()), ..answer }))
    }

    /// A result as it is stored, and as the reply shows it. Adds the notices that it earns.
    fn report(
        &self,
        answer: &mut StepAnswer,
        run: &Run,
        result: Result<Vec<Value>, Failure>,
        millis: u64,
    ) -> (Outcome, ToolResult) {
        let success = result.is_ok();
        if result.as_ref().is_err_and(|failure| !failure.may_have_run()) {
            answer
                .notices
                .push(NoticeKind::NotExecuted.says("The tool call was recorded but not run."));
        }
        let limit = self.limits.output_bytes;
        let sized = |whole: &Value| match whole.as_array() {
            Some(content) => (output::fit(content, limit), None),
            None => (Vec::new(), whole.as_str().map(|error| output::cut(error, limit))),
        };
        let is_from_the_tool = matches!(result, Ok(_) | Err(Failure::Reported(_)));
        let mut whole = result.map_or_else(|failure| failure.to_string().into(), Value::Array);
        if !is_from_the_tool {
            // A dying server may print its settings, which the model never asked for.
            self.mask(&mut whole);
        }
        let shown = sized(&whole);
        // Masking comes before the cut, which could leave a credential too short to recognise.
        let masked = self.mask(&mut whole).then(|| sized(&whole));
        if masked.as_ref().is_some_and(|masked| *masked != shown) {
            let advice = "A credential in the tool's result was masked before it was saved.";
            answer.notices.push(NoticeKind::Redacted.says(advice));
        }
        let (content, error) = masked.unwrap_or_else(|| shown.clone());
        let shown = ToolResult {
            content: shown.1.is_none().then_some(shown.0),
            error: shown.1,
            attempts: Some(run.tries).filter(|&tries| tries > 1),
            ..ToolResult::summary(success, millis, run.is_mocked)
        };
        let (step, number, mocked) = (answer.position, answer.step.number, run.is_mocked);
        (Outcome { step, number, success, millis, content, error, mocked }, shown)
    }

    /// Closes each server's input, then asks it to end, then ends it.
    pub async fn shut_down(&self) {
        self.shutdown.cancel();
        self.catalog.servers.iter().for_each(|server| server.shut_down());
        let _ = tokio::time::timeout(SHUTDOWN_WAIT, self.tasks.closed()).await;
    }
}
