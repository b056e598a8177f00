//! Words an answer as the one JSON object that the caller's dialect expects.

use serde_json::{Map, Value, json};

use super::Dialect;
use crate::answer::{
    Answer, Artifact, Notice, NoticeKind, Resumed, StepAnswer, ToolResult, UploadStatus,
};
use crate::model::{Phase, Status};
use crate::read::Target;
use crate::search::Hit;

/// `dialect` matters only to a step.
pub fn reply(answer: &Answer, dialect: Dialect) -> Value {
    match answer {
        Answer::Step(answer) => with_notices(step(answer, dialect), &answer.notices),
        Answer::Concluded { artifact, notices, upload } => {
            with_notices(concluded(artifact, upload.as_ref()), notices)
        }
        Answer::Resumed(resumed) => self::resumed(resumed),
        Answer::Found(hits) => {
            json!({ "results": hits.iter().map(search_hit).collect::<Vec<_>>() })
        }
        Answer::Retracted(retraction, notices) => with_notices(json!(retraction), notices),
        Answer::Saved => Value::Object(Map::new()),
    }
}

fn with_notices(mut reply: Value, notices: &[Notice]) -> Value {
    if !notices.is_empty() {
        reply["notices"] = json!(notices);
    }
    reply
}

fn step(answer: &StepAnswer, dialect: Dialect) -> Value {
    let StepAnswer { chain, step, .. } = answer;
    let (handle, steps) = (chain.handle(), chain.head.steps);
    let next_needed = step.next_needed && !answer.is_braked;
    let branches: Vec<_> = chain.head.branches.iter().map(|branch| &branch.id).collect();
    let mut reply = match dialect {
        Dialect::Reference => json!({
            "thoughtNumber": step.number,
            "totalThoughts": step.total,
            "nextThoughtNeeded": next_needed,
            "branches": branches,
            "thoughtHistoryLength": steps,
            "chainId": handle,
        }),
        Dialect::Kodegen => json!({
            "thought_number": step.number,
            "total_thoughts": step.total,
            "next_thought_needed": next_needed,
            "branches": branches,
            "thought_history_length": steps,
            "thought": step.text,
            "session_id": handle,
            "chain_id": handle,
        }),
        Dialect::Zerodb => json!({
            "chain_id": handle,
            "step_number": step.number,
            "step": step.number,
            "total_steps": step.total,
            "thought": step.text,
            "is_final": !next_needed,
            "steps_so_far": steps,
        }),
        Dialect::Interleaved => json!({
            "stepNumber": step.number,
            "totalSteps": step.total,
            "nextStepNeeded": next_needed,
            "branches": branches,
            "stepHistoryLength": steps,
            "phase": step.phase,
            "chainId": handle,
        }),
    };
    if !step.findings.is_empty() {
        reply["findings"] = json!(step.findings);
    }
    if let (Dialect::Zerodb, Some(next_step)) = (dialect, &step.next_step) {
        reply["next_step"] = next_step.as_str().into();
    }
    if let Some(result) = tool_result(answer, dialect) {
        reply["toolResult"] = json!(result);
    }
    reply
}

fn tool_result(answer: &StepAnswer, dialect: Dialect) -> Option<ToolResult> {
    let refusal = answer.notices.iter().find(|it| it.kind == NoticeKind::NotExecuted);
    let refused =
        |it: &Notice| ToolResult { error: Some(it.message.clone()), ..Default::default() };
    let is_analysis = (dialect, answer.step.phase) == (Dialect::Interleaved, Phase::Analysis);
    let analysed = answer.chain.head.last_tool.filter(|_| is_analysis);
    (answer.tool_result.as_deref().cloned().or_else(|| refusal.map(refused)))
        .or(analysed.map(|tool| ToolResult::summary(tool.success, tool.millis, tool.mocked)))
}

fn concluded(
    Artifact { chain, at, conclusion, .. }: &Artifact,
    upload: Option<&UploadStatus>,
) -> Value {
    const HINT: &str = "Pass this artifact_id to sequential_resume to read it back.";
    let (id, hint) = match upload {
        Some(UploadStatus::Done { remote_id, resume_hint }) => {
            (remote_id.clone(), resume_hint.clone())
        }
        Some(UploadStatus::LocalOnly { why }) => {
            (conclusion.artifact.to_string(), format!("{HINT} {why}"))
        }
        None => (conclusion.artifact.to_string(), HINT.into()),
    };
    let mut reply = json!({
        "artifact_id": id,
        "chain_id": chain.handle(),
        "step_count": conclusion.step_count,
        "resume_hint": hint,
        "title": conclusion.title,
        "type": conclusion.save_as,
        "status": Status::Concluded,
        "created_at": at,
    });
    if let Some(UploadStatus::LocalOnly { .. }) = upload {
        reply["local_only"] = true.into();
    }
    reply
}

fn resumed(Resumed { target, content, next_cursor, is_adopted, remote_id }: &Resumed) -> Value {
    let Some(target) = target else {
        return match next_cursor {
            Some(cursor) => json!({ "prior_content": content, "next_from_step": cursor }),
            None => json!({ "prior_content": content }),
        };
    };
    let instruction = match (target, is_adopted) {
        _ if next_cursor.is_some() => {
            "There is more: call again with from_step set to next_from_step."
        }
        (Target::Artifact(_), true) => {
            "Your next step starts a new chain that continues this artifact."
        }
        (Target::Chain(_), true) => {
            "Your next step continues this chain. Send its chain_id with it."
        }
        (_, false) => "To add to this chain, send its chain_id with your next step.",
    };
    let mut reply = json!({
        "chain_id": target.chain().handle(),
        "title": target.title(),
        "status": target.status(),
        "step_count": target.step_count(),
        "updated_at": target.updated_at(),
        "prior_content": content,
        "resume_instruction": instruction,
    });
    if let Target::Artifact(Artifact { conclusion, .. }) = target {
        reply["artifact_id"] = remote_id.clone().unwrap_or(conclusion.artifact.to_string()).into();
        reply["type"] = json!(conclusion.save_as);
    }
    if let Some(cursor) = next_cursor {
        reply["next_from_step"] = json!(cursor);
    }
    reply
}

pub fn search_hit(hit: &Hit) -> Value {
    let mut shown = json!({
        "chain_id": hit.chain.handle(),
        "step": hit.step.map_or(0, |number| number.0),
        "title": hit.chain.head.title,
        "snippet": hit.snippet,
        "kind": hit.kind,
        "status": hit.status,
        "date": hit.at.date(),
    });
    if let Some(finding) = &hit.finding {
        shown["finding_id"] = json!(finding.id);
        shown["label"] = json!(finding.label);
    }
    shown
}
