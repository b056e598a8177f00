//! Answers one hook event. The gate decides first, from local files alone; recall comes after.

use anyhow::Result;
use seqthink_core::call::{Call, ResumeCall};
use seqthink_core::dialect::{self, CALLER_FIELD, Dialect, Tool};
use seqthink_core::gate::{Action, Gate, Policy, Verdict, our_tool};
use serde_json::Value;

use super::recall::{Occasion, recall};
use super::state::{AgentFiles, HookState, Memory};
use super::{policy, receipt};
use crate::description::{Event, EventKind, HookReply, PromptOrigin, Protocol, Subject, ToolUse};
use seqthink_app::settings::{Settings, told_folder};

/// Fills in `reply`, which keeps whatever was settled before a failure.
pub fn respond(
    protocol: &Protocol,
    event: Event,
    settings: Settings,
    reply: &mut HookReply,
) -> Result<()> {
    let files = AgentFiles::of(&event)?;
    // The server stays in the folder that the host was started in, wherever the agent's shell goes.
    let has_folder_variable = protocol.shares_environment && told_folder().is_some();
    let settings = match event.folder.clone().filter(|_| !has_folder_variable) {
        Some(folder) => settings.in_folder(folder),
        None => settings,
    };
    let mut policy = policy::load(&settings)?;
    policy.step_tool = protocol.step_tool.unwrap_or(policy.step_tool);
    // A sub-agent in the background outlives the prompt that started it.
    let turn = event.turn.filter(|_| event.sub_agent.is_none());
    let mut responder =
        Responder { protocol, policy, files, turn, reply, occasion: Occasion::default() };
    match event.kind {
        EventKind::Start => responder.start(),
        EventKind::SubAgentStart => {
            responder.occasion.wants_brief = true;
            responder.prompt(PromptOrigin::User, String::new())
        }
        EventKind::Compacted => responder.compacted(),
        EventKind::CompactedSilently { summary } => responder.update(|state| {
            state.is_brief_due |= summary.is_none() || summary != state.summary;
            state.summary.clone_from(&summary);
        }),
        EventKind::Prompt(origin, text) => responder.prompt(origin, text),
        EventKind::BeforeTool(tool) => responder.before_tool(tool),
        EventKind::AfterTool(tool, result) => responder.after_tool(tool, &result),
        EventKind::Stop => responder.stop(),
        EventKind::Reopen | EventKind::Abort => {
            responder.update(|state| state.is_sent_back = false)
        }
    }?;
    let Responder { files, reply, occasion, .. } = responder;
    reply.context.splice(..0, recall(settings, &files, event.folder.as_deref(), occasion)?);
    Ok(())
}

struct Responder<'a> {
    protocol: &'a Protocol,
    policy: Policy,
    files: AgentFiles,
    turn: Option<String>,
    reply: &'a mut HookReply,
    occasion: Occasion,
}

impl Responder<'_> {
    fn start(&mut self) -> Result<()> {
        if !self.protocol.has_context_at_prompt {
            self.reply.context.extend(Gate::default().instruction(&self.policy));
        }
        // Old files harm nothing, so failing to remove them is not worth a notice.
        let _ = self.files.remove_expired();
        self.occasion.wants_brief = true;
        Ok(())
    }

    fn prompt(&mut self, origin: PromptOrigin, text: String) -> Result<()> {
        let (is_new, instruction) = self.update(|state| {
            let was_sent_back = std::mem::take(&mut state.is_sent_back);
            let is_new = match origin {
                PromptOrigin::User => true,
                PromptOrigin::Host => false,
                PromptOrigin::UserOrGate => !was_sent_back,
            };
            if is_new {
                state.gate = Gate::default();
            }
            state.turn = self.turn.clone().filter(|_| self.policy.is_on());
            (is_new, state.gate.instruction(&self.policy).filter(|_| is_new))
        })?;
        self.occasion.prompt = is_new.then_some(text);
        if !self.protocol.has_context_at_prompt {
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
                Verdict::GiveUp(notice) if self.is_mute_before_tool() => {
                    self.update(|state| state.notice = Some(notice.clone()))?;
                }
                Verdict::GiveUp(notice) => self.reply.notice = Some(notice),
            }
        }
        if self.reply.refusal.is_some() {
            return Ok(());
        }
        if self.protocol.has_context_before_tool {
            self.occasion.subject = Subject::of(&tool, self.protocol.subjects);
        }
        if ours.is_some() && self.protocol.needs_caller {
            tool.input.insert(CALLER_FIELD.into(), self.files.key.as_str().into());
            self.reply.input = Some(tool.input);
        }
        Ok(())
    }

    fn is_mute_before_tool(&self) -> bool {
        !self.protocol.shows_notices && !self.protocol.has_context_before_tool
    }

    fn action(&self, ours: Option<Tool>, tool: &ToolUse) -> Action {
        let runs_tools =
            ours.filter(|&it| it == Tool::Step(Dialect::Interleaved) && self.policy.is_on());
        // A step that cannot be read runs nothing, and the server says what is wrong with it.
        match runs_tools
            .and_then(|step| dialect::parse(step, tool.input.clone()).ok()?.tool_request)
        {
            Some(request) => self.protocol.tools.action_in_step(&request.tool),
            None => self.protocol.tools.action(&tool.name),
        }
    }

    fn after_tool(&mut self, tool: ToolUse, result: &Value) -> Result<()> {
        self.brief_if_due()?;
        if self.is_mute_before_tool() {
            self.reply.notice = self.update(|state| state.notice.take())?;
        }
        self.occasion.subject = Subject::of(&tool, self.protocol.subjects);
        self.occasion.is_after_tool = true;
        if let Some(ours) = our_tool(&tool.name).filter(|&it| it != Tool::Search)
            && let Some(receipt) = receipt::find(result)
        {
            match dialect::parse(ours, tool.input).map(|parsed| parsed.call) {
                Ok(Call::Step(step)) if self.policy.is_on() => {
                    self.with_gate(|state| state.gate.record(&self.policy, &step.text))?;
                }
                // With no id, a resume gives the project's brief and takes up no chain.
                Ok(Call::Resume(ResumeCall { id: None, .. })) | Err(_) => return Ok(()),
                Ok(_) => {}
            }
            if let Some(chain) = receipt.chain {
                self.files.add_chain(chain)?;
            }
            if !receipt.findings.is_empty() || !receipt.related.is_empty() {
                self.files.update(|memory: &mut Memory| {
                    memory.seen.extend(&receipt.findings);
                    memory.told.chains.extend(&receipt.related);
                })?;
            }
        }
        Ok(())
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

    fn update<T>(&self, change: impl Fn(&mut HookState) -> T) -> Result<T> {
        self.files.update(change)
    }

    /// Starts the count afresh where the turn has changed without a prompt event.
    fn with_gate<T>(&self, change: impl Fn(&mut HookState) -> T) -> Result<T> {
        self.update(|state| {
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
        let instruction = self.update(|state| state.gate.instruction(&self.policy))?;
        self.reply.context.extend(instruction);
        self.brief_afresh()
    }

    fn brief_if_due(&mut self) -> Result<()> {
        let is_due = self.update(|state| std::mem::take(&mut state.is_brief_due))?;
        if is_due { self.brief_afresh() } else { Ok(()) }
    }

    /// After a compaction, all that was told may be told again.
    fn brief_afresh(&mut self) -> Result<()> {
        self.occasion.wants_brief = true;
        self.files.update(|memory| *memory = Memory::default())
    }
}
