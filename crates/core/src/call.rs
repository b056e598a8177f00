//! Calls as the rules see them: read, checked and masked, with no trace of their dialect.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::model::{
    ArtifactKind, ChainId, Digest, FindingId, FindingKind, Outcome, Phase, StepNumber, ToolCall,
    Upload, is_default,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "nearly every call is the large variant")]
pub enum Call {
    Step(StepCall),
    Conclude(ConcludeCall),
    Resume(ResumeCall),
    Search(SearchCall),
    /// Saves how a step's tool call ended.
    Outcome(ChainId, Outcome),
    /// Saves the id of a conclusion's remote copy.
    Upload(ChainId, Upload),
    Retract(RetractCall),
}

impl Call {
    pub fn writes(&self) -> bool {
        !matches!(self, Self::Resume(_) | Self::Search(_))
    }

    /// The id or name of the chain that a step or conclusion is for, if it gave one.
    pub fn chain(&self) -> Option<&str> {
        match self {
            Self::Step(call) => call.chain.as_deref(),
            Self::Conclude(call) => call.chain.as_deref(),
            _ => None,
        }
    }
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct StepCall {
    #[serde(default, skip_serializing_if = "is_default")]
    pub chain: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
    pub number: Option<StepNumber>,
    /// The number was sent as 0, which counts as none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_numbered_zero: bool,
    pub total: Option<u32>,
    pub is_final: bool,
    pub needs_more: bool,
    pub is_revision: bool,
    pub revises: Option<StepNumber>,
    pub branch: Option<String>,
    /// Present only together with `branch`.
    pub branch_from: Option<StepNumber>,
    pub phase: Option<Phase>,
    pub tool_call: Option<ToolCall>,
    pub next_step: Option<String>,
    /// The labels of its decisions, then of its dead ends.
    pub findings: Vec<(FindingKind, String)>,
    /// The ids of findings, as they were sent.
    pub withdraws: Vec<String>,
    pub files: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub was_redacted: bool,
    /// Set by a server that will run the tool call: how many one chain may make.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tool_call_limit: Option<u32>,
}

impl StepCall {
    /// Equal for a call and its retry, whether or not either names the chain.
    pub fn digest(&self) -> Digest {
        let mut rest =
            Self { chain: None, was_redacted: false, tool_call_limit: None, ..self.clone() };
        Digest::of_call(&std::mem::take(&mut rest.text), &rest)
    }

    /// Whether it revises or names a branch point, and so needs the chain that it points into.
    pub fn points_back(&self) -> bool {
        self.is_revision || self.branch_from.is_some()
    }
}

/// How a step was numbered. Models send 0 both to count from and to mean "no number".
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Numbering {
    #[default]
    Numbered,
    Zero,
    Unnumbered,
}

impl Numbering {
    pub fn of(call: &StepCall) -> Self {
        match call.number {
            _ if call.is_numbered_zero => Self::Zero,
            Some(_) => Self::Numbered,
            None => Self::Unnumbered,
        }
    }
}

/// A tool call as it was sent, secrets and all, for running and never for storing.
#[derive(Clone, PartialEq)]
pub struct ToolRequest {
    pub tool: String,
    pub parameters: Map<String, Value>,
    pub timeout_millis: Option<u32>,
    pub retry_count: u32,
    pub priority: Priority,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Low,
    #[default]
    Normal,
    High,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct ConcludeCall {
    #[serde(default, skip_serializing_if = "is_default")]
    pub chain: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub conclusion: String,
    pub title: Option<String>,
    pub save_as: ArtifactKind,
    #[serde(default, skip_serializing_if = "is_default")]
    pub was_redacted: bool,
    /// Set by a server that will upload the artifact.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wants_upload: bool,
}

impl ConcludeCall {
    /// As [`StepCall::digest`].
    pub fn digest(&self) -> Digest {
        let rest = Self { title: self.title.clone(), save_as: self.save_as, ..Self::default() };
        Digest::of_call(&self.conclusion, &rest)
    }
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct ResumeCall {
    /// An artifact id, a chain id or a chain name. `None` asks for the project's brief.
    pub id: Option<String>,
    pub view: View,
    pub cursor: Option<u32>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum View {
    #[default]
    Full,
    Brief,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SearchCall {
    pub query: String,
    pub limit: usize,
}

/// A person withdraws a finding, or restores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RetractCall {
    pub finding: FindingRef,
    pub reason: Option<String>,
    pub undo: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum FindingRef {
    Id(FindingId),
    /// A chain's name or id, and the number of a step that has just one such finding.
    Step(String, StepNumber),
}
