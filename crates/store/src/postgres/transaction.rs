//! The reads and appends of one transaction. A step costs two round trips: one begins and locks
//! its chain, and one appends and commits.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use seqthink_core::model::{
    Branch, Chain, ChainKey, Entry, FindingKind, Mark, MarkKind, Place, Position, Project,
    ProjectId, StepNumber, Timestamp,
};
use seqthink_core::search::SearchIndex;
use seqthink_core::store::{
    Access, ChainBy, ChainQuery, FindingRow, FindingsBy, MarkBy, NewChain, ProjectRegistry,
    StoreResult, Transaction, VectorIndex,
};
use seqthink_core::text::json;

use super::PostgresStore;
use super::appends::Appends;
use super::findings;
use super::queries::{self, read_chain, read_mark, read_place};
use super::session::Session;
use super::sql::{Sql, bytes, sql, text};
use crate::rows;

pub struct PostgresTransaction<'a> {
    pub(super) session: Session<'a>,
    pub(super) access: Access,
    appends: Appends,
    /// Chains that are locked, as this transaction has left them.
    reserved: Vec<Chain>,
    /// For each project, a serial that no dead end had passed when this transaction looked.
    last_dead_end: HashMap<ProjectId, u64>,
}

impl<'a> PostgresTransaction<'a> {
    pub fn begin(store: &'a mut PostgresStore, access: Access) -> StoreResult<Self> {
        let mut session = Session::new(store, access);
        if access == Access::Read {
            // The snapshot is taken now.
            session.flush()?;
        }
        let (appends, reserved, last_dead_end) = Default::default();
        Ok(Self { session, access, appends, reserved, last_dead_end })
    }

    /// Whatever is sent through it sees this transaction's appends.
    pub(super) fn session(&mut self) -> &mut Session<'a> {
        self.appends.move_to(&mut self.session);
        &mut self.session
    }

    fn find_reserved(&mut self, by: ChainBy<'_>) -> Option<&mut Chain> {
        self.reserved.iter_mut().find(|chain| match by {
            ChainBy::Key(key) => chain.key == key,
            ChainBy::Id(id) => chain.id == id,
            ChainBy::Name(project, name) => {
                chain.name.as_deref() == Some(name) && chain.project == *project
            }
        })
    }

    fn select_chains(&mut self, sql: Sql) -> StoreResult<Vec<Chain>> {
        let found = self.session().select(sql, read_chain)?;
        let note = |(chain, serial): (Chain, u64)| {
            self.last_dead_end.insert(chain.project.clone(), serial);
            chain
        };
        Ok(found.into_iter().map(note).collect())
    }
}

