//! Adds a step to a chain.

use std::borrow::Cow;

use super::Writer;
use crate::answer::{Notice, NoticeKind, StepAnswer};
use crate::call::{Call, StepCall};
use crate::model::{
    Body, Chain, Digest, Entry, FileRef, Finding, FindingId, FindingKind, Phase, Position, Step,
    StepNumber, ToolCall,
};
use crate::{Request, Result, read, text};

impl Writer<'_> {
    pub(super) fn step(&mut self, call: &StepCall, files: Vec<FileRef>) -> Result<StepAnswer> {
        let digest = call.digest();
        let mut notices = Vec::new();
        let named = match &call.chain {
            Some(handle) => {
                match read::find_chain(self.transaction, &self.context.scope, handle)? {
                    Some(chain) => Some(chain),
                    None => Some(self.create(Some(handle), None)?),
                }
            }
            None => None,
        };
        let retried = self.retried_step(call, named.as_ref(), &digest)?;
        let is_retry = retried.is_some();
        let (chain, position, step) = match retried {
            Some(retried) => retried,
            None => {
                let mut chain = match named {
                    Some(chain) => chain,
                    None => self.choose(call, &mut notices)?,
                };
                let step = Step { digest, ..self.compose(&chain, call, files, &mut notices)? };
                let position = self.append(&mut chain, Body::Step(step.clone()))?.position;
                self.withdraw_for(&mut chain, position, &step, &call.withdraws, &mut notices)?;
                self.warn_of_dead_ends(&chain, position, &step, &mut notices)?;
                (chain, position, step)
            }
        };
        self.caller.wrote_step(chain.place(position), &step, call.total);
        let is_braked = self.review(&said(call), is_retry, call.was_redacted, &mut notices);
        Ok(StepAnswer { chain, position, step, notices, is_retry, is_braked })
    }

    fn retried_step(
        &mut self,
        call: &StepCall,
        named: Option<&Chain>,
        digest: &Digest,
    ) -> Result<Option<(Chain, Position, Step)>> {
        let retried = match named {
            _ if call.tool_call.is_some() => None,
            Some(chain) => self.retried_in(chain, digest).map(|at| (chain.clone(), at)),
            None => self.retried_by_caller(digest)?,
        };
        let Some((chain, position)) = retried else { return Ok(None) };
        Ok(match self.transaction.entry(chain.place(position))? {
            Some(Entry { body: Body::Step(step), .. }) => Some((chain, position, step)),
            _ => None,
        })
    }

    /// Fills in what the call left open, from the chain as it stands.
    fn compose(
        &mut self,
        chain: &Chain,
        call: &StepCall,
        mut files: Vec<FileRef>,
        notices: &mut Vec<Notice>,
    ) -> Result<Step> {
        let head = &chain.head;
        let number = call.number.unwrap_or(StepNumber(head.highest_number.saturating_add(1)));
        let is_known_branch = call.branch.as_ref().is_some_and(|id| head.branch(id).is_some());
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
        if self.context.scope.files_of(chain).is_none() {
            files.iter_mut().for_each(|file| file.hash = None);
        }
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
            files,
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

/// A step's files that lie inside the project, hashed where the project's folder is at hand.
pub fn fingerprints(request: &Request) -> Vec<FileRef> {
    let Call::Step(call) = &request.call else { return Vec::new() };
    let mut files: Vec<FileRef> = Vec::new();
    for path in &call.files {
        let file = match &request.context.scope.files {
            Some(files) => files.fingerprint(path),
            None => stays_inside(path).then(|| FileRef { path: path.clone(), hash: None }),
        };
        files.extend(file.filter(|file| files.iter().all(|known| known.path != file.path)));
    }
    files
}

fn stays_inside(path: &str) -> bool {
    !path.starts_with(['/', '\\', '~'])
        && !path.contains(':')
        && path.split(['/', '\\']).all(|part| part != "..")
}
