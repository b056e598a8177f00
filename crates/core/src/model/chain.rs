//! A chain and its head: all that a call needs to know without reading the chain's entries.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    ArtifactId, Body, ChainId, ChainKey, Digest, Entry, Phase, Place, Position, ProjectId, Step,
    Timestamp,
};
use crate::limits::DEFAULT_TITLE_CHARS;
use crate::text;

const TITLE_CHARS: usize = 80;
const MAX_CONVERSATIONS: usize = 16;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    pub key: ChainKey,
    pub id: ChainId,
    pub project: ProjectId,
    /// Unique in the project.
    pub name: Option<String>,
    /// The artifact that this chain builds on.
    pub continues: Option<ArtifactId>,
    /// Where the store ranked it among the latest when it was read. It is about the time of the last
    /// entry, but follows the order of writing whatever a writer's clock says.
    pub recency: Timestamp,
    pub head: Head,
}

impl Chain {
    /// What replies call the chain: its name where it has one, else its id.
    pub fn handle(&self) -> String {
        self.name.clone().unwrap_or_else(|| self.id.to_string())
    }

    /// The name, if a brief has room for it. One that was cut short would resume nothing.
    pub fn short_name(&self) -> Option<&str> {
        self.name.as_deref().filter(|name| name.len() <= 60)
    }

    pub fn place(&self, position: Position) -> Place {
        Place { chain: self.key, position }
    }
}

/// A pure fold over the chain's entries; see [`Head::apply`].
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// The latest conclusion's title, else the first step's most specific clause.
    pub title: String,
    pub status: Status,
    /// The position of the last entry; 0 in an empty chain.
    pub last: Position,
    pub steps: u32,
    pub conclusions: u32,
    /// Tool calls that seqthink set out to run.
    pub tool_calls: u32,
    pub highest_number: u32,
    pub total: u32,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// The main line, which also holds the conclusions.
    pub main: Option<Span>,
    /// In order of first use.
    pub branches: Vec<Branch>,
    /// How many more the store keeps apart; see [`crate::store::find_branch`].
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub older_branches: u32,
    /// In order of first entry.
    pub authors: Vec<AuthorTip>,
    /// The latest conversations to join it, by which a restarted server knows their chains again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conversations: Vec<Digest>,
    pub last_phase: Phase,
    /// The latest tool call, for as long as only analysis has followed it.
    pub last_tool: Option<ToolSummary>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Open,
    /// The last step said that no other follows.
    Finished,
    /// No step has followed the last conclusion.
    Concluded,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Open => "open",
            Self::Finished => "finished",
            Self::Concluded => "concluded",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    pub id: String,
    /// The step that it forks from, if that step exists.
    pub from: Option<Position>,
    pub span: Span,
}

/// A line's first and last entry, so that any part of the graph can be drawn from the head alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span(pub Position, pub Position);

/// An author's last step or conclusion in a chain.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AuthorTip {
    pub author: String,
    pub position: Position,
    pub digest: Digest,
    pub branch: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ToolSummary {
    pub step: Position,
    /// False until an outcome says otherwise.
    pub success: bool,
    pub millis: u64,
    pub mocked: bool,
}

impl Head {
    pub fn branch(&self, id: &str) -> Option<&Branch> {
        self.branches.iter().find(|branch| branch.id == id)
    }

    pub fn tip(&self, author: &str) -> Option<&AuthorTip> {
        self.authors.iter().find(|tip| tip.author == author)
    }

    pub fn apply(&mut self, entry: &Entry) {
        if self.last == Position::default() {
            self.created_at = entry.at;
        }
        self.last = entry.position;
        self.updated_at = entry.at;
        match &entry.body {
            Body::Step(step) => {
                self.apply_step(entry.position, step);
                self.move_tip(entry, &step.digest, step.branch.as_ref());
            }
            Body::Conclusion(conclusion) => {
                self.status = Status::Concluded;
                self.conclusions += 1;
                self.extend_main(entry.position);
                // A conclusion that was sent with no title has its own opening, cut anywhere.
                let is_opening = conclusion.text.trim_start().starts_with(&conclusion.title);
                self.title =
                    if is_opening && conclusion.title.chars().count() == DEFAULT_TITLE_CHARS {
                        text::title(&conclusion.text)
                    } else {
                        text::line(&conclusion.title, TITLE_CHARS)
                    };
                self.move_tip(entry, &conclusion.digest, None);
            }
            Body::Outcome(outcome) => {
                if let Some(tool) = self.last_tool.as_mut().filter(|it| it.step == outcome.step) {
                    (tool.success, tool.millis) = (outcome.success, outcome.millis);
                    tool.mocked = outcome.mocked;
                }
            }
            Body::Upload(_) | Body::Retraction(_) => {}
        }
    }

    fn apply_step(&mut self, position: Position, step: &Step) {
        let revises_first = step.revises.is_some_and(|it| it.position == Some(Position::FIRST));
        if self.title.is_empty() || revises_first && self.conclusions == 0 {
            self.title = text::title(&step.text);
        }
        self.status = if step.next_needed { Status::Open } else { Status::Finished };
        self.steps += 1;
        if let Some(new) = step.conversation.as_ref().filter(|it| !self.conversations.contains(it))
        {
            self.conversations.insert(0, new.clone());
            self.conversations.truncate(MAX_CONVERSATIONS);
        }
        self.highest_number = self.highest_number.max(step.number.0);
        self.total = step.total;
        match &step.branch {
            Some(id) => self.extend_branch(id, position, step),
            None => self.extend_main(position),
        }
        self.tool_calls += u32::from(step.tool_call.as_ref().is_some_and(|call| call.dispatched));
        let unanswered = ToolSummary { step: position, success: false, millis: 0, mocked: false };
        self.last_phase = step.phase;
        self.last_tool = match step.phase {
            Phase::Thinking => None,
            Phase::ToolCall => Some(unanswered),
            Phase::Analysis => self.last_tool,
        };
    }

    fn extend_main(&mut self, position: Position) {
        self.main.get_or_insert(Span(position, position)).1 = position;
    }

    fn extend_branch(&mut self, id: &str, position: Position, step: &Step) {
        match self.branches.iter_mut().rfind(|branch| branch.id == id) {
            Some(known) => known.span.1 = position,
            None => self.branches.push(Branch {
                id: id.to_owned(),
                from: step.branch_from.and_then(|pointer| pointer.position),
                span: Span(position, position),
            }),
        }
    }

    fn move_tip(&mut self, entry: &Entry, digest: &Digest, branch: Option<&String>) {
        let tip = AuthorTip {
            author: entry.author.clone(),
            position: entry.position,
            digest: digest.clone(),
            branch: branch.cloned(),
        };
        match self.authors.iter_mut().find(|known| known.author == tip.author) {
            Some(known) => *known = tip,
            None => self.authors.push(tip),
        }
    }
}
