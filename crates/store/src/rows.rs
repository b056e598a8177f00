//! The column values that every SQL store shares, and how they become core's types.

use std::fmt::Write;
use std::ops::RangeInclusive;

use seqthink_core::model::{
    ArtifactId, Branch, Chain, ChainId, ChainKey, Entry, Head, Mark, MarkKind, Place, Position,
    ProjectId, StepNumber, Timestamp,
};
use seqthink_core::store::TermHash;

/// A stored value that no release wrote.
#[derive(Debug, thiserror::Error)]
#[error("it is damaged: a stored {what} cannot be read ({cause})")]
pub struct Damaged {
    what: &'static str,
    cause: String,
}

fn damaged<E: ToString>(what: &'static str) -> impl Fn(E) -> Damaged {
    move |cause| Damaged { what, cause: cause.to_string() }
}

pub fn entry(json: &str) -> Result<Entry, Damaged> {
    Entry::from_json(json).map_err(damaged("entry"))
}

pub fn chain_id(text: &str) -> Result<ChainId, Damaged> {
    text.parse().map_err(damaged("chain id"))
}

pub fn branch(json: &str) -> Result<Branch, Damaged> {
    serde_json::from_str(json).map_err(damaged("branch"))
}

pub fn head(json: &str) -> Result<Head, Damaged> {
    serde_json::from_str(json).map_err(damaged("chain"))
}

/// Terms as an index holds them: each in hexadecimal, and followed by `ending`.
pub fn terms(terms: &[TermHash], ending: &str) -> String {
    let mut text = String::with_capacity(terms.len() * (12 + ending.len()));
    for term in terms {
        let _ = write!(text, "{:x}{ending}", term.0);
    }
    text
}

pub struct ChainRow {
    pub key: i64,
    pub id: String,
    pub project: String,
    pub name: Option<String>,
    pub continues: Option<String>,
    pub head: String,
    pub recency: i64,
}

impl ChainRow {
    pub fn parse(self) -> Result<Chain, Damaged> {
        let continues = self.continues.map(|id| id.parse().map(ArtifactId)).transpose();
        Ok(Chain {
            key: ChainKey(self.key),
            id: chain_id(&self.id)?,
            project: ProjectId(self.project),
            name: self.name,
            continues: continues.map_err(damaged("artifact id"))?,
            recency: Timestamp(self.recency),
            head: head(&self.head)?,
        })
    }
}

/// `subject` and `place` are packed places.
pub struct MarkRow {
    pub subject: i64,
    pub place: i64,
    pub at: i64,
    pub number: Option<i64>,
    pub label: String,
}

impl MarkRow {
    pub fn parse(self, kind: MarkKind) -> Mark {
        Mark {
            kind,
            place: Place::unpack(self.place),
            subject: Place::unpack(self.subject).position,
            number: self.number.and_then(|number| number.try_into().ok()).map(StepNumber),
            at: Timestamp(self.at),
            label: self.label,
        }
    }
}

/// The condition of the partial index on labels, which a statement must spell out to use it.
pub fn is_labelled_with_id() -> String {
    format!("kind IN ({}, {})", MarkKind::Artifact as i64, MarkKind::Upload as i64)
}

/// The first and last packed place that a chain can have.
pub fn places_of(chain: ChainKey) -> (i64, i64) {
    packed_range(chain, &(Position(0)..=Position(u32::MAX)))
}

pub fn packed_range(chain: ChainKey, range: &RangeInclusive<Position>) -> (i64, i64) {
    let at = |&position| Place { chain, position }.packed();
    (at(range.start()), at(range.end()))
}

/// A packed place divided by this is its chain's key.
pub fn places_per_chain() -> i64 {
    places_of(ChainKey(1)).0
}
