//! The one parser: a tool's arguments, in any dialect's names, become a [`Call`].

use serde_json::{Map, Value};

use super::fields::Fields;
use super::{Dialect, Tool, markup};
use crate::call::{
    Call, ConcludeCall, Priority, ResumeCall, SearchCall, StepCall, ToolRequest, View,
};
use crate::model::{ArtifactKind, FindingKind, Phase, StepNumber, ToolCall};
use crate::{Error, Result, limits, secrets, text};

/// The argument in which a host's hook or adapter says which of its agents is calling.
pub const CALLER_FIELD: &str = "seqthink_caller";

const CHAIN: &[&str] = &["chain_id", "session_id"];
const NUMBER: &[&str] = &["thought_number", "step_number"];
const TOTAL: &[&str] = &["total_thoughts", "total_steps"];
const NEXT_NEEDED: &[&str] = &["next_thought_needed", "next_step_needed"];
const REVISES: &[&str] = &["revises_thought", "revises_step"];
const BRANCH_FROM: &[&str] = &["branch_from_thought", "branch_from_step"];
const SEARCH_RESULTS: usize = 10;

pub struct Parsed {
    pub call: Call,
    /// The dialect that a step is answered in.
    pub dialect: Dialect,
    /// The agent named in [`CALLER_FIELD`].
    pub caller: Option<String>,
    pub tool_request: Option<ToolRequest>,
}

pub fn parse(tool: Tool, arguments: Map<String, Value>) -> Result<Parsed> {
    let fields = &mut Fields::new(markup::recover(tool, arguments));
    let dialect = match tool {
        Tool::Step(Dialect::Kodegen) if is_camel_case(fields) => Dialect::Reference,
        Tool::Step(dialect) => dialect,
        _ => Dialect::Zerodb,
    };
    let caller = fields.name(&[CALLER_FIELD])?;
    let mut tool_request = None;
    let call = match tool {
        Tool::Step(_) => {
            tool_request = read_tool_request(fields)?;
            Call::Step(read_step(fields, tool_request.as_ref())?)
        }
        Tool::Conclude => Call::Conclude(read_conclusion(fields)?),
        Tool::Resume => Call::Resume(read_resume(fields)?),
        Tool::Search => Call::Search(read_search(fields)?),
    };
    Ok(Parsed { call, dialect, caller, tool_request })
}

/// Kodegen's tool and OMP's share a name, and only their spelling tells them apart.
fn is_camel_case(fields: &Fields) -> bool {
    let others = &["is_revision", "branch_id", "needs_more_thoughts", "chain_id", "ruled_out"];
    let telling = [NUMBER, TOTAL, NEXT_NEEDED, REVISES, BRANCH_FROM, others];
    telling
        .into_iter()
        .find_map(|names| fields.spelling(names))
        .is_some_and(|sent| !sent.contains('_'))
}

fn read_step(fields: &mut Fields, tool_request: Option<&ToolRequest>) -> Result<StepCall> {
    let text = fields.required_text("thought")?;
    let revision_flag = fields.flag(&["is_revision"])?;
    let revises = match revision_flag {
        Some(false) => None,
        _ => fields.number(REVISES)?.map(StepNumber),
    };
    let branch = fields.name(&["branch_id"])?;
    let (branch, branch_from) = match branch {
        Some(id) if id.eq_ignore_ascii_case("main") => (None, None),
        id => {
            let from = fields.number(BRANCH_FROM)?.map(StepNumber).filter(|_| id.is_some());
            (id, from)
        }
    };
    let phases = [
        ("thinking", Phase::Thinking),
        ("tool_call", Phase::ToolCall),
        ("analysis", Phase::Analysis),
    ];
    let phase = fields.choice(&["phase"], &phases)?;
    if phase == Some(Phase::ToolCall) && tool_request.is_none() {
        return Err(Error::Invalid(
            "phase is tool_call, but there is no toolCall. Send toolCall {toolName, parameters}, or leave phase out.".into(),
        ));
    }
    let says_no_next = fields.flag(NEXT_NEEDED)? == Some(false);
    let number = fields.number(NUMBER)?.map(StepNumber);
    Ok(StepCall {
        chain: fields.name(CHAIN)?,
        text,
        number,
        is_numbered_zero: number.is_none() && fields.is_zero(NUMBER),
        total: fields.number(TOTAL)?,
        is_final: fields.flag(&["is_final"])? == Some(true) || says_no_next,
        needs_more: fields.flag(&["needs_more_thoughts", "needs_more_steps"])? == Some(true),
        is_revision: revision_flag.unwrap_or(revises.is_some()),
        revises,
        branch,
        branch_from,
        phase,
        tool_call: tool_request.map(|request| masked_call(fields, request)).transpose()?,
        next_step: fields.text(&["next_step"])?,
        findings: read_findings(fields)?,
        withdraws: read_withdraws(fields)?,
        files: fields.texts(&["files"], limits::FILES_PER_STEP)?,
        was_redacted: fields.was_redacted,
        tool_call_limit: None,
    })
}

