//! What core needs of a store: transactions of plain reads and appends, with no chain rules.

mod branches;
mod file_names;
mod findings;
mod index;
mod memory;
mod memory_findings;
mod memory_index;
mod projects;
mod vectors;

use std::ops::RangeInclusive;

pub use branches::{advance_head, find_branch, load_all_branches};
pub use file_names::{FileKey, normalized, path_endings};
pub use findings::{FindingRow, FindingsBy, StatusChange};
pub use index::{
    Budget, IndexedEntry, Matches, Pending, PendingEntry, Posting, SearchIndex, TermHash,
};
pub use memory::MemoryStore;
pub use projects::{Member, MemberBy, ProjectRegistry};
pub use vectors::{Block, Claim, VectorIndex};

use crate::model::{
    ArtifactId, Branch, Chain, ChainId, ChainKey, Entry, Mark, MarkKind, Place, Position, Project,
    ProjectId, StepNumber, Timestamp,
};

pub type StoreResult<T> = Result<T, StoreError>;

/// [`Transaction::entries`] may stop once it has read this many bytes, to keep memory flat.
pub const PAGE_BYTES: usize = 256 << 10;

/// Each message names the store and the cause, and never holds a password.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// Another writer won a race. Nothing was saved, and the transaction may simply be run again.
    #[error("{0}")]
    Conflict(String),
    /// The store that was open no longer exists, so its keys mean nothing. Open it afresh.
    #[error("{0}")]
    Gone(String),
    #[error("{0}")]
    Failed(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// One consistent view, which holds up no writer.
    Read,
    /// A chain that is read by [`Transaction::chain`] stays as read until the transaction ends.
    Write,
}

pub trait Store: Send {
    fn begin(&mut self, access: Access) -> StoreResult<Box<dyn Transaction + '_>>;

    /// Whether the store was opened where nothing can be written, so that [`Access::Write`] fails.
    fn is_read_only(&self) -> bool {
        false
    }

    /// Removes a chain with its entries, marks, terms and vectors, and wipes its text if the store can.
    fn remove_chain(&mut self, chain: ChainKey) -> StoreResult<()>;

    /// Does a little of the wiping that removals left for later, and says whether more can be done
    /// now. Waits for no reader.
    fn continue_wipe(&mut self) -> StoreResult<bool> {
        Ok(false)
    }

    /// Wipes any text that removals left, waiting a little for readers, or says what remains.
    fn finish_wipe(&mut self) -> StoreResult<()> {
        Ok(())
    }
}

/// Dropping a transaction undoes it.
pub trait Transaction {
    fn index(&mut self) -> &mut dyn SearchIndex;

    fn vectors(&mut self) -> &mut dyn VectorIndex;

    fn registry(&mut self) -> &mut dyn ProjectRegistry;

