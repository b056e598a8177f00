//! What a store's search index holds and answers. It knows nothing of words or ranking.

use std::collections::HashMap;

use super::Document;
use crate::model::{ChainKey, Place, Position, ProjectId};
use crate::store::StoreResult;

/// Maps each term of a [`Document`] to its [`Posting`]. Derived from entries, so it can be rebuilt.
pub trait SearchIndex {
    /// Every posting of each term, in one project or in all. Terms are matched exactly.
    fn look_up(&mut self, project: Option<&ProjectId>, terms: &[&str]) -> StoreResult<Matches>;
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Matches {
    /// How many documents the project has, or the store.
    pub documents: u64,
    /// One list for each term asked, in any order within the list.
    pub postings: Vec<Vec<Posting>>,
}

/// An entry's place and its rough length, as one positive integer that sorts by place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Posting(pub i64);

impl Posting {
    const SIZE_BITS: u32 = 4;
    pub(super) const SIZES: usize = 1 << Self::SIZE_BITS;

    /// The size class doubles with each step, from four terms.
    pub(super) fn new(place: Place, terms: usize) -> Self {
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

    pub(super) fn size(self) -> usize {
        self.0 as usize % Self::SIZES
    }
}

#[derive(Default)]
pub struct MemoryIndex {
    projects: HashMap<ProjectId, ProjectTerms>,
}

#[derive(Default)]
struct ProjectTerms {
    documents: Vec<Posting>,
    terms: HashMap<String, Vec<Posting>>,
}

impl MemoryIndex {
    pub fn add(&mut self, project: &ProjectId, document: Document) {
        let project = self.projects.entry(project.clone()).or_default();
        project.documents.push(document.posting);
        for term in document.terms {
            project.terms.entry(term).or_default().push(document.posting);
        }
    }

    pub fn remove_chain(&mut self, chain: ChainKey) {
        let is_kept = |posting: &Posting| posting.place().chain != chain;
        for project in self.projects.values_mut().filter(|it| !it.documents.iter().all(is_kept)) {
            project.documents.retain(is_kept);
            project.terms.retain(|_, postings| {
                postings.retain(is_kept);
                !postings.is_empty()
            });
        }
    }
}

impl SearchIndex for MemoryIndex {
    fn look_up(&mut self, project: Option<&ProjectId>, terms: &[&str]) -> StoreResult<Matches> {
        let mut matches = Matches { documents: 0, postings: vec![Vec::new(); terms.len()] };
        for (_, index) in self.projects.iter().filter(|(id, _)| project.is_none_or(|it| it == *id))
        {
            matches.documents += index.documents.len() as u64;
            for (&term, postings) in terms.iter().zip(&mut matches.postings) {
                postings.extend(index.terms.get(term).into_iter().flatten());
            }
        }
        Ok(matches)
    }
}
