//! The vector index.

use std::ops::RangeInclusive;

use rusqlite::{Connection, OptionalExtension};
use seqthink_core::model::{ChainKey, Place, ProjectId, Timestamp};
use seqthink_core::store::{Block, Claim, StoreResult, VectorIndex};

use super::Fault;
use super::transaction::{SqliteTransaction, execute};
use crate::rows::{places_of, places_per_chain};

impl VectorIndex for SqliteTransaction<'_> {
    fn model(&mut self) -> StoreResult<Option<String>> {
        self.store.run(|db| {
            let mut select = db.prepare_cached("SELECT name FROM vector_model")?;
            Ok(select.query_row([], |row| row.get(0)).optional()?)
        })
    }

    fn reset(&mut self, model: &str) -> StoreResult<()> {
        self.store.run(|db| {
            db.execute_batch(
                "DELETE FROM vector_model; DELETE FROM vectors; DELETE FROM sketches;
                 INSERT OR REPLACE INTO unembedded (chain) SELECT key FROM chains",
            )?;
            execute(db, "INSERT INTO vector_model VALUES (?)", [model])
        })
    }

    fn enqueue(&mut self, chains: &[ChainKey]) -> StoreResult<()> {
        let sql = "INSERT OR IGNORE INTO unembedded (chain)
                   SELECT key FROM vector_model CROSS JOIN chains WHERE key = ?";
        self.store.run(|db| chains.iter().try_for_each(|chain| execute(db, sql, [chain.0])))
    }

    fn next_queued(&mut self, busy: &RangeInclusive<Timestamp>) -> StoreResult<Option<ChainKey>> {
        let sql = "SELECT chain FROM unembedded WHERE (claimed_at BETWEEN ? AND ?) IS NOT TRUE
                   ORDER BY chain DESC LIMIT 1";
        self.store.run(|db| {
            let busy = (busy.start().0, busy.end().0);
            Ok(db.prepare_cached(sql)?.query_row(busy, |row| row.get(0)).optional()?.map(ChainKey))
        })
    }

    fn claim(&mut self, claim: Claim, busy: &RangeInclusive<Timestamp>) -> StoreResult<bool> {
        let sql = "UPDATE unembedded SET claimed_at = ?
                   WHERE chain = ? AND (claimed_at BETWEEN ? AND ?) IS NOT TRUE";
        let values = (claim.at.0, claim.chain.0, busy.start().0, busy.end().0);
        self.store.run(|db| Ok(db.prepare_cached(sql)?.execute(values)? == 1))
    }

    fn save_block(&mut self, claim: Claim, block: &Block, next: Place) -> StoreResult<()> {
        self.store.run(|db| {
            let release = "DELETE FROM unembedded WHERE chain = ? AND claimed_at = ?";
            if db.prepare_cached(release)?.execute((claim.chain.0, claim.at.0))? == 0 {
                return Ok(());
            }
            let start = block.start.packed();
            execute(db, "INSERT OR REPLACE INTO vectors VALUES (?, ?)", (start, &block.vectors))?;
            execute(db, "INSERT OR REPLACE INTO sketches VALUES (?, ?)", (start, &block.sketches))?;
            let requeue = "INSERT INTO unembedded (chain) SELECT ? FROM entries WHERE place = ?";
            execute(db, requeue, (claim.chain.0, next.packed()))
        })
    }

    fn last_block(&mut self, chain: ChainKey) -> StoreResult<Option<Block>> {
        self.store.run(|db| last_block_in(db, places_of(chain)))
    }

    fn blocks(&mut self, starts: &[Place]) -> StoreResult<Vec<Block>> {
        self.store.run(|db| {
            let found = starts.iter().map(|it| last_block_in(db, (it.packed(), it.packed())));
            found.filter_map(Result::transpose).collect()
        })
    }

    fn scan(
        &mut self,
        project: Option<&ProjectId>,
        visit: &mut dyn FnMut(Place, &[u8]),
    ) -> StoreResult<()> {
        // The IN sorts the keys, so that each page of sketches is read once.
        let sql = "SELECT place, sketches FROM chains CROSS JOIN sketches
                   ON place BETWEEN key * ?2 AND key * ?2 + ?2 - 1
                   WHERE key IN (SELECT key FROM chains WHERE project IN (
                       SELECT key FROM projects WHERE ?1 IS NULL OR id = ?1
                   ))";
        self.store.run(|db| {
            let mut select = db.prepare_cached(sql)?;
            let mut rows = select.query((project.map(|id| &id.0), places_per_chain()))?;
            while let Some(row) = rows.next()? {
                let sketches = row.get_ref(1)?.as_blob().map_err(rusqlite::Error::from)?;
                visit(Place::unpack(row.get(0)?), sketches);
            }
            Ok(())
        })
    }
}

fn last_block_in(db: &Connection, places: (i64, i64)) -> Result<Option<Block>, Fault> {
    let sql = "SELECT place, vectors, sketches FROM vectors CROSS JOIN sketches USING (place)
               WHERE place BETWEEN ? AND ? ORDER BY place DESC LIMIT 1";
    let row = db.prepare_cached(sql)?.query_row(places, |row| row.try_into()).optional()?;
    Ok(row.map(|(start, vectors, sketches)| Block {
        start: Place::unpack(start),
        vectors,
        sketches,
    }))
}

pub fn remove_chain(db: &Connection, chain: ChainKey) -> Result<(), Fault> {
    execute(db, "DELETE FROM vectors WHERE place BETWEEN ? AND ?", places_of(chain))?;
    execute(db, "DELETE FROM sketches WHERE place BETWEEN ? AND ?", places_of(chain))?;
    execute(db, "DELETE FROM unembedded WHERE chain = ?", [chain.0])
}
