//! Fits a file's copy of a chain onto the store's.
//!
//! What the store lacks goes at the end, in the file's order, so an entry always follows all that
//! its author had seen.

use std::collections::HashSet;

use super::history::{History, pointers};
use super::reader::Incoming;
use super::{Header, check};
use crate::context::Scope;
use crate::model::{Body, Chain, Entry};
use crate::store::{ChainBy, StoreError, StoreResult, Transaction};

pub struct Merge {
    pub header: Header,
    /// As it was when last looked up.
    pub chain: Option<Chain>,
    /// The store's copy.
    pub history: History,
    /// The chain is in a project that the caller cannot write to.
    pub is_out_of_reach: bool,
}

impl Merge {
    pub fn new(header: Header) -> Self {
        Self { header, chain: None, history: History::default(), is_out_of_reach: false }
    }

    /// Looks the chain up, and reads what has been added to it since the last time.
    pub fn catch_up(
        &mut self,
        transaction: &mut dyn Transaction,
        scope: &Scope,
    ) -> StoreResult<()> {
        let id = self.header.chain;
        let removed = || StoreError::Failed(format!("Chain {id} was removed meanwhile."));
        let found = transaction.chain(ChainBy::Id(id))?;
        if self.chain.as_ref().is_some_and(|it| Some(it.key) != found.as_ref().map(|it| it.key)) {
            return Err(removed());
        }
        self.is_out_of_reach = found.as_ref().is_some_and(|chain| !scope.reaches(chain));
        self.chain = found;
        let Some(chain) = self.chain.as_ref().filter(|_| !self.is_out_of_reach) else {
            return Ok(());
        };
        while self.history.last() < chain.head.last {
            let page =
                transaction.entries(chain.key, self.history.last().next()..=chain.head.last)?;
            if page.is_empty() {
                return Err(removed());
            }
            for mut entry in page {
                check::mask(&mut entry);
                self.history.push(&entry, self.history.hash(&entry));
            }
        }
        Ok(())
    }

    pub fn lacks(&self, incoming: &Incoming) -> bool {
        !self.is_out_of_reach && self.history.position(incoming.id).is_none()
    }

    /// The name that the file has and the store does not.
    pub fn new_name(&self) -> Option<&str> {
        let is_unnamed = self.chain.as_ref().is_none_or(|chain| chain.name.is_none());
        self.header.name.as_deref().filter(|_| is_unnamed && !self.is_out_of_reach)
    }

    /// The entry as the store's copy is to hold it, or why it cannot.
    pub fn add(&mut self, incoming: Incoming) -> Result<Entry, String> {
        let (Incoming { mut entry, id, targets, lifts }, history) = (incoming, &mut self.history);
        if let Some(limit) = history.passed_limit(&entry.body) {
            return Err(format!("chain {} would pass the limit of {limit}", self.header.chain));
        }
        if let Some(finding) = history.doubled_finding(&entry) {
            return Err(format!("finding {finding} is already another step's"));
        }
        entry.position = history.last().next();
        for (pointer, target) in pointers(&mut entry.body).into_iter().zip(targets) {
            *pointer = history.position(target).ok_or("it points at an entry that is missing")?;
        }
        match &mut entry.body {
            Body::Conclusion(it) => {
                let seen = it.step_count - it.unseen_steps;
                it.step_count = history.steps();
                it.unseen_steps = it.step_count.saturating_sub(seen);
            }
            Body::Retraction(it) if it.undo => {
                let lifted: HashSet<_> = lifts.into_iter().map(|id| history.position(id)).collect();
                let all = history.withdrawals(it.step, it.finding.id).unwrap_or_default();
                it.unseen_withdrawals =
                    all.iter().copied().filter(|&at| !lifted.contains(&Some(at))).collect();
            }
            _ => {}
        }
        history.push(&entry, id.content());
        Ok(entry)
    }
}
