//! The vector index. It needs no extension, since core compares the vectors.

use std::ops::RangeInclusive;

use seqthink_core::model::{ChainKey, Place, ProjectId, Timestamp};
use seqthink_core::store::{Block, Claim, StoreResult, VectorIndex};
use tokio_postgres::Row;

use super::Fault;
use super::queries::read_place;
use super::search::LOCK_INDEX;
use super::session::Session;
use super::sql::{bytes, project_key, sql};
use super::transaction::PostgresTransaction;
use crate::rows::{places_of, places_per_chain};

impl VectorIndex for PostgresTransaction<'_> {
    fn model(&mut self) -> StoreResult<Option<String>> {
        let sql = sql!("SELECT name FROM seqthink.vector_model");
        Ok(self.session().select(sql, |row| Ok(row.try_get(0)?))?.pop())
    }

    fn reset(&mut self, model: &str) -> StoreResult<()> {
        const QUEUE_ALL: &str = "INSERT INTO seqthink.unembedded SELECT key FROM seqthink.chains
            ON CONFLICT (chain) DO UPDATE SET claimed_at = NULL";
        let session = self.session();
        session.queue(sql!(LOCK_INDEX));
        session.queue(sql!("DELETE FROM seqthink.vector_model"));
        session.queue(sql!("DELETE FROM seqthink.vectors"));
        session.queue(sql!("INSERT INTO seqthink.vector_model VALUES ($1)", model.to_owned()));
        session.queue(sql!(QUEUE_ALL));
        Ok(())
    }

    fn enqueue(&mut self, chains: &[ChainKey]) -> StoreResult<()> {
        const ENQUEUE: &str = "INSERT INTO seqthink.unembedded SELECT key FROM seqthink.chains
            WHERE key = ANY ($1) AND EXISTS (SELECT FROM seqthink.vector_model)
            ON CONFLICT DO NOTHING";
        let keys: Vec<_> = chains.iter().map(|chain| chain.0).collect();
        self.session().queue(sql!(LOCK_INDEX));
        self.session().queue(sql!(ENQUEUE, keys));
        Ok(())
    }

    fn next_queued(&mut self, busy: &RangeInclusive<Timestamp>) -> StoreResult<Option<ChainKey>> {
        const NEXT: &str = "SELECT chain FROM seqthink.unembedded
            WHERE (claimed_at BETWEEN $1 AND $2) IS NOT TRUE ORDER BY chain DESC LIMIT 1";
        let sql = sql!(NEXT, busy.start().0, busy.end().0);
        Ok(self.session().select(sql, |row| Ok(ChainKey(row.try_get(0)?)))?.pop())
    }

    fn claim(&mut self, claim: Claim, busy: &RangeInclusive<Timestamp>) -> StoreResult<bool> {
        const CLAIM: &str = "UPDATE seqthink.unembedded SET claimed_at = $1
            WHERE chain = $2 AND (claimed_at BETWEEN $3 AND $4) IS NOT TRUE RETURNING 1";
        let sql = sql!(CLAIM, claim.at.0, claim.chain.0, busy.start().0, busy.end().0);
        Ok(!self.session().select(sql, |_| Ok(()))?.is_empty())
    }

    fn save_block(&mut self, claim: Claim, block: &Block, next: Place) -> StoreResult<()> {
        const SAVE: &str = "WITH released AS (
                DELETE FROM seqthink.unembedded WHERE chain = $1 AND claimed_at = $2 RETURNING 1
            )
            INSERT INTO seqthink.vectors SELECT $3, $4, $5 FROM released ON CONFLICT (place)
            DO UPDATE SET sketches = excluded.sketches, vectors = excluded.vectors RETURNING 1";
        const REQUEUE: &str =
            "INSERT INTO seqthink.unembedded SELECT $1 FROM seqthink.entries WHERE place = $2";
        let Block { start, vectors, sketches } = block.clone();
        let session = self.session();
        session.queue(sql!(LOCK_INDEX));
        let save = sql!(SAVE, claim.chain.0, claim.at.0, start.packed(), sketches, vectors);
        if !session.select(save, |_| Ok(()))?.is_empty() {
            session.queue(sql!(REQUEUE, claim.chain.0, next.packed()));
        }
        Ok(())
    }

    fn last_block(&mut self, chain: ChainKey) -> StoreResult<Option<Block>> {
        const LAST: &str = "SELECT place, vectors, sketches FROM seqthink.vectors
            WHERE place BETWEEN $1 AND $2 ORDER BY place DESC LIMIT 1";
        let (first, last) = places_of(chain);
        Ok(self.session().select(sql!(LAST, first, last), read_block)?.pop())
    }

    fn blocks(&mut self, starts: &[Place]) -> StoreResult<Vec<Block>> {
        const BLOCKS: &str =
            "SELECT place, vectors, sketches FROM seqthink.vectors WHERE place = ANY ($1)";
        let starts: Vec<_> = starts.iter().map(|start| start.packed()).collect();
        self.session().select(sql!(BLOCKS, starts), read_block)
    }

    fn scan(
        &mut self,
        project: Option<&ProjectId>,
        visit: &mut dyn FnMut(Place, &[u8]),
    ) -> StoreResult<()> {
        // The OFFSET keeps the planner to one look-up a chain.
        const IN_PROJECT: &str = concat!(
            "SELECT place, sketches FROM seqthink.chains, LATERAL (
                SELECT place, sketches FROM seqthink.vectors
                WHERE place >= key * $2 AND place < (key + 1) * $2 OFFSET 0
            ) own WHERE project = ",
            project_key!("$1")
        );
        let sql = match project {
            Some(id) => sql!(IN_PROJECT, bytes(&id.0), places_per_chain()),
            None => sql!("SELECT place, sketches FROM seqthink.vectors"),
        };
        let visited = self.session().select(sql, |row| {
            visit(read_place(row, 0)?, row.try_get(1)?);
            Ok(())
        });
        visited.map(drop)
    }
}

fn read_block(row: &Row) -> Result<Block, Fault> {
    Ok(Block { start: read_place(row, 0)?, vectors: row.try_get(1)?, sketches: row.try_get(2)? })
}

/// Must run under the index's lock.
pub fn remove_chain(session: &mut Session<'_>, chain: ChainKey) {
    let (first, last) = places_of(chain);
    session.queue(sql!("DELETE FROM seqthink.vectors WHERE place BETWEEN $1 AND $2", first, last));
    session.queue(sql!("DELETE FROM seqthink.unembedded WHERE chain = $1", chain.0));
}