    fn chain(&mut self, by: ChainBy<'_>) -> StoreResult<Option<Chain>>;

    /// Names the chains that several calls are about to write, so that a store with row locks can
    /// take them together. It may then give up a later lock early, with a conflict.
    fn reserve(&mut self, _chains: &[ChainBy<'_>]) -> StoreResult<()> {
        Ok(())
    }

    /// A chain that will not be written, so that a store with row locks need not take one.
    fn peek(&mut self, chain: ChainKey) -> StoreResult<Option<Chain>> {
        self.chain(ChainBy::Key(chain))
    }

    fn chains(&mut self, query: &ChainQuery<'_>) -> StoreResult<Vec<Chain>>;

    /// Every project that has a chain, by id.
    fn projects(&mut self) -> StoreResult<Vec<Project>>;

    /// The entries in a range, in order. May stop early past [`PAGE_BYTES`], after at least one.
    fn entries(
        &mut self,
        chain: ChainKey,
        range: RangeInclusive<Position>,
    ) -> StoreResult<Vec<Entry>>;

    /// The entries at these places, in any order, without those that do not exist.
    fn entries_at(&mut self, places: &[Place]) -> StoreResult<Vec<(Place, Entry)>> {
        let mut found = Vec::with_capacity(places.len());
        for &place in places {
            found.extend(self.entry(place)?.map(|entry| (place, entry)));
        }
        Ok(found)
    }

    fn entry(&mut self, place: Place) -> StoreResult<Option<Entry>> {
        Ok(self.entries(place.chain, place.position..=place.position)?.pop())
    }

    /// Where the steps with a number stand, latest first.
    fn numbered(
        &mut self,
        chain: ChainKey,
        number: StepNumber,
        limit: usize,
    ) -> StoreResult<Vec<Position>>;

    fn marks(&mut self, kind: MarkKind, by: MarkBy<'_>, limit: usize) -> StoreResult<Vec<Mark>>;

    fn findings(&mut self, by: FindingsBy<'_>, limit: usize) -> StoreResult<Vec<FindingRow>>;

    /// The saved branch with an id, or else all of the chain's, in any order.
    fn older_branches(&mut self, chain: ChainKey, id: Option<&str>) -> StoreResult<Vec<Branch>>;

    /// Replaces any with its id. An append to the chain follows.
    fn save_older_branch(&mut self, chain: ChainKey, branch: &Branch) -> StoreResult<()>;

    /// Makes an empty chain. The caller has checked that its id and name are free.
    fn create_chain(&mut self, new: &NewChain<'_>) -> StoreResult<Chain>;

    fn rename_chain(&mut self, chain: ChainKey, name: Option<&str>) -> StoreResult<()>;

    /// Saves entries, and `chain.head`, which already includes them. With each entry go its
    /// [`Mark::of`], its [`FindingRow::of`], its [`FileKey::of`] and its [`StatusChange::of`].
    fn append(&mut self, chain: &Chain, entries: &[Entry]) -> StoreResult<()>;

    /// An append makes a chain the most recent of its project. This ranks it at an earlier time.
    fn backdate(&mut self, chain: ChainKey, recency: Timestamp) -> StoreResult<()>;

    /// Returns once the changes are synced to disk.
    fn commit(self: Box<Self>) -> StoreResult<()>;
}

#[derive(Debug, Clone, Copy)]
pub enum ChainBy<'a> {
    Key(ChainKey),
    Id(ChainId),
    Name(&'a ProjectId, &'a str),
}

#[derive(Debug, Clone, Copy)]
pub struct ChainQuery<'a> {
    /// `None` for every project.
    pub project: Option<&'a ProjectId>,
    pub order: ChainOrder,
    pub limit: usize,
}

#[derive(Debug, Clone, Copy)]
pub enum ChainOrder {
    /// By [`Chain::recency`] and then key, latest first, strictly below a cursor.
    Recent { before: Option<(Timestamp, ChainKey)> },
    /// By key, which is the order of creation, strictly above a cursor.
    Created { after: Option<ChainKey> },
    /// By id, within a range that includes its ends.
    Id { from: ChainId, to: ChainId },
}

#[derive(Debug, Clone)]
pub enum MarkBy<'a> {
    /// One chain's marks about a range of its entries, by subject and then position, latest first.
    Subject(ChainKey, RangeInclusive<Position>),
    /// One project's marks, by time and then place, latest first, strictly below a cursor. Not for
    /// [`MarkKind::Outcome`].
    Project { project: &'a ProjectId, before: Option<(Timestamp, Place)> },
    /// Artifact or upload marks of every project whose label starts with this, by label.
    LabelPrefix(&'a str),
}

#[derive(Debug, Clone, Copy)]
pub struct NewChain<'a> {
    pub id: ChainId,
    pub project: &'a Project,
    pub name: Option<&'a str>,
    pub continues: Option<ArtifactId>,
}

impl NewChain<'_> {
    pub fn with_key(&self, key: ChainKey) -> Chain {
        Chain {
            key,
            id: self.id,
            project: self.project.id.clone(),
            name: self.name.map(str::to_owned),
            continues: self.continues,
            recency: Timestamp::default(),
            head: Default::default(),
        }
    }
}
