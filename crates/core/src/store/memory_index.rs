//! The terms of the memory store's search index.

use std::collections::HashMap;

use super::{IndexedEntry, Matches, Posting, TermHash};
use crate::model::{ChainKey, ProjectId};

#[derive(Default)]
pub struct MemoryIndex {
    projects: HashMap<ProjectId, ProjectTerms>,
}

#[derive(Default)]
struct ProjectTerms {
    documents: Vec<Posting>,
    terms: HashMap<TermHash, Vec<Posting>>,
}

impl MemoryIndex {
    pub fn add(&mut self, project: &ProjectId, entry: &IndexedEntry) {
        let project = self.projects.entry(project.clone()).or_default();
        project.documents.push(entry.posting);
        for &term in &entry.terms {
            project.terms.entry(term).or_default().push(entry.posting);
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

    pub fn look_up(&self, project: Option<&ProjectId>, terms: &[&str], most: usize) -> Matches {
        let mut matches = Matches { documents: 0, postings: vec![Vec::new(); terms.len()] };
        for (_, index) in self.projects.iter().filter(|(id, _)| project.is_none_or(|it| it == *id))
        {
            matches.documents += index.documents.len() as u64;
            for (&term, postings) in terms.iter().zip(&mut matches.postings) {
                let found = index.terms.get(&TermHash::of(term)).into_iter().flatten();
                postings.extend(found.take(most - postings.len()));
            }
        }
        matches
    }
}
