//! Findings: the decisions and dead ends that steps record, and the entries that withdraw them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::{ChainId, Position, StepNumber};

/// A finding's public id, the same in every store: `f_` and 10 hex digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct FindingId(i64);

impl FindingId {
    const DIGITS: usize = 10;

    /// Keeps as many of the low bits as an id has.
    pub fn from_bits(bits: i64) -> Self {
        Self(bits & ((1 << (4 * Self::DIGITS)) - 1))
    }

    pub fn bits(self) -> i64 {
        self.0
    }
}

impl fmt::Display for FindingId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "f_{:0width$x}", self.0, width = Self::DIGITS)
    }
}

impl FromStr for FindingId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut bytes = [0; 8];
        text.strip_prefix("f_")
            .and_then(|it| hex::decode_to_slice(it, &mut bytes[8 - Self::DIGITS / 2..]).ok())
            .map(|()| Self(i64::from_be_bytes(bytes)))
            .ok_or("a finding's id is f_ and 10 hex digits")
    }
}

impl From<FindingId> for String {
    fn from(id: FindingId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for FindingId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Decision,
    DeadEnd,
}

impl FindingKind {
    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::Decision => Self::DeadEnd,
            Self::DeadEnd => Self::Decision,
        }
    }

    /// What goes before a finding's label wherever its step is shown.
    pub fn heading(self, is_withdrawn: bool) -> &'static str {
        match (self, is_withdrawn) {
            (Self::Decision, false) => "Decided",
            (Self::DeadEnd, false) => "Ruled out",
            (Self::Decision, true) => "Withdrawn decision",
            (Self::DeadEnd, true) => "Withdrawn dead end",
        }
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Decision => "decision",
            Self::DeadEnd => "dead end",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Finding {
    pub id: FindingId,
    pub kind: FindingKind,
    pub label: String,
}

impl Finding {
    /// Equal for labels that differ only in case, spacing or a final full stop. Stores index it, so
    /// a change here needs a migration.
    pub fn label_key(&self) -> i64 {
        let words: Vec<_> = self.label.split_whitespace().collect();
        let label = words.join(" ").to_lowercase();
        XxHash3_64::oneshot(label.trim_end_matches(['.', '。']).as_bytes()).cast_signed()
    }

    /// `Decided: keep jobs in SQLite (f_0123456789)`.
    pub fn describe(&self, is_withdrawn: bool) -> String {
        format!("{}: {} ({})", self.kind.heading(is_withdrawn), self.label, self.id)
    }
}

/// Withdraws a finding, or restores it. It is kept in the finding's own chain, so that an export
/// of that chain has it, and removing another chain does not undo it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Retraction {
    /// The step that recorded the finding.
    pub step: Position,
    pub finding: Finding,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undo: bool,
    /// A person's reason, in their own words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The step that withdrew it, which may be in any chain of the project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<StepRef>,
    /// Withdrawals that an undo's author had not seen, because an import merged it in after them.
    /// They hold, so that all copies agree whichever came first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unseen_withdrawals: Vec<Position>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StepRef {
    pub chain: ChainId,
    pub number: StepNumber,
}

impl Retraction {
    pub fn is_overruled(&self) -> bool {
        !self.unseen_withdrawals.is_empty()
    }

    /// `Withdrew the decision f_0123456789`.
    pub fn heading(&self) -> String {
        let verb = match self.undo {
            true if self.is_overruled() => "Tried to restore",
            true => "Restored",
            false => "Withdrew",
        };
        format!("{verb} the {} {}", self.finding.kind, self.finding.id)
    }

    /// The label, then why, a line each.
    pub fn text(&self) -> String {
        let by = self.by.map(|by| format!("\nBy step {} of chain {}.", by.number, by.chain));
        let reason = self.reason.as_ref().map(|reason| format!("\nReason: {reason}"));
        let overruled = self
            .is_overruled()
            .then(|| "\nAnother copy of this chain had withdrawn it as well.".into());
        [self.finding.label.clone()].into_iter().chain(by).chain(reason).chain(overruled).collect()
    }
}
