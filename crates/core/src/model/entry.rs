//! The entries of a chain. Their JSON form is the stored and the exported format.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    ArtifactId, Digest, Finding, FindingKind, Position, Retraction, StepNumber, Timestamp,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub position: Position,
    pub at: Timestamp,
    pub author: String,
    #[serde(flatten)]
    pub body: Body,
}

impl Entry {
    pub fn step(&self) -> Option<&Step> {
        match &self.body {
            Body::Step(step) => Some(step),
            _ => None,
        }
    }

    /// Of the call that made it.
    pub fn digest(&self) -> Option<&Digest> {
        self.step().map(|step| &step.digest).or(self.conclusion().map(|it| &it.digest))
    }

    pub fn conclusion(&self) -> Option<&Conclusion> {
        match &self.body {
            Body::Conclusion(conclusion) => Some(conclusion),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Body {
    Step(Step),
    Conclusion(Conclusion),
    Outcome(Outcome),
    Upload(Upload),
    Retraction(Retraction),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub number: StepNumber,
    pub total: u32,
    pub text: String,
    pub next_needed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_more: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub phase: Phase,
    /// A caller may flag a revision without saying of what.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_revision: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub revises: Option<Pointer>,
    /// The kind of finding that the revised step keeps. With none, it loses all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps: Option<FindingKind>,
    /// Absent on the main line.
    #[serde(default, skip_serializing_if = "is_default")]
    pub branch: Option<String>,
    /// Present on the first step of a branch alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub branch_from: Option<Pointer>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tool_call: Option<ToolCall>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub next_step: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<FileRef>,
    /// On the first step that a conversation adds to a chain, a hash of the host's name for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conversation: Option<Digest>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub digest: Digest,
}

impl Step {
    /// A plain step on the main line, with more to follow.
    pub fn new(number: StepNumber, text: impl Into<String>) -> Self {
        Self {
            number,
            total: number.0,
            text: text.into(),
            next_needed: true,
            needs_more: false,
            phase: Phase::Thinking,
            is_revision: false,
            revises: None,
            keeps: None,
            branch: None,
            branch_from: None,
            tool_call: None,
            next_step: None,
            findings: Vec::new(),
            files: Vec::new(),
            conversation: None,
            digest: Digest::default(),
        }
    }

    pub fn has(&self, kind: FindingKind) -> bool {
        self.findings.iter().any(|finding| finding.kind == kind)
    }
}

/// A number that a caller pointed at, and the step that it meant then, if there was one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pointer {
    pub number: StepNumber,
    pub position: Option<Position>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Thinking,
    ToolCall,
    Analysis,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    pub tool: String,
    pub parameters: Map<String, Value>,
    /// Whether seqthink set out to run it. If so, and no [`Outcome`] follows, nobody knows how it
    /// ended.
    pub dispatched: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileRef {
    /// Relative to the project's folder, with `/` between its parts.
    pub path: String,
    /// Absent where the file was missing or could not be read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hash: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conclusion {
    pub artifact: ArtifactId,
    pub title: String,
    pub text: String,
    pub save_as: ArtifactKind,
    /// Steps in the chain up to here.
    pub step_count: u32,
    /// How many of those its author had not seen, because an import merged it in after them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unseen_steps: u32,
    /// The user asked for a remote copy, which is owed until an [`Upload`] follows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wants_upload: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub digest: Digest,
}

impl Conclusion {
    /// Shown with it wherever its steps are, so that it is not taken to cover them all.
    pub fn merge_remark(&self) -> Option<String> {
        let (unseen, all) = (self.unseen_steps, self.step_count);
        (unseen > 0).then(|| {
            format!("written in another copy of this chain, without {unseen} of its {all} steps")
        })
    }
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArtifactKind {
    #[default]
    Plan,
    Prd,
    Task,
}

/// How a step's tool call ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outcome {
    pub step: Position,
    pub number: StepNumber,
    pub success: bool,
    pub millis: u64,
    /// The tool's own MCP content list.
    #[serde(default, skip_serializing_if = "is_default")]
    pub content: Vec<Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mocked: bool,
}

impl Outcome {
    pub fn text_of(block: &Value) -> Option<&str> {
        block["text"].as_str().or_else(|| block["resource"]["text"].as_str())
    }

    /// The error and the content as text. A block with no text is named by its type.
    pub fn text(&self) -> String {
        let blocks = self.content.iter().map(|block| match Self::text_of(block) {
            Some(text) => text.to_owned(),
            None => format!("[{}]", block["type"].as_str().unwrap_or("content")),
        });
        self.error.iter().cloned().chain(blocks).collect::<Vec<_>>().join("\n")
    }
}

/// A remote copy of a conclusion. The remote id resumes that artifact too.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    pub conclusion: Position,
    pub remote_id: String,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
