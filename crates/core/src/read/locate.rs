//! Finds the chain or artifact that an id or a name means.

use uuid::Uuid;

use serde::{Deserialize, Serialize};

use crate::context::Scope;
use crate::model::{
    Body, Chain, ChainId, Conclusion, Entry, Mark, MarkKind, Position, Status, Timestamp,
};
use crate::store::{ChainBy, ChainOrder, ChainQuery, MarkBy, StoreResult, Transaction};
use crate::{Error, Result};

/// Shorter prefixes match by accident.
const SHORTEST_PREFIX: usize = 4;
/// With fewer digits, or without `ch_`, what a write is given may well be a new name.
const DIGITS_TO_WRITE: usize = 6;
const MATCHES: usize = 16;

/// What is being read: a chain as it stands, or as it stood at a conclusion.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Target {
    Chain(Chain),
    Artifact(Artifact),
}

impl Target {
    pub fn chain(&self) -> &Chain {
        match self {
            Self::Chain(chain) | Self::Artifact(Artifact { chain, .. }) => chain,
        }
    }

    pub fn chain_mut(&mut self) -> &mut Chain {
        match self {
            Self::Chain(chain) | Self::Artifact(Artifact { chain, .. }) => chain,
        }
    }

    /// The id that finds this again, whatever becomes of its name.
    pub fn id(&self) -> String {
        match self {
            Self::Chain(chain) => chain.id.to_string(),
            Self::Artifact(artifact) => artifact.conclusion.artifact.to_string(),
        }
    }

    /// The last position that belongs to it.
    pub fn end(&self) -> Position {
        match self {
            Self::Chain(chain) => chain.head.last,
            Self::Artifact(artifact) => artifact.position,
        }
    }

    pub fn title(&self) -> &str {
        match self {
            Self::Chain(chain) => &chain.head.title,
            Self::Artifact(artifact) => &artifact.conclusion.title,
        }
    }

    pub fn step_count(&self) -> u32 {
        match self {
            Self::Chain(chain) => chain.head.steps,
            Self::Artifact(artifact) => artifact.conclusion.step_count,
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Chain(chain) => chain.head.status,
            Self::Artifact(_) => Status::Concluded,
        }
    }

    pub fn updated_at(&self) -> Timestamp {
        match self {
            Self::Chain(chain) => chain.head.updated_at,
            Self::Artifact(artifact) => artifact.at,
        }
    }
}

/// A conclusion, and where it stands.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Artifact {
    pub chain: Chain,
    pub position: Position,
    pub at: Timestamp,
    pub author: String,
    pub conclusion: Conclusion,
}

impl Artifact {
    /// `None` unless the entry is a conclusion.
    pub fn new(chain: Chain, entry: Entry) -> Option<Self> {
        let Entry { position, at, author, body: Body::Conclusion(conclusion) } = entry else {
            return None;
        };
        Some(Self { chain, position, at, author, conclusion })
    }
}

/// The chain that a write is for. `None` means a name that is still free; an unknown value shaped
/// like a chain id is an error.
pub fn find_chain(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    id: &str,
) -> Result<Option<Chain>> {
    let is_prefix = id.strip_prefix(ChainId::PREFIX).is_some_and(|it| it.len() >= DIGITS_TO_WRITE);
    let found = match is_prefix.then(|| find(transaction, scope, id)) {
        None => lookup(transaction, scope, id)?,
        Some(Err(Error::NotFound(_))) => None,
        Some(found) => Some(found?),
    };
    match found {
        Some(Target::Chain(chain) | Target::Artifact(Artifact { chain, .. })) => Ok(Some(chain)),
        None if id.parse::<ChainId>().is_ok() => Err(Error::NotFound(id.to_owned())),
        None => Ok(None),
    }
}

fn lookup(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    id: &str,
) -> StoreResult<Option<Target>> {
    let by = id.parse().map_or(ChainBy::Name(&scope.project.id, id), ChainBy::Id);
    match transaction.chain(by)?.filter(|chain| scope.reaches(chain)) {
        Some(chain) => Ok(Some(Target::Chain(chain))),
        None => Ok(find_artifact(transaction, scope, id)?.map(Target::Artifact)),
    }
}

pub fn find_artifact(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    id: &str,
) -> StoreResult<Option<Artifact>> {
    let own = Uuid::try_parse(id).ok().map(|uuid| (MarkKind::Artifact, uuid.to_string()));
    for (kind, label) in own.into_iter().chain([(MarkKind::Upload, id.to_owned())]) {
        let marks = transaction.marks(kind, MarkBy::LabelPrefix(&label), MATCHES)?;
        for mark in marks.iter().filter(|mark| mark.label == label) {
            if let Some(artifact) = artifact_of(transaction, scope, mark)? {
                return Ok(Some(artifact));
            }
        }
    }
    Ok(None)
}

fn artifact_of(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    mark: &Mark,
) -> StoreResult<Option<Artifact>> {
    let chain = transaction.chain(ChainBy::Key(mark.place.chain))?;
    let Some(chain) = chain.filter(|chain| scope.reaches(chain)) else { return Ok(None) };
    let entry = transaction.entry(chain.place(mark.subject))?;
    Ok(entry.and_then(|entry| Artifact::new(chain, entry)))
}

/// A chain by id or name, or an artifact by its own or its remote id. A whole id may be another
/// project's. A name, or the start of an id, means only this project's.
pub fn find(transaction: &mut dyn Transaction, scope: &Scope, id: &str) -> Result<Target> {
    if let Some(target) = lookup(transaction, scope, id)? {
        return Ok(target);
    }
    let mut found = Vec::new();
    let digits = id.strip_prefix(ChainId::PREFIX).unwrap_or(id);
    let padded = |pad: &str| {
        format!("{}{digits}{}", ChainId::PREFIX, pad.repeat(16usize.saturating_sub(digits.len())))
            .parse()
    };
    if id.len() >= SHORTEST_PREFIX {
        if let (Ok(from), Ok(to)) = (padded("0"), padded("f")) {
            let project = Some(&scope.project.id);
            let query = ChainQuery { project, order: ChainOrder::Id { from, to }, limit: MATCHES };
            found.extend(transaction.chains(&query)?.into_iter().map(Target::Chain));
        }
        for mark in transaction.marks(MarkKind::Artifact, MarkBy::LabelPrefix(id), usize::MAX)? {
            let artifact = artifact_of(transaction, scope, &mark)?;
            let own = artifact.filter(|artifact| artifact.chain.project == scope.project.id);
            found.extend(own.map(Target::Artifact));
        }
    }
    if found.len() > 1 {
        let ids: Vec<_> = found.iter().map(Target::id).collect();
        return Err(Error::Invalid(format!(
            "{id:?} is the start of several ids: {}.",
            ids.join(", ")
        )));
    }
    found.pop().ok_or_else(|| Error::NotFound(id.to_owned()))
}
