//! What the rules answer, before a dialect words it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Chain, Position, Retraction, Step, is_default};
pub use crate::read::Artifact;
use crate::read::Target;
use crate::search::Hit;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Answer {
    Step(StepAnswer),
    Concluded {
        artifact: Artifact,
        notices: Vec<Notice>,
        upload: Option<UploadStatus>,
    },
    Resumed(Resumed),
    Found(Vec<Hit>),
    Retracted(Retraction, Vec<Notice>),
    /// An outcome or an upload is saved.
    Saved,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StepAnswer {
    /// With the step in it.
    pub chain: Chain,
    pub position: Position,
    pub step: Step,
    pub notices: Vec<Notice>,
    /// The step was already there.
    pub is_retry: bool,
    /// The loop brake tells the caller to stop.
    pub is_braked: bool,
    /// How the step's tool call ended, or the one that it analyses. Added by a server that runs tools.
    pub tool_result: Option<Box<ToolResult>>,
}

/// A reply's `toolResult`.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolResult {
    pub success: bool,
    #[serde(rename = "executionTime")]
    pub millis: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub mocked: bool,
    /// The tool's own MCP content list.
    #[serde(skip_serializing_if = "is_default")]
    pub content: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "is_default")]
    pub error: Option<String>,
    /// Present where there was more than one.
    #[serde(skip_serializing_if = "is_default")]
    pub attempts: Option<u32>,
    /// Why the outcome could not be saved.
    #[serde(skip_serializing_if = "is_default")]
    pub not_saved: Option<String>,
}

impl ToolResult {
    /// Without content or error, as an analysis step is given it.
    pub fn summary(success: bool, millis: u64, mocked: bool) -> Self {
        Self { success, millis, mocked, ..Self::default() }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Resumed {
    /// `None` for the project's brief.
    pub target: Option<Target>,
    pub content: String,
    pub next_cursor: Option<u32>,
    /// Whether the caller's next step goes on from here with no `chainId`.
    pub is_adopted: bool,
    /// The id that the artifact was asked for by, where that may be its remote one.
    pub remote_id: Option<String>,
}

/// What became of a conclusion's remote copy. Added by a server that uploads.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum UploadStatus {
    Done { remote_id: String, resume_hint: String },
    LocalOnly { why: String },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    pub kind: NoticeKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    UnknownStep,
    GuessedChain,
    DeadEnd,
    Related,
    Repeat,
    Redacted,
    NotExecuted,
    Withdrawn,
    UnknownFinding,
    Renamed,
    IgnoredFile,
}

impl NoticeKind {
    pub fn says(self, message: impl Into<String>) -> Notice {
        Notice { kind: self, message: message.into() }
    }
}
