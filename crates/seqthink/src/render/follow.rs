//! Finds the entries that are new since the last look, on any store.
//!
//! Positions say what is new, never times. Times only say where to look first: a quick look covers
//! the chains that changed lately, and a regular sweep of all heads finds those written by a machine
//! whose clock is behind, by a commit that landed late, or by an import.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};
use std::time::Instant;

use anyhow::Result;
use seqthink_core::model::{Chain, ChainId, Position, ProjectId};
use seqthink_core::read::{self, Note, Target, Walk};
use seqthink_core::store::{Access, ChainBy, ChainOrder, Store, StoreResult, Transaction};

use crate::system;

const LATELY_MILLIS: i64 = 60_000;
/// The pause after a sweep, in lengths of that sweep. It bounds the load on a large store.
const SWEEP_PAUSE: u32 = 30;
/// Chains whose entries are put in order of time together, and entries read ahead for all of them.
const MERGED: usize = 256;

pub enum Watched {
    Chain(ChainId),
    Project(ProjectId),
    Everything,
}

pub struct Follower {
    watched: Watched,
    /// The last entry of each chain that is not news.
    seen: HashMap<ChainId, Position>,
    next_sweep: Instant,
}

impl Follower {
    /// Starts at the present, less the latest `backlog` entries.
    pub fn start(store: &mut dyn Store, watched: Watched, backlog: usize) -> Result<Self> {
        let transaction = &mut *store.begin(Access::Read)?;
        let (mut seen, mut latest) = (HashMap::new(), BinaryHeap::new());
        watched.each_chain(transaction, |chain| {
            seen.insert(chain.id, chain.head.last);
            if latest.len() < backlog {
                latest.push((chain.head.updated_at, chain.place(chain.head.last), chain.id));
            }
            true
        })?;
        for _ in 0..backlog {
            let Some((_, mut place, id)) = latest.pop() else { break };
            place.position.0 = place.position.0.saturating_sub(1);
            seen.insert(id, place.position);
            latest.extend(transaction.entry(place)?.map(|earlier| (earlier.at, place, id)));
        }
        Ok(Self { watched, seen, next_sweep: Instant::now() })
    }

    /// Hands over each new entry once, those of one chain in order. No transaction is open
    /// meanwhile, so a slow reader holds up nobody.
    pub fn poll(
        &mut self,
        store: &mut dyn Store,
        mut visit: impl FnMut(&Chain, Note) -> Result<()>,
    ) -> Result<()> {
        let changed = self.changed(&mut *store.begin(Access::Read)?)?;
        for ids in changed.chunks(MERGED) {
            let mut sources = Vec::new();
            let mut transaction = store.begin(Access::Read)?;
            for &id in ids {
                let from = self.seen.get(&id).copied().unwrap_or_default().next();
                sources.extend(transaction.chain(ChainBy::Id(id))?.map(|it| Unread::new(it, from)));
            }
            drop(transaction);
            let ahead = (MERGED / ids.len()) as u32;
            let mut earliest = BinaryHeap::new();
            for (index, source) in sources.iter_mut().enumerate() {
                earliest.extend(source.peek(store, ahead)?.map(|it| Reverse((it.entry.at, index))));
            }
            while let Some(Reverse((_, index))) = earliest.pop() {
                let source = &mut sources[index];
                if let Some(note) = source.notes.pop_front() {
                    self.seen.insert(source.target.chain().id, note.entry.position);
                    visit(source.target.chain(), note)?;
                }
                earliest.extend(source.peek(store, ahead)?.map(|it| Reverse((it.entry.at, index))));
            }
        }
        Ok(())
    }

    /// The chains with news, earliest first.
    fn changed(&mut self, transaction: &mut dyn Transaction) -> StoreResult<Vec<ChainId>> {
        let (start, lately) = (Instant::now(), system::now().0 - LATELY_MILLIS);
        let is_sweep = start >= self.next_sweep;
        let mut changed = Vec::new();
        self.watched.each_chain(transaction, |chain| {
            let seen = self.seen.entry(chain.id).or_default();
            // A chain is shorter than it was if it was removed, and an older export imported.
            *seen = chain.head.last.min(*seen);
            let is_changed = *seen < chain.head.last;
            changed.extend(is_changed.then_some(chain.id));
            is_sweep || is_changed || chain.head.updated_at.0 >= lately
        })?;
        if is_sweep {
            self.next_sweep = Instant::now() + start.elapsed() * SWEEP_PAUSE;
        }
        changed.reverse();
        Ok(changed)
    }
}

impl Watched {
    /// Latest first, for as long as `visit` returns true.
    fn each_chain(
        &self,
        transaction: &mut dyn Transaction,
        mut visit: impl FnMut(Chain) -> bool,
    ) -> StoreResult<()> {
        let (project, order) = match self {
            Self::Chain(id) => (None, ChainOrder::Id { from: *id, to: *id }),
            Self::Project(project) => (Some(project), ChainOrder::Recent { before: None }),
            Self::Everything => (None, ChainOrder::Recent { before: None }),
        };
        read::each_chain(transaction, project, order, |_, chain| Ok(visit(chain)))
    }
}

struct Unread {
    target: Target,
    walk: Walk,
    notes: VecDeque<Note>,
    next: Position,
}

impl Unread {
    fn new(chain: Chain, next: Position) -> Self {
        let target = Target::Chain(chain);
        Self { walk: Walk::new(&target, next), target, notes: VecDeque::new(), next }
    }

    fn peek(&mut self, store: &mut dyn Store, ahead: u32) -> StoreResult<Option<&Note>> {
        if self.notes.is_empty() && self.next <= self.target.end() {
            self.notes = self.walk.read(&mut *store.begin(Access::Read)?, ahead)?.into();
            self.next.0 += self.notes.len() as u32;
        }
        Ok(self.notes.front())
    }
}