fn read_findings(fields: &mut Fields) -> Result<Vec<(FindingKind, String)>> {
    let mut findings = Vec::new();
    for (kind, field) in [(FindingKind::Decision, "decided"), (FindingKind::DeadEnd, "ruled_out")] {
        for label in fields.texts(&[field], limits::FINDINGS_PER_FIELD)? {
            let finding = (kind, label);
            findings.extend((!findings.contains(&finding)).then_some(finding));
        }
    }
    Ok(findings)
}

/// Several ids may share one text, with any punctuation between them.
fn read_withdraws(fields: &mut Fields) -> Result<Vec<String>> {
    let most = limits::FINDINGS_PER_FIELD;
    let mut ids = Vec::new();
    for sent in fields.texts(&["withdraws"], most)? {
        let words = sent.split(|c: char| c != '_' && !c.is_ascii_alphanumeric());
        let named: Vec<_> = words.filter(|word| word.starts_with("f_")).collect();
        let named = if named.is_empty() { vec![sent.as_str()] } else { named };
        ids.extend(named.into_iter().map(str::to_owned));
    }
    if ids.len() > most {
        return Err(Error::Invalid(format!("withdraws is over the limit of {most} ids.")));
    }
    Ok(ids)
}

fn read_tool_request(fields: &mut Fields) -> Result<Option<ToolRequest>> {
    let Some(mut call) = fields.object(&["tool_call"])?.map(Fields::new) else { return Ok(None) };
    let parameters = call.object(&["parameters", "arguments"])?;
    let Some(tool) = call.name(&["tool_name", "name"])? else {
        let nameless = || {
            Error::Invalid("toolCall has no toolName. Send the name of the tool to call.".into())
        };
        return parameters.map_or(Ok(None), |_| Err(nameless()));
    };
    let mut metadata = Fields::new(call.object(&["metadata"])?.unwrap_or_default());
    let priorities =
        [("high", Priority::High), ("normal", Priority::Normal), ("low", Priority::Low)];
    Ok(Some(ToolRequest {
        tool,
        parameters: parameters.unwrap_or_default(),
        timeout_millis: metadata.number(&["timeout"])?,
        retry_count: metadata.number(&["retry_count"])?.unwrap_or(0),
        priority: metadata.choice(&["priority"], &priorities)?.unwrap_or_default(),
    }))
}

fn masked_call(fields: &mut Fields, request: &ToolRequest) -> Result<ToolCall> {
    fields.spend("toolCall", text::json(&request.parameters).len())?;
    let mut parameters = request.parameters.clone();
    fields.was_redacted |= secrets::mask_members(&mut parameters);
    Ok(ToolCall { tool: request.tool.clone(), parameters, dispatched: false })
}

fn read_conclusion(fields: &mut Fields) -> Result<ConcludeCall> {
    let kinds =
        [("plan", ArtifactKind::Plan), ("prd", ArtifactKind::Prd), ("task", ArtifactKind::Task)];
    Ok(ConcludeCall {
        conclusion: fields.required_text("conclusion")?,
        chain: fields.name(CHAIN)?,
        title: fields.name(&["title"])?,
        save_as: fields.choice(&["save_as"], &kinds)?.unwrap_or_default(),
        was_redacted: fields.was_redacted,
        wants_upload: false,
    })
}

fn read_resume(fields: &mut Fields) -> Result<ResumeCall> {
    let views = [("brief", View::Brief), ("full", View::Full)];
    Ok(ResumeCall {
        id: fields.name(&["artifact_id", "chain_id", "session_id", "id"])?,
        view: fields.choice(&["view"], &views)?.unwrap_or_default(),
        cursor: fields.number(&["from_step", "next_from_step"])?,
    })
}

fn read_search(fields: &mut Fields) -> Result<SearchCall> {
    let missing = || Error::Invalid("query is required. Send the words to look for.".into());
    let limit = fields.number(&["limit"])?.map_or(SEARCH_RESULTS, |limit| limit as usize);
    Ok(SearchCall {
        query: fields.literal("query")?.ok_or_else(missing)?,
        limit: limit.min(limits::SEARCH_RESULTS),
    })
}
