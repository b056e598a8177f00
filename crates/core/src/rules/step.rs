//! Adds a step to a chain.

use std::borrow::Cow;

use super::choice::ChainChoice;
use super::{Files, Writer};
use crate::answer::{Notice, NoticeKind, StepAnswer};
use crate::call::StepCall;
use crate::model::{
    Body, Chain, Entry, FileRef, Finding, FindingId, FindingKind, Phase, Step, StepNumber, ToolCall,
};
use crate::store::find_branch;
use crate::{Result, read, text};

impl Writer<'_> {
    pub(super) fn step(&mut self, call: &StepCall, files: Files) -> Result<StepAnswer> {
        let digest = call.digest();
        let mut notices = Vec::from_iter(files.notice());
        let named =
            call.chain.as_ref().map(|name| self.named(name, call, &mut notices)).transpose()?;
        let original = match self.original(named.as_ref(), &digest)? {
            Some(it)
                if call.tool_call.is_none()
                    && self.still_holds(&it, &files.inside, &call.withdraws)? =>
            {
                Some(it)
            }
            _ => None,
        };
        let is_retry = original.is_some();
        let (ChainChoice { chain, rivals }, position, step) = match original {
            Some((chain, Entry { position, body: Body::Step(step), .. })) => {
                (chain.into(), position, step)
            }
            _ => {
                let mut choice = match named {
                    Some(chain) => chain.into(),
                    None => self.choose(call, &mut notices)?,
                };
                let chain = &mut choice.chain;
                let step =
                    Step { digest, ..self.compose(chain, call, files.inside, &mut notices)? };
                let position = self.append(chain, Body::Step(step.clone()))?.position;
                self.withdraw_for(chain, position, &step, &call.withdraws, &mut notices)?;
                (choice, position, step)
            }
        };
        if !is_retry || call.chain.is_some() {
            self.caller.wrote_step(chain.place(position), &step, call, &rivals);
        }
        let is_braked = self.review(&said(call), is_retry, call.was_redacted, &mut notices);
        Ok(StepAnswer { chain, position, step, notices, is_retry, is_braked, tool_result: None })
    }

    fn named(&mut self, name: &str, call: &StepCall, notices: &mut Vec<Notice>) -> Result<Chain> {
        if let Some(chain) = read::find_chain(self.transaction, &self.context.scope, name)? {
            return Ok(chain);
        }
        if call.number > Some(StepNumber(1)) || call.points_back() {
            notices.push(NoticeKind::GuessedChain.says(format!(
                "No chain was named {}, so this began one. If that is a typo, send the step again \
                 with the right chainId; sequential_resume with no id lists the open chains.",
                text::quoted(name, 80)
            )));
        }
        self.create(Some(name), None)
    }

    /// Fills in what the call left open, from the chain as it stands.
    fn compose(
        &mut self,
        chain: &Chain,
        call: &StepCall,
        files: Vec<FileRef>,
        notices: &mut Vec<Notice>,
    ) -> Result<Step> {
        let head = &chain.head;
        let number = call.number.unwrap_or(StepNumber(head.highest_number.saturating_add(1)));
        let known = call.branch.as_ref().map(|id| find_branch(self.transaction, chain, id));
        let is_known_branch = known.transpose()?.flatten().is_some();
        let branch = call.branch.clone().filter(|_| is_known_branch || call.branch_from.is_some());
        // A branch that this step opens has no steps yet, so its pointers start where the caller was.
        let line = match &branch {
            Some(_) if !is_known_branch => {
                head.tip(&self.context.author).and_then(|tip| tip.branch.as_deref())
            }
            branch => branch.as_deref(),
        };
        let mut point_at = |number| self.point_at(chain, line, number, notices);
        let branch_from = call.branch_from.map(&mut point_at).transpose()?;
        let revises = call.revises.map(&mut point_at).transpose()?;
        let phase = call.phase.unwrap_or(match head.last_phase {
            _ if call.tool_call.is_some() => Phase::ToolCall,
            Phase::ToolCall => Phase::Analysis,
            Phase::Thinking | Phase::Analysis => Phase::Thinking,
        });
        let tool_call = call.tool_call.clone().map(|tool_call| {
            let refusal = why_not_run(call, phase, head.tool_calls);
            let dispatched = refusal.is_none();
            notices.extend(refusal.map(|why| NoticeKind::NotExecuted.says(why)));
            ToolCall { dispatched, ..tool_call }
        });
        let finding = |(kind, label): &(FindingKind, String)| {
            let id = FindingId::from_bits(self.env.random() as i64);
            Finding { id, kind: *kind, label: label.clone() }
        };
        let findings = call.findings.iter().map(finding).collect();
        Ok(Step {
            total: call.total.unwrap_or(head.total).max(number.0),
            next_needed: !call.is_final,
            needs_more: call.needs_more,
            phase,
            is_revision: call.is_revision,
            revises,
            keeps: revises.and(kept_kind(call)),
            branch,
            branch_from: branch_from.filter(|_| !is_known_branch),
            tool_call,
            next_step: call.next_step.clone(),
            findings,
            files: self.hashed_for(chain, files),
            conversation: self
                .caller
                .cursor(chain.key)
                .map_or_else(|| self.context.conversation(), |_| None),
            ..Step::new(number, &call.text)
        })
    }
}

/// A revision that has findings of just one kind replaces only that kind.
fn kept_kind(call: &StepCall) -> Option<FindingKind> {
    let &(kind, _) = call.findings.first()?;
    call.findings.iter().all(|&(other, _)| other == kind).then(|| kind.opposite())
}

fn why_not_run(call: &StepCall, phase: Phase, calls_so_far: u32) -> Option<String> {
    let why = match call.tool_call_limit {
        None => {
            "nothing runs tools here. Call the tool yourself, then record what it showed".into()
        }
        Some(_) if phase != Phase::ToolCall => {
            "phase is not tool_call. Leave phase out to run it".into()
        }
        Some(limit) if calls_so_far >= limit => {
            format!("this chain has made its limit of {}", text::count(limit, "tool call"))
        }
        Some(_) => return None,
    };
    Some(format!("The tool call was recorded but not run: {why}."))
}

/// What the loop brake compares. Calling another tool, or settling something, is progress.
fn said(call: &StepCall) -> Cow<'_, str> {
    let tool =
        call.tool_call.as_ref().map(|it| format!("{} {}", it.tool, text::json(&it.parameters)));
    let mut said = Cow::from(&call.text);
    for extra in tool.iter().chain(call.findings.iter().map(|(_, label)| label)) {
        said.to_mut().extend(["\n", extra]);
    }
    said
}
