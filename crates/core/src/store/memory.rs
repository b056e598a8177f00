//! A store that lives and dies with its process.

mod projects;
mod vectors;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use self::vectors::MemoryVectors;
use super::memory_findings::MemoryFindings;
use super::memory_index::MemoryIndex;
use super::{
    Access, Budget, ChainBy, ChainOrder, ChainQuery, FindingRow, FindingsBy, IndexedEntry, MarkBy,
    Matches, Member, NewChain, Pending, PendingEntry, ProjectRegistry, SearchIndex, Store,
    StoreError, StoreResult, Transaction, VectorIndex,
};
use crate::model::{
    Branch, Chain, ChainId, ChainKey, Entry, Mark, MarkKind, Place, Position, Project, ProjectId,
    StepNumber, Timestamp,
};

#[derive(Default)]
pub struct MemoryStore {
    logs: BTreeMap<ChainKey, Log>,
    ids: BTreeMap<ChainId, ChainKey>,
    projects: BTreeMap<ProjectId, ProjectIndex>,
    labels: BTreeMap<(MarkKind, String, Place), Mark>,
    findings: MemoryFindings,
    members: BTreeMap<String, Member>,
    last_key: i64,
    index: MemoryIndex,
    vectors: MemoryVectors,
}

struct Log {
    chain: Chain,
    entries: Vec<Entry>,
    numbers: BTreeSet<(StepNumber, Position)>,
    marks: BTreeMap<(MarkKind, Position, Position), Mark>,
    older_branches: BTreeMap<String, Branch>,
    /// How many entries the search index has.
    indexed: usize,
    /// Why the chain takes no more entries.
    refusal: Option<String>,
    /// The stamp of the working copy in which it began.
    origin: Option<String>,
}

#[derive(Default)]
struct ProjectIndex {
    label: String,
    names: HashMap<String, ChainKey>,
    recent: BTreeSet<(Timestamp, ChainKey)>,
    marks: BTreeMap<(MarkKind, Timestamp, Place), Mark>,
}

impl MemoryStore {
    /// Makes every later append to a chain fail with this message.
    pub fn seal(&mut self, key: ChainKey, why: String) -> StoreResult<()> {
        self.log_mut(key)?.0.refusal = Some(why);
        Ok(())
    }

    fn log_mut(&mut self, key: ChainKey) -> StoreResult<(&mut Log, &mut ProjectIndex)> {
        let gone = || StoreError::Failed("The memory store no longer has that chain.".into());
        let log = self.logs.get_mut(&key).ok_or_else(gone)?;
        let project = self.projects.get_mut(&log.chain.project).ok_or_else(gone)?;
        Ok((log, project))
    }

    fn rename(&mut self, key: ChainKey, name: Option<String>) -> StoreResult<Option<String>> {
        let (log, project) = self.log_mut(key)?;
        let old = std::mem::replace(&mut log.chain.name, name.clone());
        if let Some(old) = &old {
            project.names.remove(old);
        }
        project.names.extend(name.map(|name| (name, key)));
        Ok(old)
    }

    fn rank(&mut self, key: ChainKey, recency: Timestamp) -> StoreResult<Timestamp> {
        let (log, project) = self.log_mut(key)?;
        project.recent.remove(&(log.chain.recency, key));
        project.recent.insert((recency, key));
        Ok(std::mem::replace(&mut log.chain.recency, recency))
    }

    fn add_mark(&mut self, mark: Mark) -> StoreResult<()> {
        if matches!(mark.kind, MarkKind::Artifact | MarkKind::Upload) {
            self.labels.insert((mark.kind, mark.label.clone(), mark.place), mark.clone());
        }
        let (log, project) = self.log_mut(mark.place.chain)?;
        log.marks.insert((mark.kind, mark.subject, mark.place.position), mark.clone());
        project.marks.insert((mark.kind, mark.at, mark.place), mark);
        Ok(())
    }

