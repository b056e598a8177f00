//! The search index, in FTS5.

use rusqlite::{Connection, OptionalExtension};
use seqthink_core::model::{ChainKey, Place, Position, ProjectId};
use seqthink_core::search::{Indexer, Matches, Posting, SearchIndex};
use seqthink_core::store::{Access, StoreResult, Transaction};

use super::transaction::{SqliteTransaction, execute};
use super::{Fault, SqliteStore};
use crate::rows::{self, places_of};

/// A batch ends past this many bytes of entries, which bounds how long it holds the write lock.
const BATCH_BYTES: usize = 1 << 20;
/// Up to this many projects are read one by one, which is faster than a prefix query over all.
const FEW_PROJECTS: usize = 16;

impl SearchIndex for SqliteTransaction<'_> {
    fn look_up(&mut self, project: Option<&ProjectId>, terms: &[&str]) -> StoreResult<Matches> {
        self.store.run(|db| {
            let sql = "SELECT key, documents FROM projects
                       WHERE documents > 0 AND (?1 IS NULL OR id = ?1)";
            let mut projects = db.prepare_cached(sql)?;
            let projects = projects.query_map([project.map(|id| &id.0)], |row| row.try_into())?;
            let projects: Vec<(i64, i64)> = projects.collect::<Result<_, _>>()?;
            let endings = match projects.len() {
                ..=FEW_PROJECTS => projects.iter().map(|(key, _)| format!("{key}\"")).collect(),
                _ => vec!["\"*".to_owned()],
            };
            let mut statement = db.prepare_cached("SELECT rowid FROM search(?)")?;
            let mut postings = vec![Vec::new(); terms.len()];
            for (term, postings) in terms.iter().zip(&mut postings) {
                for ending in &endings {
                    let pattern = format!("\"{}@{ending}", term.replace('"', "\"\""));
                    for posting in statement.query_map([pattern], |row| row.get(0))? {
                        postings.push(Posting(posting?));
                    }
                }
            }
            let documents = projects.iter().map(|(_, count)| count.unsigned_abs()).sum();
            Ok(Matches { documents, postings })
        })
    }
}

/// One chain's share of a batch.
struct Pending {
    first: Place,
    project: i64,
    rows: Vec<(Posting, String)>,
}

/// Finds the terms before it takes the write lock, which other writers get in the meantime.
pub fn index_pending(store: &SqliteStore, limit: usize) -> StoreResult<bool> {
    let reading = SqliteTransaction::begin(store, Access::Read)?;
    let (batch, has_more) = store.run(|db| read_batch(db, limit))?;
    drop(reading);
    if batch.is_empty() {
        return Ok(has_more);
    }
    let writing = Box::new(SqliteTransaction::begin(store, Access::Write)?);
    let is_whole = store.run(|db| write_batch(db, &batch))?;
    writing.commit()?;
    Ok(has_more || !is_whole)
}

/// Up to `limit` waiting entries, and whether there are more.
fn read_batch(db: &Connection, limit: usize) -> Result<(Vec<Pending>, bool), Fault> {
    let mut chains = db.prepare_cached(
        "SELECT chain, position, project, name FROM unindexed CROSS JOIN chains ON key = chain
         ORDER BY chain",
    )?;
    let mut entries =
        db.prepare_cached("SELECT entry FROM entries WHERE place BETWEEN ? AND ? ORDER BY place")?;
    let (mut batch, mut count, mut bytes) = (Vec::new(), 0, 0);
    let mut indexer = Indexer::default();
    for chain in chains.query_map([], |row| row.try_into())? {
        let (key, position, project, name): (i64, u32, i64, Option<String>) = chain?;
        let first = Place { chain: ChainKey(key), position: Position(position) };
        let mut pending = Pending { first, project, rows: Vec::new() };
        let mut found = entries.query((first.packed(), places_of(first.chain).1))?;
        while let Some(row) = found.next()? {
            if count >= limit || bytes >= BATCH_BYTES {
                batch.extend((!pending.rows.is_empty()).then_some(pending));
                return Ok((batch, true));
            }
            let json = row.get_ref(0)?.as_str().map_err(rusqlite::Error::from)?;
            (count, bytes) = (count + 1, bytes + json.len());
            let document = indexer.document(first.chain, name.as_deref(), &rows::entry(json)?);
            pending.rows.push((document.posting, rows::terms(&document, project)));
        }
        batch.push(pending);
    }
    Ok((batch, false))
}

/// Leaves out each chain that another process indexed or removed since it was read, and says
/// whether there was none.
fn write_batch(db: &Connection, batch: &[Pending]) -> Result<bool, Fault> {
    let mut waiting = db.prepare_cached("SELECT position FROM unindexed WHERE chain = ?")?;
    let mut current = Vec::new();
    for pending in batch {
        let Place { chain, position } = pending.first;
        if waiting.query_row([chain.0], |row| row.get(0)).optional()? != Some(position.0) {
            continue;
        }
        let count = pending.rows.len() as u32;
        let next = Place { chain, position: Position(position.0 + count) };
        execute(db, "DELETE FROM unindexed WHERE chain = ?", [chain.0])?;
        let sql = "INSERT INTO unindexed SELECT ?, ? FROM entries WHERE place = ?";
        execute(db, sql, (chain.0, next.position.0, next.packed()))?;
        let sql = "UPDATE projects SET documents = documents + ? WHERE key = ?";
        execute(db, sql, (count, pending.project))?;
        current.push(pending);
    }
    // Last and in order, because FTS5 starts a new segment whenever other writes come between.
    let mut insert = db.prepare_cached("INSERT INTO search (rowid, terms) VALUES (?, ?)")?;
    for (posting, terms) in current.iter().flat_map(|pending| &pending.rows) {
        insert.execute((posting.0, terms))?;
    }
    Ok(current.len() == batch.len())
}

/// Runs inside the transaction that removes the chain, while its entries are still there.
pub fn remove_chain(db: &Connection, chain: ChainKey) -> Result<(), Fault> {
    let (first, last) = Posting::bounds(chain);
    let removed =
        db.execute("DELETE FROM search WHERE rowid BETWEEN ? AND ?", (first.0, last.0))?;
    if removed > 0 {
        db.execute(
            "UPDATE projects SET documents = documents - ?
             WHERE key = (SELECT project FROM chains WHERE key = ?)",
            (removed as i64, chain.0),
        )?;
        // A delete only marks the rows. Their terms go when the index is rewritten.
        db.execute("INSERT INTO search (search) VALUES ('optimize')", [])?;
    }
    Ok(())
}
