//! Finds the entries that are new since the last look, on any store.
//!
//! Positions say what is new, never times. Times only say where to look first: a quick look covers
//! the chains that changed lately, and a regular sweep of all heads finds those written by a machine
//! whose clock is behind, by a commit that landed late, or by an import.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};
use std::ops::RangeInclusive;
use std::time::Instant;

use seqthink_core::model::{Chain, ChainId, Position, Timestamp};
use seqthink_core::read::Note;
use seqthink_core::{Error, Result};

use seqthink_app::operations::{Changes, Find, Projects, ReadEntries};
use seqthink_app::{Backend, system};

const LATELY_MILLIS: i64 = 60_000;
/// The pause after a sweep, in lengths of that sweep. It bounds the load on a large store.
const SWEEP_PAUSE: u32 = 30;
/// Chains whose entries are put in order of time together, and entries read ahead for all of them.
const MERGED: usize = 256;

pub struct Follower {
    backend: Backend,
    watched: Changes,
    /// The last entry of each chain that is not news.
    seen: HashMap<ChainId, Position>,
    next_sweep: Instant,
}

impl Follower {
    /// Follows one chain, or else the projects. Starts at the present, less `backlog` entries.
    pub fn start(
        backend: Backend,
        projects: Projects,
        chain: Option<ChainId>,
        backlog: usize,
    ) -> Result<Self> {
        let watched = Changes { projects, chain, since: None };
        let ends = backend.run(watched.clone())?;
        let mut seen: HashMap<_, _> = ends.iter().map(|&(id, last, _)| (id, last)).collect();
        let latest = ends.into_iter().take(backlog).enumerate();
        let mut latest: BinaryHeap<_> =
            latest.map(|(rank, (id, last, at))| (at, Reverse(rank), id, last)).collect();
        for _ in 0..backlog {
            let Some((_, rank, id, position)) = latest.pop() else { break };
            let before = Position(position.0.saturating_sub(1));
            seen.insert(id, before);
            let earlier = read(&backend, id, before..=before, position)?.pop();
            latest.extend(earlier.map(|note| (note.entry.at, rank, id, before)));
        }
        Ok(Self { backend, watched, seen, next_sweep: Instant::now() })
    }

    /// Hands over each new entry once, those of one chain in order.
    pub fn poll(
        &mut self,
        mut visit: impl FnMut(&Chain, Note) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        for ids in self.changed()?.chunks(MERGED) {
            let mut sources = Vec::new();
            for id in ids {
                let next = self.seen.get(id).copied().unwrap_or_default().next();
                let Some(found) = unless_removed(self.backend.run(Find(id.to_string())))? else {
                    continue;
                };
                sources.push(Unread {
                    chain: found.target.chain().clone(),
                    notes: [].into(),
                    next,
                });
            }
            let ahead = (MERGED / ids.len()) as u32;
            let mut earliest = BinaryHeap::new();
            for (index, source) in sources.iter_mut().enumerate() {
                earliest.extend(source.peek(&self.backend, ahead)?.map(|at| Reverse((at, index))));
            }
            while let Some(Reverse((_, index))) = earliest.pop() {
                let source = &mut sources[index];
                if let Some(note) = source.notes.pop_front() {
                    self.seen.insert(source.chain.id, note.entry.position);
                    visit(&source.chain, note)?;
                }
                earliest.extend(source.peek(&self.backend, ahead)?.map(|at| Reverse((at, index))));
            }
        }
        Ok(())
    }

    /// The chains with news, earliest first.
    fn changed(&mut self) -> Result<Vec<ChainId>> {
        let start = Instant::now();
        let is_sweep = start >= self.next_sweep || self.watched.chain.is_some();
        let since = (!is_sweep).then(|| Timestamp(system::now().0 - LATELY_MILLIS));
        let ends = self.backend.run(Changes { since, ..self.watched.clone() })?;
        if is_sweep {
            self.next_sweep = Instant::now() + start.elapsed() * SWEEP_PAUSE;
        }
        let changed = ends.into_iter().rev().filter_map(|(id, last, _)| {
            let seen = self.seen.entry(id).or_default();
            // A chain is shorter than it was if it was removed, and an older export imported.
            *seen = last.min(*seen);
            (*seen < last).then_some(id)
        });
        Ok(changed.collect())
    }
}

struct Unread {
    chain: Chain,
    notes: VecDeque<Note>,
    next: Position,
}

impl Unread {
    /// The time of the next entry, if there is one.
    fn peek(&mut self, backend: &Backend, ahead: u32) -> Result<Option<Timestamp>> {
        let Chain { id, head, .. } = &self.chain;
        if self.notes.is_empty() && self.next <= head.last {
            let range = self.next..=Position(self.next.0 + ahead - 1);
            self.notes = read(backend, *id, range, head.last)?.into();
            self.next.0 += self.notes.len() as u32;
        }
        Ok(self.notes.front().map(|note| note.entry.at))
    }
}

/// The first page of a range; none if there are no such entries.
fn read(
    backend: &Backend,
    chain: ChainId,
    range: RangeInclusive<Position>,
    as_of: Position,
) -> Result<Vec<Note>> {
    let page = unless_removed(backend.run(ReadEntries { chain, range, as_of, links: None }))?;
    Ok(page.map(|page| page.notes).unwrap_or_default())
}

fn unless_removed<T>(reply: Result<T>) -> Result<Option<T>> {
    match reply {
        Err(Error::NotFound(_)) => Ok(None),
        reply => reply.map(Some),
    }
}
