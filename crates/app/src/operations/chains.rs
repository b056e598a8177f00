//! Operations on whole chains.

use seqthink_core::answer::Artifact;
use seqthink_core::context::Context;
use seqthink_core::model::{Chain, ChainId, ChainKey, MarkKind, Position, Timestamp};
use seqthink_core::read::{self, Target};
use seqthink_core::store::{Access, ChainOrder, ChainQuery, MarkBy, Store, load_all_branches};
use seqthink_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::operation::{Operation, Permission, Projects, chain_in};

const CHAINS_PER_PAGE: usize = 100;

/// The chain or artifact that a person means by a name, an id or the start of one.
#[derive(Serialize, Deserialize)]
pub struct Find(pub String);

#[derive(Serialize, Deserialize)]
pub struct Found {
    pub target: Target,
    /// The artifacts that it builds on, nearest first.
    pub ancestors: Vec<Artifact>,
}

impl Operation for Find {
    type Reply = Found;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Found> {
        let transaction = &mut *store.begin(Access::Read)?;
        let mut target = read::find(transaction, scope, &self.0)?;
        load_all_branches(transaction, target.chain_mut())?;
        Ok(Found { ancestors: read::ancestors(transaction, scope, target.chain())?, target })
    }
}

/// One page of chains.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct ListChains {
    pub projects: Projects,
    pub order: Order,
    pub cursor: Option<Cursor>,
}

#[derive(Default, Clone, Copy, Serialize, Deserialize)]
pub enum Order {
    /// By last entry. A chain that is written to during a listing moves to the front.
    #[default]
    LatestFirst,
    /// By creation, which never changes.
    OldestFirst,
}

#[derive(Serialize, Deserialize)]
pub struct ChainPage {
    pub chains: Vec<Chain>,
    pub next: Option<Cursor>,
}

impl Operation for ListChains {
    type Reply = ChainPage;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<ChainPage> {
        let last = self.cursor.map(|Cursor(at, key)| (at, ChainKey(key)));
        let order = match self.order {
            Order::LatestFirst => ChainOrder::Recent { before: last },
            Order::OldestFirst => ChainOrder::Created { after: last.map(|(_, key)| key) },
        };
        let query =
            ChainQuery { project: self.projects.within(scope), order, limit: CHAINS_PER_PAGE };
        let transaction = &mut *store.begin(Access::Read)?;
        let mut chains = transaction.chains(&query)?;
        chains.iter_mut().try_for_each(|chain| load_all_branches(transaction, chain))?;
        Ok(ChainPage { next: chains.get(CHAINS_PER_PAGE - 1).map(Cursor::after), chains })
    }
}

/// Where a list goes on: a time, and the store's order among equal times. It grants nothing.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Cursor(pub(super) Timestamp, pub(super) i64);

impl Cursor {
    pub fn after(chain: &Chain) -> Self {
        Self(chain.recency, chain.key.0)
    }
}

impl std::fmt::Display for Cursor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.0.0, self.1)
    }
}

impl From<Cursor> for String {
    fn from(cursor: Cursor) -> Self {
        cursor.to_string()
    }
}

impl TryFrom<String> for Cursor {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (at, key) = text.split_once('.').unwrap_or_default();
        Ok(Self(Timestamp(at.parse()?), key.parse()?))
    }
}

/// How far each chain has got, latest first, in one consistent view.
#[derive(Clone, Serialize, Deserialize)]
pub struct Changes {
    pub projects: Projects,
    /// Only this chain, in whichever project.
    pub chain: Option<ChainId>,
    /// Only chains whose last entry is no older than this.
    pub since: Option<Timestamp>,
}

impl Operation for Changes {
    /// Each chain with the position and the time of its last entry.
    type Reply = Vec<(ChainId, Position, Timestamp)>;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Self::Reply> {
        let (projects, order) = match self.chain {
            Some(id) => (&Projects::All, ChainOrder::Id { from: id, to: id }),
            None => (&self.projects, ChainOrder::Recent { before: None }),
        };
        let (transaction, mut ends) = (&mut *store.begin(Access::Read)?, Vec::new());
        read::each_chain(
            transaction,
            projects.within(scope),
            order,
            |_, Chain { id, recency, head, .. }| {
                let is_wanted = Some(recency) >= self.since;
                ends.extend(is_wanted.then_some((id, head.last, head.updated_at)));
                Ok::<_, Error>(is_wanted)
            },
        )?;
        Ok(ends)
    }
}

/// Removes a chain for good.
#[derive(Serialize, Deserialize)]
pub struct Remove(pub ChainId);

impl Operation for Remove {
    /// The ids of its uploaded copies, which remain.
    type Reply = Vec<String>;

    fn permission(&self) -> Permission {
        Permission::Remove
    }

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Vec<String>> {
        let mut transaction = store.begin(Access::Read)?;
        let chain = chain_in(&mut *transaction, scope, self.0)?;
        let everything = MarkBy::Subject(chain.key, Position::FIRST..=chain.head.last);
        let uploads = transaction.marks(MarkKind::Upload, everything, usize::MAX)?;
        drop(transaction);
        store.remove_chain(chain.key)?;
        Ok(uploads.into_iter().map(|mark| mark.label).collect())
    }
}
