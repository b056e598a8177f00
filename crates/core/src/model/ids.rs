//! Identifiers, each its own type so that none can stand in for another.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use twox_hash::XxHash3_64;
use uuid::Uuid;

/// A chain's public id, the same in every store: `ch_` and 16 hex digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ChainId(pub u64);

impl ChainId {
    pub const PREFIX: &str = "ch_";
}

impl fmt::Display for ChainId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:016x}", Self::PREFIX, self.0)
    }
}

impl FromStr for ChainId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut bytes = [0; 8];
        text.strip_prefix(Self::PREFIX)
            .and_then(|digits| hex::decode_to_slice(digits, &mut bytes).ok())
            .map(|()| Self(u64::from_be_bytes(bytes)))
            .ok_or("a chain id is ch_ and 16 hex digits")
    }
}

impl From<ChainId> for String {
    fn from(id: ChainId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for ChainId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// A store's own handle for a chain. Unlike a [`ChainId`] it means nothing in another store.
/// Keys grow with each new chain and are never used twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ChainKey(pub i64);

/// The id of one conclusion, and so of its chain up to there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ArtifactId(pub Uuid);

impl ArtifactId {
    pub fn from_random(bits: u128) -> Self {
        Self(uuid::Builder::from_random_bytes(bits.to_be_bytes()).into_uuid())
    }
}

impl fmt::Display for ArtifactId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The number that the caller gave a step. Numbers may repeat within a chain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StepNumber(pub u32);

impl fmt::Display for StepNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Where an entry stands in its chain, from 1, with no gaps. Unlike a [`StepNumber`] it is unique.
#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Position(pub u32);

impl Position {
    pub const FIRST: Self = Self(1);

    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

/// One entry of one chain in one store.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub chain: ChainKey,
    pub position: Position,
}

impl Place {
    const POSITION_BITS: u32 = 20;

    /// One integer that sorts by chain, then position: a key for tables and search indexes.
    pub fn packed(self) -> i64 {
        let last = (1 << Self::POSITION_BITS) - 1;
        self.chain.0 << Self::POSITION_BITS | i64::from(self.position.0.min(last))
    }

    pub fn unpack(packed: i64) -> Self {
        let position = (packed & ((1 << Self::POSITION_BITS) - 1)) as u32;
        Self { chain: ChainKey(packed >> Self::POSITION_BITS), position: Position(position) }
    }
}

/// What a project is stored under: a name that the user chose, a repository or a folder.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProjectId(pub String);

impl fmt::Display for ProjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    pub id: ProjectId,
    /// What people call it, such as the folder's name. Labels may repeat.
    pub label: String,
}

impl Project {
    pub fn named(name: &str) -> Self {
        Self { id: ProjectId(name.to_owned()), label: name.to_owned() }
    }
}

/// A short hash, by which a text or a call is known again.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest(String);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(hex::encode(&Sha256::digest(bytes)[..8]))
    }

    /// Only ever compared with the same author's next call, so it need not withstand forgery.
    pub fn of_call(text: &str, other_fields: &impl Serialize) -> Self {
        let [text, others] = [text, &crate::text::json(other_fields)]
            .map(|part| XxHash3_64::oneshot(part.as_bytes()));
        Self(hex::encode((text ^ others.rotate_left(1)).to_be_bytes()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
