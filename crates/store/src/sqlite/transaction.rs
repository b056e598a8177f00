//! The reads and appends of one transaction, as SQL.

use std::ops::RangeInclusive;

use rusqlite::{Connection, Params, Row, params};
use seqthink_core::model::{
    Branch, Chain, ChainKey, Entry, Mark, MarkKind, Place, Position, Project, ProjectId,
    StepNumber, Timestamp,
};
use seqthink_core::search::SearchIndex;
use seqthink_core::store::{
    Access, ChainBy, ChainOrder, ChainQuery, FindingRow, FindingsBy, MarkBy, NewChain, PAGE_BYTES,
    ProjectRegistry, StoreResult, Transaction, VectorIndex,
};
use seqthink_core::text::json;

use super::{Fault, SqliteStore, findings, schema};
use crate::rows::{self, ChainRow, MarkRow};

macro_rules! chains_where {
    ($rest:literal) => {
        concat!(
            "SELECT c.key, c.id, p.id, c.name, c.continues, c.head, c.recency
             FROM chains c JOIN projects p ON p.key = c.project WHERE ",
            $rest
        )
    };
}

macro_rules! marks_where {
    ($rest:literal) => {
        concat!("SELECT subject, place, at, number, label FROM marks WHERE kind = ?1 AND ", $rest)
    };
}

pub struct SqliteTransaction<'a> {
    pub(super) store: &'a SqliteStore,
}

impl<'a> SqliteTransaction<'a> {
    pub fn begin(store: &'a SqliteStore, access: Access) -> StoreResult<Self> {
        let transaction = Self { store };
        store.run(|db| {
            store.check_not_moved()?;
            if access == Access::Write && store.read_only.is_some() {
                return Err(Fault::ReadOnly);
            }
            execute(db, if access == Access::Write { "BEGIN IMMEDIATE" } else { "BEGIN" }, [])?;
            schema::check_still_current(db)
        })?;
        Ok(transaction)
    }

    /// Up to `limit` rows. The limit is not bound into the SQL, where it would have the statement
    /// planned again at each call.
    pub(super) fn select<T>(
        &self,
        sql: &str,
        params: impl Params,
        limit: usize,
        read: impl FnMut(&Row<'_>) -> Result<T, Fault>,
    ) -> StoreResult<Vec<T>> {
        self.store
            .run(|db| db.prepare_cached(sql)?.query_and_then(params, read)?.take(limit).collect())
    }
}

impl Drop for SqliteTransaction<'_> {
    fn drop(&mut self) {
        if !self.store.connection.is_autocommit() {
            // If this fails too, the next BEGIN reports it.
            let _ = execute(&self.store.connection, "ROLLBACK", []);
        }
    }
}