impl Transaction for PostgresTransaction<'_> {
    fn vectors(&mut self) -> &mut dyn VectorIndex {
        self
    }

    fn index(&mut self) -> &mut dyn SearchIndex {
        self
    }

    fn registry(&mut self) -> &mut dyn ProjectRegistry {
        self
    }

    fn chain(&mut self, by: ChainBy<'_>) -> StoreResult<Option<Chain>> {
        match self.find_reserved(by) {
            Some(chain) => Ok(Some(chain.clone())),
            None => Ok(self.select_chains(queries::chain(by, self.access == Access::Write))?.pop()),
        }
    }

    fn reserve(&mut self, chains: &[ChainBy<'_>]) -> StoreResult<()> {
        if !chains.is_empty() {
            self.reserved = self.select_chains(queries::reserve(chains))?;
        }
        // Later locks come in no order, and the server takes a second to notice a deadlock.
        self.session.queue(sql!("SET LOCAL lock_timeout = '100ms'"));
        Ok(())
    }

    fn peek(&mut self, chain: ChainKey) -> StoreResult<Option<Chain>> {
        Ok(self.select_chains(queries::chain(ChainBy::Key(chain), false))?.pop())
    }

    fn chains(&mut self, query: &ChainQuery<'_>) -> StoreResult<Vec<Chain>> {
        self.select_chains(queries::chains(query))
    }

    fn projects(&mut self) -> StoreResult<Vec<Project>> {
        self.session().select(sql!(queries::PROJECTS), |row| {
            Ok(Project { id: ProjectId(text(row.try_get(0)?)), label: text(row.try_get(1)?) })
        })
    }

    fn entries(
        &mut self,
        chain: ChainKey,
        range: RangeInclusive<Position>,
    ) -> StoreResult<Vec<Entry>> {
        let sql = queries::entries(chain, &range);
        self.session().select(sql, |row| Ok(rows::entry(row.try_get(0)?)?))
    }

    fn entries_at(&mut self, places: &[Place]) -> StoreResult<Vec<(Place, Entry)>> {
        let places: Vec<_> = places.iter().map(|place| place.packed()).collect();
        self.session().select(sql!(queries::ENTRIES_AT, places), |row| {
            Ok((read_place(row, 0)?, rows::entry(row.try_get(1)?)?))
        })
    }

    fn entry(&mut self, place: Place) -> StoreResult<Option<Entry>> {
        Ok(self.entries_at(&[place])?.pop().map(|(_, entry)| entry))
    }

    fn numbered(
        &mut self,
        chain: ChainKey,
        number: StepNumber,
        limit: usize,
    ) -> StoreResult<Vec<Position>> {
        let sql = queries::numbered(chain, number, limit);
        self.session().select(sql, |row| Ok(read_place(row, 0)?.position))
    }

    fn marks(&mut self, kind: MarkKind, by: MarkBy<'_>, limit: usize) -> StoreResult<Vec<Mark>> {
        self.session().select(queries::marks(kind, by, limit), |row| read_mark(kind, row))
    }

    fn findings(&mut self, by: FindingsBy<'_>, limit: usize) -> StoreResult<Vec<FindingRow>> {
        if let FindingsBy::DeadEndsAfter(project, serial) = by
            && self.last_dead_end.get(project).is_some_and(|&last| last <= serial)
        {
            return Ok(Vec::new());
        }
        self.session().select(findings::find(by, limit), findings::read)
    }

    fn older_branches(&mut self, chain: ChainKey, id: Option<&str>) -> StoreResult<Vec<Branch>> {
        const ALL: &str = "SELECT branch FROM seqthink.branches WHERE chain = $1";
        const ONE: &str = "SELECT branch FROM seqthink.branches WHERE chain = $1 AND id = $2";
        let sql = id.map_or_else(|| sql!(ALL, chain.0), |id| sql!(ONE, chain.0, bytes(id)));
        self.session.select(sql, |row| Ok(rows::branch(row.try_get(0)?)?))
    }

    fn save_older_branch(&mut self, chain: ChainKey, branch: &Branch) -> StoreResult<()> {
        const SAVE: &str = "INSERT INTO seqthink.branches VALUES ($1, $2, $3)
            ON CONFLICT (chain, id) DO UPDATE SET branch = $3";
        self.session.queue(sql!(SAVE, chain.0, bytes(&branch.id), json(branch)));
        Ok(())
    }

    fn create_chain(&mut self, new: &NewChain<'_>) -> StoreResult<Chain> {
        self.session.queue(queries::create_project(new.project));
        let created = self.select_chains(queries::create_chain(new))?.pop();
        created.ok_or_else(|| self.session.error(&super::Fault::Aborted))
    }

    fn rename_chain(&mut self, chain: ChainKey, name: Option<&str>) -> StoreResult<()> {
        if let Some(reserved) = self.find_reserved(ChainBy::Key(chain)) {
            reserved.name = name.map(str::to_owned);
        }
        self.session.queue(sql!(queries::RENAME, chain.0, name.map(bytes)));
        Ok(())
    }

    fn append(&mut self, chain: &Chain, entries: &[Entry]) -> StoreResult<()> {
        if self.appends.is_full() {
            self.session().flush()?;
        }
        if entries.iter().filter_map(Entry::step).any(|step| step.has(FindingKind::DeadEnd)) {
            self.last_dead_end.remove(&chain.project);
        }
        if let Some(reserved) = self.find_reserved(ChainBy::Key(chain.key)) {
            reserved.head.clone_from(&chain.head);
        }
        self.appends.add(chain, entries);
        Ok(())
    }

    fn backdate(&mut self, chain: ChainKey, recency: Timestamp) -> StoreResult<()> {
        if let Some(reserved) = self.find_reserved(ChainBy::Key(chain)) {
            reserved.recency = recency;
        }
        self.appends.backdate(chain, recency);
        Ok(())
    }

    fn commit(mut self: Box<Self>) -> StoreResult<()> {
        self.appends.move_to(&mut self.session);
        self.session.commit()
    }
}
