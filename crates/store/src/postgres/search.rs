//! The search index, in GIN.

use std::collections::BTreeMap;

use seqthink_core::model::{ChainKey, ProjectId};
use seqthink_core::search::{Indexer, Matches, Posting, SearchIndex};
use seqthink_core::store::StoreResult;
use tokio_postgres::Row;

use super::Fault;
use super::queries::read_place;
use super::session::Session;
use super::sql::{bytes, limit, project_key, sql, text};
use super::transaction::PostgresTransaction;
use crate::rows;

/// A batch ends past this many bytes of entries, which bounds how long others wait for the index.
const BATCH_BYTES: i64 = 1 << 20;

/// The index has one writer at a time. Writers of chains never take this lock.
macro_rules! lock_index {
    () => {
        "SELECT pg_advisory_xact_lock(1936815208, 2)::text"
    };
}

/// The projects with the id `$1`, or all if that is null.
macro_rules! in_scope {
    () => {
        concat!(
            " FROM seqthink.documents WHERE count > 0 AND ($1 IS NULL OR project = ",
            project_key!("$1"),
            ")"
        )
    };
}

impl SearchIndex for PostgresTransaction<'_> {
    fn look_up(&mut self, project: Option<&ProjectId>, terms: &[&str]) -> StoreResult<Matches> {
        const DOCUMENTS: &str = concat!("SELECT coalesce(sum(count), 0)::bigint", in_scope!());
        const POSTINGS: &str = concat!(
            "WITH scope AS MATERIALIZED (SELECT project",
            in_scope!(),
            ") SELECT ARRAY(
                SELECT posting FROM seqthink.search
                WHERE terms && ARRAY(SELECT term || '@' || project FROM scope)
            ) FROM unnest($2) WITH ORDINALITY AS asked (term, turn) ORDER BY turn"
        );
        let project = project.map(|id| bytes(&id.0));
        // Text cannot hold a NUL, and no term has either that or a space.
        let terms: Vec<_> = terms.iter().map(|term| term.replace('\0', " ")).collect();
        let session = self.session();
        session.queue(sql!(DOCUMENTS, project.clone()));
        session.queue(sql!(POSTINGS, project, terms));
        session.send(|replies| {
            let list =
                |row: Row| Ok(row.try_get::<_, Vec<_>>(0)?.into_iter().map(Posting).collect());
            let postings =
                replies.next().into_iter().flatten().map(list).collect::<Result<_, Fault>>()?;
            let documents = replies.flatten().next().map_or(Ok(0i64), |row| row.try_get(0))?;
            Ok(Matches { documents: documents.cast_unsigned(), postings })
        })
    }
}

#[derive(Default)]
struct Batch {
    places: Vec<i64>,
    postings: Vec<i64>,
    terms: Vec<String>,
    /// How many entries each project has here.
    counts: BTreeMap<i64, i64>,
    has_more: bool,
    indexer: Indexer,
}

impl Batch {
    /// The last row has no entry if it is there only to show that more are waiting.
    fn add(&mut self, row: &Row) -> Result<(), Fault> {
        let Some(json) = row.try_get(1)? else {
            self.has_more = true;
            return Ok(());
        };
        let (place, project) = (read_place(row, 0)?, row.try_get(2)?);
        let name = row.try_get::<_, Option<_>>(3)?.map(text);
        let document = self.indexer.document(place.chain, name.as_deref(), &rows::entry(json)?);
        self.places.push(place.packed());
        self.postings.push(document.posting.0);
        self.terms.push(rows::terms(&document, project));
        *self.counts.entry(project).or_default() += 1;
        Ok(())
    }
}

/// Waits for another process's batch, so that `false` means that every entry can be found.
pub fn index_pending(mut session: Session<'_>, count: usize) -> StoreResult<bool> {
    const LOCK_IF_PENDING: &str =
        concat!(lock_index!(), " WHERE (SELECT min(place) FROM seqthink.unindexed) IS NOT NULL");
    const PENDING: &str = "SELECT place, CASE WHEN turn <= $1 AND earlier < $2 THEN entry END,
            (SELECT project FROM seqthink.chains WHERE key = place >> 20),
            (SELECT name FROM seqthink.chains WHERE key = place >> 20)
        FROM (
            SELECT place, entry, row_number() OVER running AS turn,
                   sum(octet_length(entry)) OVER running - octet_length(entry) AS earlier
            FROM (
                SELECT place, (SELECT entry FROM seqthink.entries WHERE place = u.place)
                FROM seqthink.unindexed u ORDER BY place LIMIT $1 + 1
            ) waiting WINDOW running AS (ORDER BY place)
        ) counted";
    const SAVE: &str = "WITH
        done AS (DELETE FROM seqthink.unindexed WHERE place = ANY ($1)),
        added AS (
            INSERT INTO seqthink.search
            SELECT posting, string_to_array(terms, ' ') FROM unnest($2, $3) AS new (posting, terms)
        )
        INSERT INTO seqthink.documents AS known SELECT * FROM unnest($4, $5)
        ON CONFLICT (project) DO UPDATE SET count = known.count + excluded.count";

    session.queue(sql!(LOCK_IF_PENDING));
    session.queue(sql!(PENDING, limit(count).min(BATCH_BYTES), BATCH_BYTES));
    let batch = session.send(|replies| {
        let (mut batch, pending) = (Batch::default(), replies.next().unwrap_or_default());
        if replies.next().is_some_and(|locked| !locked.is_empty()) {
            pending.iter().try_for_each(|row| batch.add(row))?;
        }
        Ok(batch)
    })?;
    if !batch.places.is_empty() {
        let (projects, counts): (Vec<_>, Vec<_>) = batch.counts.into_iter().unzip();
        session.queue(sql!(SAVE, batch.places, batch.postings, batch.terms, projects, counts));
        session.commit()?;
    }
    Ok(batch.has_more)
}

/// Comes first in the transaction that removes the chain.
pub fn remove_chain(session: &mut Session<'_>, chain: ChainKey) {
    const REMOVE: &str = "WITH
        removed AS (DELETE FROM seqthink.search WHERE posting BETWEEN $2 AND $3 RETURNING 1)
        UPDATE seqthink.documents SET count = count - (SELECT count(*) FROM removed)
        WHERE project = (SELECT project FROM seqthink.chains WHERE key = $1)";
    let (first, last) = Posting::bounds(chain);
    session.queue(sql!(lock_index!()));
    session.queue(sql!(REMOVE, chain.0, first.0, last.0));
}