    /// Drops every entry past the first `keep`, with all that was derived from them.
    fn truncate(&mut self, key: ChainKey, keep: usize) -> StoreResult<()> {
        let (log, project) = self.log_mut(key)?;
        let is_kept = |position: Position| position.0 as usize <= keep;
        let dropped = log.entries.split_off(keep.min(log.entries.len()));
        log.numbers.retain(|&(_, position)| is_kept(position));
        log.marks.retain(|_, mark| is_kept(mark.place.position));
        (log.chain.head, log.older_branches) = Default::default();
        log.entries.iter().for_each(|entry| log.chain.head.apply(entry));
        let marks: Vec<_> = dropped.iter().flat_map(|entry| Mark::of(key, entry)).collect();
        for mark in &marks {
            project.marks.remove(&(mark.kind, mark.at, mark.place));
        }
        for mark in marks {
            self.labels.remove(&(mark.kind, mark.label, mark.place));
        }
        self.findings.truncate(key, self.logs.get(&key).map_or(&[], |log| &log.entries));
        Ok(())
    }
}

impl Store for MemoryStore {
    fn begin(&mut self, _: Access) -> StoreResult<Box<dyn Transaction + '_>> {
        Ok(Box::new(MemoryTransaction { store: self, undo: Vec::new() }))
    }

    fn remove_chain(&mut self, key: ChainKey) -> StoreResult<()> {
        self.rename(key, None)?;
        self.truncate(key, 0)?;
        let (log, project) = self.log_mut(key)?;
        project.recent.remove(&(log.chain.recency, key));
        let id = log.chain.id;
        self.ids.remove(&id);
        self.logs.remove(&key);
        self.index.remove_chain(key);
        self.vectors.remove_chain(key);
        Ok(())
    }
}

/// Rolling back undoes none of this: the index agrees with the committed entries either way.
impl SearchIndex for MemoryStore {
    fn look_up_at_most(
        &mut self,
        project: Option<&ProjectId>,
        terms: &[&str],
        most: usize,
    ) -> StoreResult<Matches> {
        Ok(self.index.look_up(project, terms, most))
    }

    fn pending(&mut self, project: Option<&ProjectId>, budget: Budget) -> StoreResult<Pending> {
        let logs = self.logs.values().rev();
        let logs = logs.filter(|log| project.is_none_or(|it| *it == log.chain.project));
        let mut waiting = logs.flat_map(|Log { chain, entries, indexed, .. }| {
            entries.iter().skip(*indexed).map(|entry| PendingEntry {
                place: chain.place(entry.position),
                name: chain.name.clone(),
                entry: entry.clone(),
            })
        });
        let (mut entries, mut bytes) = (Vec::new(), 0);
        while entries.len() < budget.entries
            && bytes < budget.bytes
            && let Some(next) = waiting.next()
        {
            bytes += crate::text::json(&next.entry).len();
            entries.push(next);
        }
        Ok(Pending { entries, has_more: waiting.next().is_some() })
    }

    fn save(&mut self, entries: &[IndexedEntry]) -> StoreResult<()> {
        for entry in entries {
            let Place { chain, position } = entry.posting.place();
            let log = self.logs.get_mut(&chain);
            if let Some(log) = log.filter(|log| log.indexed + 1 == position.0 as usize) {
                self.index.add(&log.chain.project, entry);
                log.indexed += 1;
            }
        }
        Ok(())
    }

    fn requeue(&mut self, chain: ChainKey) -> StoreResult<()> {
        self.log_mut(chain)?.0.indexed = 0;
        self.index.remove_chain(chain);
        Ok(())
    }

    fn requeue_all(&mut self) -> StoreResult<()> {
        self.logs.values_mut().for_each(|log| log.indexed = 0);
        self.index = MemoryIndex::default();
        Ok(())
    }
}

struct MemoryTransaction<'a> {
    store: &'a mut MemoryStore,
    undo: Vec<Undo>,
}

enum Undo {
    Create(ChainKey),
    Rename(ChainKey, Option<String>),
    Rank(ChainKey, Timestamp),
    /// Cut the chain back to this many entries.
    Append(ChainKey, usize),
    Move(ChainKey, ProjectId),
    Members(BTreeMap<String, Member>),
}