impl Transaction for SqliteTransaction<'_> {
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
        let found = match by {
            ChainBy::Key(key) => self.select(chains_where!("c.key = ?"), [key.0], 1, chain),
            ChainBy::Id(id) => self.select(chains_where!("c.id = ?"), [id.to_string()], 1, chain),
            ChainBy::Name(project, name) => {
                self.select(chains_where!("p.id = ? AND c.name = ?"), (&project.0, name), 1, chain)
            }
        };
        Ok(found?.pop())
    }

    fn chains(&mut self, query: &ChainQuery<'_>) -> StoreResult<Vec<Chain>> {
        let (project, limit) = (query.project.map(|id| &id.0), query.limit);
        match query.order {
            ChainOrder::Recent { before } => {
                let (at, key) = before.map_or((i64::MAX, i64::MAX), |(at, key)| (at.0, key.0));
                // Merged here, because an index across projects would cost every step a page.
                let sql = chains_where!(
                    "p.id = ? AND (c.recency, c.key) < (?, ?)
                     ORDER BY c.recency DESC, c.key DESC"
                );
                let projects = match query.project {
                    Some(project) => vec![project.clone()],
                    None => self.projects()?.into_iter().map(|project| project.id).collect(),
                };
                let mut chains = Vec::new();
                for project in projects {
                    chains.extend(self.select(sql, (project.0, at, key), limit, chain)?);
                    chains.sort_by_key(|it| std::cmp::Reverse((it.recency, it.key)));
                    chains.truncate(limit);
                }
                Ok(chains)
            }
            ChainOrder::Created { after } => {
                let sql = chains_where!("(?1 IS NULL OR p.id = ?1) AND c.key > ?2 ORDER BY c.key");
                self.select(sql, (project, after.map_or(0, |key| key.0)), limit, chain)
            }
            ChainOrder::Id { from, to } => {
                let sql = chains_where!(
                    "(?1 IS NULL OR p.id = ?1) AND c.id BETWEEN ?2 AND ?3 ORDER BY c.id"
                );
                self.select(sql, (project, from.to_string(), to.to_string()), limit, chain)
            }
        }
    }

    fn projects(&mut self) -> StoreResult<Vec<Project>> {
        let sql = "SELECT id, label FROM projects p
                   WHERE EXISTS (SELECT 1 FROM chains WHERE project = p.key) ORDER BY id";
        self.select(sql, [], usize::MAX, |row| {
            Ok(Project { id: ProjectId(row.get(0)?), label: row.get(1)? })
        })
    }

    fn entries(
        &mut self,
        chain: ChainKey,
        range: RangeInclusive<Position>,
    ) -> StoreResult<Vec<Entry>> {
        self.store.run(|db| {
            let mut statement = db.prepare_cached(
                "SELECT entry FROM entries WHERE place BETWEEN ? AND ? ORDER BY place",
            )?;
            let mut found = statement.query(rows::packed_range(chain, &range))?;
            let (mut entries, mut bytes) = (Vec::new(), 0);
            while bytes < PAGE_BYTES
                && let Some(row) = found.next()?
            {
                let text = row.get_ref(0)?.as_str().map_err(rusqlite::Error::from)?;
                bytes += text.len();
                entries.push(rows::entry(text)?);
            }
            Ok(entries)
        })
    }

    fn numbered(
        &mut self,
        chain: ChainKey,
        number: StepNumber,
        limit: usize,
    ) -> StoreResult<Vec<Position>> {
        let sql = "SELECT position FROM numbers WHERE chain = ? AND number = ? ORDER BY 1 DESC";
        let mut found =
            self.select(sql, (chain.0, number.0), limit, |row| Ok(Position(row.get(0)?)))?;
        let position = Position(number.0);
        let in_place = self.entry(Place { chain, position })?;
        if in_place.as_ref().and_then(Entry::step).is_some_and(|step| step.number == number) {
            found.insert(found.partition_point(|&later| later > position), position);
            found.truncate(limit);
        }
        Ok(found)
    }

    fn marks(&mut self, kind: MarkKind, by: MarkBy<'_>, limit: usize) -> StoreResult<Vec<Mark>> {
        let mark = |row: &Row<'_>| {
            let (subject, place, at, number, label) = row.try_into()?;
            Ok(MarkRow { subject, place, at, number, label }.parse(kind))
        };
        let code = kind as i64;
        match by {
            MarkBy::Subject(chain, subjects) => {
                let sql =
                    marks_where!("subject BETWEEN ?2 AND ?3 ORDER BY subject DESC, place DESC");
                let (first, last) = rows::packed_range(chain, &subjects);
                self.select(sql, (code, first, last), limit, mark)
            }
            MarkBy::Project { project, before } => {
                // A partial index serves only a statement that spells out its condition.
                let sql = &format!(
                    marks_where!(
                        "kind != {} AND project = (SELECT key FROM projects WHERE id = ?2)
                     AND (at, place) < (?3, ?4) ORDER BY at DESC, place DESC"
                    ),
                    MarkKind::Outcome as i64
                );
                let (at, place) = before.map_or((i64::MAX, 0), |(at, it)| (at.0, it.packed()));
                self.select(sql, (code, &project.0, at, place), limit, mark)
            }
            MarkBy::LabelPrefix(prefix) => {
                let sql = &format!(
                    marks_where!(
                        "{} AND label >= ?2 AND label < ?2 || char(1114111) ORDER BY label"
                    ),
                    rows::is_labelled_with_id()
                );
                self.select(sql, (code, prefix), limit, mark)
            }
        }
    }

    fn findings(&mut self, by: FindingsBy<'_>, limit: usize) -> StoreResult<Vec<FindingRow>> {
        self.store.run(|db| findings::find(db, by, limit))
    }

    fn older_branches(&mut self, chain: ChainKey, id: Option<&str>) -> StoreResult<Vec<Branch>> {
        let read = |row: &Row<'_>| Ok(rows::branch(&row.get::<_, String>(0)?)?);
        match id {
            Some(id) => {
                let sql = "SELECT branch FROM branches WHERE chain = ? AND id = ?";
                self.select(sql, (chain.0, id), 1, read)
            }
            None => self.select(
                "SELECT branch FROM branches WHERE chain = ?",
                [chain.0],
                usize::MAX,
                read,
            ),
        }
    }

    fn save_older_branch(&mut self, chain: ChainKey, branch: &Branch) -> StoreResult<()> {
        let sql = "REPLACE INTO branches VALUES (?, ?, ?)";
        self.store.run(|db| execute(db, sql, (chain.0, &branch.id, json(branch))))
    }

    fn create_chain(&mut self, new: &NewChain<'_>) -> StoreResult<Chain> {
        self.store.run(|db| {
            let sql = "INSERT INTO projects (id, label) VALUES (?1, ?2)
                       ON CONFLICT (id) DO UPDATE SET label = ?2 WHERE label != ?2";
            execute(db, sql, (&new.project.id.0, &new.project.label))?;
            let sql = "INSERT INTO chains (id, project, name, continues, recency, head)
                       VALUES (?, (SELECT key FROM projects WHERE id = ?), ?, ?, 0, ?)";
            let continues = new.continues.map(|id| id.to_string());
            let head = json(&seqthink_core::model::Head::default());
            execute(db, sql, (new.id.to_string(), &new.project.id.0, new.name, continues, head))?;
            Ok(new.with_key(ChainKey(db.last_insert_rowid())))
        })
    }

    fn rename_chain(&mut self, chain: ChainKey, name: Option<&str>) -> StoreResult<()> {
        self.store
            .run(|db| execute(db, "UPDATE chains SET name = ? WHERE key = ?", (name, chain.0)))
    }

    fn append(&mut self, chain: &Chain, entries: &[Entry]) -> StoreResult<()> {
        self.store.run(|db| {
            entries.iter().try_for_each(|entry| insert_entry(db, chain, entry))?;
            if let Some(first) = entries.first() {
                let sql = "INSERT OR IGNORE INTO unindexed VALUES (?, ?)";
                execute(db, sql, (chain.key.0, first.position.0))?;
            }
            let sql = "UPDATE chains SET head = ?, recency = max(
                           ?, (SELECT max(recency) + 1 FROM chains c WHERE c.project = chains.project)
                       ) WHERE key = ?";
            execute(db, sql, (json(&chain.head), chain.head.updated_at.0, chain.key.0))
        })
    }

    fn backdate(&mut self, chain: ChainKey, recency: Timestamp) -> StoreResult<()> {
        let sql = "UPDATE chains SET recency = ? WHERE key = ?";
        self.store.run(|db| execute(db, sql, (recency.0, chain.0)))
    }

    fn commit(self: Box<Self>) -> StoreResult<()> {
        self.store.run(|db| execute(db, "COMMIT", []))
    }
}

