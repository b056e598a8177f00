//! What a store's search index holds and answers. It knows nothing of words or ranking.

use twox_hash::XxHash3_64;

use super::StoreResult;
use crate::model::{ChainKey, Entry, Place, Position, ProjectId};

/// Maps each term to the entries that have it. Derived from entries, so it can be rebuilt.
///
/// An appended entry is pending until its terms are saved. Changes need a write transaction.
pub trait SearchIndex {
    /// Up to `most` postings of each term, in one project or in all. Terms are matched exactly.
    fn look_up_at_most(
        &mut self,
        project: Option<&ProjectId>,
        terms: &[&str],
        most: usize,
    ) -> StoreResult<Matches>;

    /// Every posting of each term. A read-only store includes its pending entries, since nothing
    /// can index them first.
    fn look_up(&mut self, project: Option<&ProjectId>, terms: &[&str]) -> StoreResult<Matches> {
        self.look_up_at_most(project, terms, usize::MAX)
    }

    /// Entries that the index lacks, in one project or in all: the newest chain first, and each
    /// chain's entries in order.
    fn pending(&mut self, project: Option<&ProjectId>, budget: Budget) -> StoreResult<Pending>;

    /// Takes what [`Self::pending`] gave, sorted by posting. Skips the entries that another process
    /// has indexed or removed since.
    fn save(&mut self, entries: &[IndexedEntry]) -> StoreResult<()>;

    /// Makes a chain's entries pending again. Must come before the chain moves to another project.
    fn requeue(&mut self, chain: ChainKey) -> StoreResult<()>;

    /// Empties the index, and makes every entry pending again.
    fn requeue_all(&mut self) -> StoreResult<()>;
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Matches {
    /// How many documents the project has, or the store.
    pub documents: u64,
    /// One list for each term asked, in any order within the list.
    pub postings: Vec<Vec<Posting>>,
}

/// A batch of pending entries ends once it has reached either number.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub entries: usize,
    pub bytes: usize,
}

#[derive(Debug, Default)]
pub struct Pending {
    pub entries: Vec<PendingEntry>,
    /// Whether the budget left some out.
    pub has_more: bool,
}

#[derive(Debug)]
pub struct PendingEntry {
    pub place: Place,
    /// The name of the entry's chain.
    pub name: Option<String>,
    pub entry: Entry,
}

#[derive(Debug)]
pub struct IndexedEntry {
    pub posting: Posting,
    pub terms: Vec<TermHash>,
}

/// What an index keeps in place of a term. Indexes drop deleted terms late or never, and must not
/// keep the words of a removed chain readable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TermHash(pub u64);

impl TermHash {
    /// Among a million terms of one project, a query's term meets a false match once in 280 million.
    const BITS: u32 = 48;

    pub fn of(term: &str) -> Self {
        Self(XxHash3_64::oneshot(term.as_bytes()) >> (u64::BITS - Self::BITS))
    }
}

/// An entry's place and its rough length, as one positive integer that sorts by place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Posting(pub i64);

impl Posting {
    const SIZE_BITS: u32 = 4;
    pub const SIZES: usize = 1 << Self::SIZE_BITS;

    /// The size class doubles with each step, from four terms.
    pub fn new(place: Place, terms: usize) -> Self {
        let size = (terms / 4 + 1).ilog2().min(Self::SIZES as u32 - 1);
        Self(place.packed() << Self::SIZE_BITS | i64::from(size))
    }

    /// The first and last posting that a chain can have.
    pub fn bounds(chain: ChainKey) -> (Self, Self) {
        let at = |position| Place { chain, position: Position(position) };
        (Self::new(at(0), 0), Self::new(at(u32::MAX), usize::MAX))
    }

    pub fn place(self) -> Place {
        Place::unpack(self.0 >> Self::SIZE_BITS)
    }

    pub fn size(self) -> usize {
        self.0 as usize % Self::SIZES
    }
}