impl Drop for MemoryTransaction<'_> {
    fn drop(&mut self) {
        // Each can fail only for a chain that is gone, and then there is nothing to undo.
        for undo in self.undo.drain(..).rev() {
            let _ = match undo {
                Undo::Create(key) => self.store.remove_chain(key),
                Undo::Rename(key, name) => self.store.rename(key, name).map(drop),
                Undo::Rank(key, recency) => self.store.rank(key, recency).map(drop),
                Undo::Append(key, keep) => self.store.truncate(key, keep),
                Undo::Move(key, project) => self.store.move_chain(key, &project),
                Undo::Members(members) => {
                    self.store.members = members;
                    Ok(())
                }
            };
        }
    }
}

impl Transaction for MemoryTransaction<'_> {
    fn index(&mut self) -> &mut dyn SearchIndex {
        self.store
    }

    fn vectors(&mut self) -> &mut dyn VectorIndex {
        self.store
    }

    fn registry(&mut self) -> &mut dyn ProjectRegistry {
        self
    }

    fn chain(&mut self, by: ChainBy<'_>) -> StoreResult<Option<Chain>> {
        let key = match by {
            ChainBy::Key(key) => Some(key),
            ChainBy::Id(id) => self.store.ids.get(&id).copied(),
            ChainBy::Name(project, name) => {
                self.store.projects.get(project).and_then(|it| it.names.get(name)).copied()
            }
        };
        Ok(key.and_then(|key| self.store.logs.get(&key)).map(|log| log.chain.clone()))
    }

    fn chains(&mut self, query: &ChainQuery<'_>) -> StoreResult<Vec<Chain>> {
        let store = &*self.store;
        let is_wanted = |project: &ProjectId| query.project.is_none_or(|it| it == project);
        let keys: Box<dyn Iterator<Item = ChainKey>> = match query.order {
            ChainOrder::Recent { before } => {
                let before = before.unwrap_or((Timestamp(i64::MAX), ChainKey(i64::MAX)));
                let mut recent: Vec<_> = (store.projects.iter())
                    .filter(|(id, _)| is_wanted(id))
                    .flat_map(|(_, project)| project.recent.range(..before).rev().take(query.limit))
                    .collect();
                recent.sort_by_key(|&it| Reverse(it));
                Box::new(recent.into_iter().map(|&(_, key)| key))
            }
            ChainOrder::Created { after } => {
                let first = ChainKey(after.map_or(0, |key| key.0.saturating_add(1)));
                Box::new(store.logs.range(first..).map(|(&key, _)| key))
            }
            ChainOrder::Id { from, to } => Box::new(
                store.ids.range(from..).take_while(move |(id, _)| **id <= to).map(|(_, &key)| key),
            ),
        };
        let chains = keys.filter_map(|key| store.logs.get(&key)).map(|log| &log.chain);
        Ok(chains.filter(|chain| is_wanted(&chain.project)).take(query.limit).cloned().collect())
    }

    fn projects(&mut self) -> StoreResult<Vec<Project>> {
        let used = self.store.projects.iter().filter(|(_, project)| !project.recent.is_empty());
        Ok(used.map(|(id, it)| Project { id: id.clone(), label: it.label.clone() }).collect())
    }

    fn entries(
        &mut self,
        chain: ChainKey,
        range: RangeInclusive<Position>,
    ) -> StoreResult<Vec<Entry>> {
        let entries = self.store.logs.get(&chain).map_or(&[][..], |log| &log.entries);
        let from = entries.iter().skip(range.start().0.saturating_sub(1) as usize);
        Ok(from.take_while(|entry| entry.position <= *range.end()).cloned().collect())
    }

    fn numbered(
        &mut self,
        chain: ChainKey,
        number: StepNumber,
        limit: usize,
    ) -> StoreResult<Vec<Position>> {
        let range = (number, Position(0))..=(number, Position(u32::MAX));
        let found = self.store.logs.get(&chain).map(|log| log.numbers.range(range));
        Ok(found.into_iter().flatten().rev().take(limit).map(|&(_, position)| position).collect())
    }

    fn marks(&mut self, kind: MarkKind, by: MarkBy<'_>, limit: usize) -> StoreResult<Vec<Mark>> {
        let store = &*self.store;
        let marks: Box<dyn Iterator<Item = &Mark>> = match by {
            MarkBy::Subject(chain, subjects) => {
                let end = (kind, *subjects.end(), Position(u32::MAX));
                let below = store.logs.get(&chain).map(|log| log.marks.range(..=end));
                let below = below.into_iter().flatten().rev().map(|(_, mark)| mark);
                Box::new(below.take_while(move |mark| subjects.contains(&mark.subject)))
            }
            MarkBy::Project { project, before } => {
                let (at, place) = before.unwrap_or((Timestamp(i64::MAX), Place::unpack(0)));
                let below =
                    store.projects.get(project).map(|it| it.marks.range(..(kind, at, place)));
                Box::new(below.into_iter().flatten().rev().map(|(_, mark)| mark))
            }
            MarkBy::LabelPrefix(prefix) => {
                let above = store.labels.range((kind, prefix.to_owned(), Place::unpack(0))..);
                Box::new(
                    above.map(|(_, mark)| mark).take_while(move |it| it.label.starts_with(prefix)),
                )
            }
        };
        Ok(marks.take_while(|mark| mark.kind == kind).take(limit).cloned().collect())
    }

    fn findings(&mut self, by: FindingsBy<'_>, limit: usize) -> StoreResult<Vec<FindingRow>> {
        Ok(self.store.findings.find(by, limit))
    }

    fn older_branches(&mut self, chain: ChainKey, id: Option<&str>) -> StoreResult<Vec<Branch>> {
        let all = &self.store.log_mut(chain)?.0.older_branches;
        Ok(match id {
            Some(id) => Vec::from_iter(all.get(id).cloned()),
            None => all.values().cloned().collect(),
        })
    }

    fn save_older_branch(&mut self, chain: ChainKey, branch: &Branch) -> StoreResult<()> {
        self.store.log_mut(chain)?.0.older_branches.insert(branch.id.clone(), branch.clone());
        Ok(())
    }

    fn create_chain(&mut self, new: &NewChain<'_>) -> StoreResult<Chain> {
        let store = &mut *self.store;
        store.last_key += 1;
        let chain = new.with_key(ChainKey(store.last_key));
        let project = store.projects.entry(new.project.id.clone()).or_default();
        project.label.clone_from(&new.project.label);
        project.names.extend(chain.name.clone().map(|name| (name, chain.key)));
        project.recent.insert((chain.recency, chain.key));
        store.ids.insert(chain.id, chain.key);
        let log = Log {
            chain: chain.clone(),
            entries: Vec::new(),
            numbers: BTreeSet::new(),
            marks: BTreeMap::new(),
            older_branches: BTreeMap::new(),
            indexed: 0,
            refusal: None,
            origin: None,
        };
        store.logs.insert(chain.key, log);
        self.undo.push(Undo::Create(chain.key));
        Ok(chain)
    }

    fn rename_chain(&mut self, chain: ChainKey, name: Option<&str>) -> StoreResult<()> {
        let old = self.store.rename(chain, name.map(str::to_owned))?;
        self.undo.push(Undo::Rename(chain, old));
        Ok(())
    }

    fn append(&mut self, chain: &Chain, entries: &[Entry]) -> StoreResult<()> {
        let (log, project) = self.store.log_mut(chain.key)?;
        if let Some(why) = &log.refusal {
            return Err(StoreError::Failed(why.clone()));
        }
        self.undo.push(Undo::Append(chain.key, log.entries.len()));
        let after_latest = project.recent.last().map_or(0, |(at, _)| at.0.saturating_add(1));
        log.chain.head.clone_from(&chain.head);
        for entry in entries {
            log.numbers.extend(entry.step().map(|step| (step.number, entry.position)));
            log.entries.push(entry.clone());
        }
        self.backdate(chain.key, chain.head.updated_at.max(Timestamp(after_latest)))?;
        entries.iter().for_each(|entry| self.store.findings.add(chain, entry));
        let mut marks = entries.iter().flat_map(|entry| Mark::of(chain.key, entry));
        marks.try_for_each(|mark| self.store.add_mark(mark))
    }

    fn backdate(&mut self, chain: ChainKey, recency: Timestamp) -> StoreResult<()> {
        let old = self.store.rank(chain, recency)?;
        self.undo.push(Undo::Rank(chain, old));
        Ok(())
    }

    fn commit(mut self: Box<Self>) -> StoreResult<()> {
        self.undo.clear();
        Ok(())
    }
}