pub(super) fn execute(db: &Connection, sql: &str, params: impl Params) -> Result<(), Fault> {
    db.prepare_cached(sql)?.execute(params)?;
    Ok(())
}

fn insert_entry(db: &Connection, chain: &Chain, entry: &Entry) -> Result<(), Fault> {
    let place = chain.place(entry.position).packed();
    execute(db, "INSERT INTO entries VALUES (?, ?)", (place, json(entry)))?;
    if let Some(step) = entry.step().filter(|step| step.number.0 != entry.position.0) {
        let row = (chain.key.0, step.number.0, entry.position.0);
        execute(db, "INSERT INTO numbers VALUES (?, ?, ?)", row)?;
    }
    findings::add(db, chain.key, entry)?;
    Mark::of(chain.key, entry).iter().try_for_each(|mark| insert_mark(db, chain, mark))
}

fn insert_mark(db: &Connection, chain: &Chain, mark: &Mark) -> Result<(), Fault> {
    execute(
        db,
        "INSERT INTO marks (kind, subject, place, project, at, number, label)
         SELECT ?, ?, ?, key, ?, ?, ? FROM projects WHERE id = ?",
        params![
            mark.kind as i64,
            chain.place(mark.subject).packed(),
            mark.place.packed(),
            mark.at.0,
            mark.number.map(|number| number.0),
            mark.label,
            chain.project.0,
        ],
    )
}

fn chain(row: &Row<'_>) -> Result<Chain, Fault> {
    let (key, id, project, name, continues, head, recency) = row.try_into()?;
    Ok(ChainRow { key, id, project, name, continues, head, recency }.parse()?)
}
