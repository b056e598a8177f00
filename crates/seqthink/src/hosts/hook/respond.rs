//! Answers one hook event. Only a brief opens the store; a gate decision never does.

use anyhow::Result;
use seqthink_core::brief::digest::{self, Written};
use seqthink_core::call::Call;
use seqthink_core::dialect::{self, CALLER_FIELD, Dialect, Tool};
use seqthink_core::gate::{Action, Gate, Policy, Verdict, our_tool};
use seqthink_core::store::Access;
use seqthink_store::Location;
use serde_json::Value;

use super::state::{Memo, State};
use super::{policy, receipt};
use crate::hosts::Host;
use crate::hosts::event::{Event, Kind, Origin, Reply, ToolUse};
use crate::settings::{Settings, told_folder};
use crate::system;

/// Fills in `reply`, which keeps whatever was settled before a failure.
pub fn respond(host: &Host, event: Event, settings: Settings, reply: &mut Reply) -> Result<()> {
    let memo = Memo::of(&event)?;
    // The server stays in the folder that the host was started in, wherever the agent's shell goes.
    let is_told = host.shares_environment && told_folder().is_some();
    let settings = match event.folder.filter(|_| !is_told) {
        Some(folder) => settings.in_folder(folder),
        None => settings,
    };
    let mut policy = policy::load(&settings)?;
    policy.step_tool = host.step_tool.unwrap_or(policy.step_tool);
    // A sub-agent in the background outlives the prompt that started it.
    let turn = event.turn.filter(|_| event.sub_agent.is_none());
    let mut hook = Hook { host, settings, policy, memo, turn, reply };
    match event.kind {
        Kind::Start => hook.start(),
        Kind::SubAgentStart => hook.prompt(Origin::User).and_then(|()| hook.brief(&[])),
        Kind::Compacted => hook.compacted(),
        Kind::CompactedSilently { summary } => hook.memo.update(|state| {
            state.is_brief_due |= summary.is_none() || summary != state.summary;
            state.summary.clone_from(&summary);
        }),
        Kind::Prompt(origin) => hook.prompt(origin),
        Kind::BeforeTool(tool) => hook.before_tool(tool),
        Kind::AfterTool(tool, result) => hook.after_tool(tool, &result),
        Kind::Stop => hook.stop(),
        Kind::Reopen | Kind::Abort => hook.memo.update(|state| state.is_sent_back = false),
    }
}

struct Hook<'a> {
    host: &'a Host,
    settings: Settings,
    policy: Policy,
    memo: Memo,
    turn: Option<String>,
    reply: &'a mut Reply,
}

impl Hook<'_> {
    fn start(&mut self) -> Result<()> {
        if self.host.is_mute_at_prompt {
            self.reply.context.extend(Gate::default().instruction(&self.policy));
        }
        // Old files harm nothing, so a sweep that fails is not worth a notice.
        let _ = self.memo.sweep();
        self.brief(&[])
    }

    fn prompt(&mut self, origin: Origin) -> Result<()> {
        let instruction = self.memo.update(|state| {
            let was_sent_back = std::mem::take(&mut state.is_sent_back);
            let is_new = match origin {
                Origin::User => true,
                Origin::Host => false,
                Origin::UserOrGate => !was_sent_back,
            };
            if is_new {
                state.gate = Gate::default();
            }
            state.turn = self.turn.clone().filter(|_| self.policy.is_on());
            state.gate.instruction(&self.policy).filter(|_| is_new)
        })?;
        if self.host.is_mute_at_prompt {
            return Ok(());
        }
        self.reply.context.extend(instruction);
        self.brief_if_due()
    }

    fn before_tool(&mut self, mut tool: ToolUse) -> Result<()> {
        let ours = our_tool(&tool.name);
        let action = self.action(ours, &tool);
        if self.policy.holds(action) {
            match self.with_gate(|state| state.gate.judge(&self.policy, action))? {
                Verdict::Pass => {}
                Verdict::Deny(reason) => self.reply.refusal = Some(reason),
                Verdict::GiveUp(notice) => self.reply.notice = Some(notice),
            }
        }
        if ours.is_some() && self.host.needs_caller && self.reply.refusal.is_none() {
            tool.input.insert(CALLER_FIELD.into(), self.memo.key.as_str().into());
            self.reply.input = Some(tool.input);
        }
        Ok(())
    }

    fn action(&self, ours: Option<Tool>, tool: &ToolUse) -> Action {
        let runs_tools =
            ours.filter(|&it| it == Tool::Step(Dialect::Interleaved) && self.policy.is_on());
        // A step that cannot be read runs nothing, and the server says what is wrong with it.
        match runs_tools
            .and_then(|step| dialect::parse(step, tool.input.clone()).ok()?.tool_request)
        {
            Some(request) => self.host.tools.action_in_step(&request.tool),
            None => self.host.tools.action(&tool.name),
        }
    }

    fn after_tool(&mut self, tool: ToolUse, result: &Value) -> Result<()> {
        if let Some(ours @ (Tool::Step(_) | Tool::Conclude)) = our_tool(&tool.name)
            && let Some(saved) = receipt::find(result)
        {
            let text = match dialect::parse(ours, tool.input).map(|parsed| parsed.call) {
                Ok(Call::Step(step)) if self.policy.is_on() => {
                    self.with_gate(|state| state.gate.record(&self.policy, &step.text))?;
                    step.text
                }
                Ok(Call::Step(step)) => step.text,
                Ok(Call::Conclude(call)) => call.conclusion,
                _ => return Ok(()),
            };
            if let Some(chain) = saved.chain {
                self.memo.add_written(&Written::new(chain, &text))?;
            }
        }
        self.brief_if_due()
    }

    fn stop(&mut self) -> Result<()> {
        if self.policy.is_on() {
            self.reply.refusal = self.with_gate(|state| {
                let refusal = state.gate.refuse_stop(&self.policy);
                state.is_sent_back = refusal.is_some();
                refusal
            })?;
        }
        Ok(())
    }

    /// Starts the count afresh where the turn has changed without a prompt event.
    fn with_gate<T>(&self, change: impl Fn(&mut State) -> T) -> Result<T> {
        self.memo.update(|state| {
            if self.turn.is_some() && self.turn != state.turn {
                if state.turn.is_some() {
                    state.gate = Gate::default();
                }
                state.turn.clone_from(&self.turn);
            }
            state.is_sent_back = false;
            change(state)
        })
    }

    fn compacted(&mut self) -> Result<()> {
        let instruction = self.memo.update(|state| state.gate.instruction(&self.policy))?;
        self.reply.context.extend(instruction);
        self.brief(&self.memo.written())
    }

    fn brief_if_due(&mut self) -> Result<()> {
        let is_due = self.memo.update(|state| std::mem::take(&mut state.is_brief_due))?;
        if is_due { self.brief(&self.memo.written()) } else { Ok(()) }
    }

    /// The brief of what the agent wrote; failing that, the notes for a fresh start.
    fn brief(&mut self, written: &[Written]) -> Result<()> {
        let scope = self.settings.scope();
        if scope.is_commons {
            return Ok(());
        }
        let brief = match self.settings.store()? {
            Location::Memory => digest::pointer(written),
            location => {
                let mut store = location.open_existing()?;
                let transaction = &mut *store.begin(Access::Read)?;
                match digest::after_compaction(transaction, &scope, written)? {
                    None => digest::at_start(transaction, &scope, system::now())?,
                    own => own,
                }
            }
        };
        self.reply.context.splice(..0, brief);
        Ok(())
    }
}
