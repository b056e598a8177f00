//! The search index, in FTS5.

use rusqlite::{Connection, OptionalExtension};
use seqthink_core::model::{ChainKey, Place, Position, ProjectId};
use seqthink_core::search::match_pending;
use seqthink_core::store::{
    Budget, IndexedEntry, Matches, Pending, PendingEntry, Posting, SearchIndex, Store, StoreResult,
    TermHash,
};

use super::Fault;
use super::transaction::{SqliteTransaction, execute};
use crate::rows::{self, places_of};

/// Up to this many projects are read one by one, which is faster than a prefix query over all.
const FEW_PROJECTS: usize = 16;

impl SearchIndex for SqliteTransaction<'_> {
    fn look_up_at_most(
        &mut self,
        project: Option<&ProjectId>,
        terms: &[&str],
        most: usize,
    ) -> StoreResult<Matches> {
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
                    let pattern = format!("\"{}{ending}", rows::terms(&[TermHash::of(term)], "@"));
                    let room = most - postings.len();
                    for posting in statement.query_map([pattern], |row| row.get(0))?.take(room) {
                        postings.push(Posting(posting?));
                    }
                }
            }
            let documents = projects.iter().map(|(_, count)| count.unsigned_abs()).sum();
            Ok(Matches { documents, postings })
        })
    }

    fn look_up(&mut self, project: Option<&ProjectId>, terms: &[&str]) -> StoreResult<Matches> {
        let mut matches = self.look_up_at_most(project, terms, usize::MAX)?;
        if self.store.is_read_only() {
            match_pending(self, project, terms, &mut matches)?;
        }
        Ok(matches)
    }

    fn pending(&mut self, project: Option<&ProjectId>, budget: Budget) -> StoreResult<Pending> {
        self.store.run(|db| {
            let mut chains = db.prepare_cached(
                "SELECT chain, position, name FROM unindexed CROSS JOIN chains ON key = chain
                 WHERE ?1 IS NULL OR project = (SELECT key FROM projects WHERE id = ?1)
                 ORDER BY chain DESC",
            )?;
            let mut stored = db.prepare_cached(
                "SELECT place, entry FROM entries WHERE place BETWEEN ? AND ? ORDER BY place",
            )?;
            let (mut entries, mut bytes) = (Vec::new(), 0);
            for chain in chains.query_map([project.map(|id| &id.0)], |row| row.try_into())? {
                let (key, position, name): (i64, u32, Option<String>) = chain?;
                let first = Place { chain: ChainKey(key), position: Position(position) };
                let mut found = stored.query((first.packed(), places_of(first.chain).1))?;
                while let Some(row) = found.next()? {
                    if entries.len() >= budget.entries || bytes >= budget.bytes {
                        return Ok(Pending { entries, has_more: true });
                    }
                    let json = row.get_ref(1)?.as_str().map_err(rusqlite::Error::from)?;
                    bytes += json.len();
                    let (place, entry) = (Place::unpack(row.get(0)?), rows::entry(json)?);
                    entries.push(PendingEntry { place, name: name.clone(), entry });
                }
            }
            Ok(Pending { entries, has_more: false })
        })
    }

    fn save(&mut self, entries: &[IndexedEntry]) -> StoreResult<()> {
        self.store.run(|db| {
            let chains =
                entries.chunk_by(|a, b| a.posting.place().chain == b.posting.place().chain);
            let taken: Vec<_> = chains.map(|it| dequeue(db, it)).collect::<Result<_, _>>()?;
            // Last and in order, because FTS5 starts a new segment whenever other writes come between.
            let mut insert =
                db.prepare_cached("INSERT INTO search (rowid, terms) VALUES (?, ?)")?;
            for (project, entries) in taken.into_iter().flatten() {
                let ending = format!("@{project} ");
                for entry in entries {
                    insert.execute((entry.posting.0, rows::terms(&entry.terms, &ending)))?;
                }
            }
            Ok(())
        })
    }

    fn requeue(&mut self, chain: ChainKey) -> StoreResult<()> {
        self.store.run(|db| {
            remove_chain(db, chain)?;
            execute(
                db,
                "INSERT OR REPLACE INTO unindexed VALUES (?, ?)",
                (chain.0, Position::FIRST.0),
            )
        })
    }

    fn requeue_all(&mut self) -> StoreResult<()> {
        self.store.run(|db| {
            execute(db, "INSERT INTO search (search) VALUES ('delete-all')", [])?;
            execute(db, "UPDATE projects SET documents = 0", [])?;
            execute(
                db,
                "INSERT OR REPLACE INTO unindexed SELECT key, ? FROM chains",
                [Position::FIRST.0],
            )
        })
    }
}

/// Takes a run of one chain's entries off the queue, and counts them as documents. Gives the key of
/// their project and those that were still pending, if any were.
fn dequeue<'a>(
    db: &Connection,
    entries: &'a [IndexedEntry],
) -> Result<Option<(i64, &'a [IndexedEntry])>, Fault> {
    let Some(last) = entries.last().map(|it| it.posting.place()) else { return Ok(None) };
    let sql =
        "SELECT position, project FROM unindexed CROSS JOIN chains ON key = chain WHERE chain = ?";
    let queued = db.prepare_cached(sql)?.query_row([last.chain.0], |row| row.try_into());
    let Some((first, project)): Option<(u32, i64)> = queued.optional()? else { return Ok(None) };
    let Some(start) = entries.iter().position(|it| it.posting.place().position.0 == first) else {
        return Ok(None);
    };
    let (entries, next) = (&entries[start..], Place { position: last.position.next(), ..last });
    execute(db, "DELETE FROM unindexed WHERE chain = ?", [last.chain.0])?;
    let sql = "INSERT INTO unindexed SELECT ?, ? FROM entries WHERE place = ?";
    execute(db, sql, (last.chain.0, next.position.0, next.packed()))?;
    let sql = "UPDATE projects SET documents = documents + ? WHERE key = ?";
    execute(db, sql, (entries.len() as i64, project))?;
    Ok(Some((project, entries)))
}

/// Takes a chain out of the index. Must run while its row still names the project that it was
/// indexed in.
pub fn remove_chain(db: &Connection, chain: ChainKey) -> Result<(), Fault> {
    let (first, last) = Posting::bounds(chain);
    let removed =
        db.execute("DELETE FROM search WHERE rowid BETWEEN ? AND ?", (first.0, last.0))?;
    let sql = "UPDATE projects SET documents = documents - ?
               WHERE key = (SELECT project FROM chains WHERE key = ?)";
    execute(db, sql, (removed as i64, chain.0))
}
