//! The search index, in GIN.

use seqthink_core::model::{ChainKey, ProjectId};
use seqthink_core::store::{
    Budget, IndexedEntry, Matches, Pending, PendingEntry, Posting, SearchIndex, StoreResult,
    TermHash,
};
use tokio_postgres::Row;

use super::Fault;
use super::queries::read_place;
use super::session::Session;
use super::sql::{bytes, limit, project_key, sql, text};
use super::transaction::PostgresTransaction;
use crate::rows::{self, places_of, places_per_chain};

/// The index has one writer at a time. Writers of chains never take this lock.
pub const LOCK_INDEX: &str = "SELECT pg_advisory_xact_lock(1936815208, 2)::text";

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
    fn look_up_at_most(
        &mut self,
        project: Option<&ProjectId>,
        terms: &[&str],
        most: usize,
    ) -> StoreResult<Matches> {
        const DOCUMENTS: &str = concat!("SELECT coalesce(sum(count), 0)::bigint", in_scope!());
        const POSTINGS: &str = concat!(
            "WITH scope AS MATERIALIZED (SELECT project",
            in_scope!(),
            ") SELECT ARRAY(
                SELECT posting FROM seqthink.search
                WHERE terms && ARRAY(SELECT term || '@' || project FROM scope) LIMIT $3
            ) FROM unnest($2) WITH ORDINALITY AS asked (term, turn) ORDER BY turn"
        );
        let project = project.map(|id| bytes(&id.0));
        let terms: Vec<_> = terms.iter().map(|it| rows::terms(&[TermHash::of(it)], "")).collect();
        let session = self.session();
        session.queue(sql!(DOCUMENTS, project.clone()));
        session.queue(sql!(POSTINGS, project, terms, limit(most)));
        session.send(|replies| {
            let list =
                |row: Row| Ok(row.try_get::<_, Vec<_>>(0)?.into_iter().map(Posting).collect());
            let postings =
                replies.next().into_iter().flatten().map(list).collect::<Result<_, Fault>>()?;
            let documents = replies.flatten().next().map_or(Ok(0i64), |row| row.try_get(0))?;
            Ok(Matches { documents: documents.cast_unsigned(), postings })
        })
    }

    fn pending(&mut self, project: Option<&ProjectId>, budget: Budget) -> StoreResult<Pending> {
        // Hops from chain to chain in the queue, so another project's long chains cost one probe
        // each. Rows past the budget have no entry, and only show that more are waiting.
        const PENDING: &str = concat!(
            "WITH RECURSIVE queued (chain) AS (
                SELECT max(place) / $4 FROM seqthink.unindexed
                UNION ALL
                SELECT (SELECT max(place) / $4 FROM seqthink.unindexed WHERE place < chain * $4)
                FROM queued WHERE chain IS NOT NULL
            )
            SELECT place, name, CASE WHEN turn <= $2 AND earlier < $3 THEN entry END FROM (
                SELECT place, name, entry, row_number() OVER running AS turn,
                       sum(octet_length(entry)) OVER running - octet_length(entry) AS earlier
                FROM (
                    SELECT chain, place, name,
                           (SELECT entry FROM seqthink.entries WHERE place = u.place)
                    FROM queued, LATERAL (
                        SELECT place, name FROM (
                            SELECT name FROM seqthink.chains
                            WHERE key = chain AND ($1 IS NULL OR project + 0 = ",
            project_key!("$1"),
            ") LIMIT 1
                        ) c, LATERAL (
                            SELECT place FROM seqthink.unindexed
                            WHERE place >= chain * $4 AND place < (chain + 1) * $4
                            ORDER BY place LIMIT $2 + 1
                        ) places LIMIT $2 + 1
                    ) u LIMIT $2 + 1
                ) waiting WINDOW running AS (ORDER BY chain DESC, place)
            ) counted ORDER BY turn"
        );
        let (project, count) =
            (project.map(|id| bytes(&id.0)), limit(budget.entries).min(i64::MAX - 1));
        let sql = sql!(PENDING, project, count, limit(budget.bytes), places_per_chain());
        let found = self.session().select(sql, |row| {
            let Some(json) = row.try_get(2)? else { return Ok(None) };
            let name = row.try_get::<_, Option<_>>(1)?.map(text);
            Ok(Some(PendingEntry { place: read_place(row, 0)?, name, entry: rows::entry(json)? }))
        })?;
        let has_more = found.last().is_some_and(Option::is_none);
        Ok(Pending { entries: found.into_iter().flatten().collect(), has_more })
    }

    fn save(&mut self, entries: &[IndexedEntry]) -> StoreResult<()> {
        const SAVE: &str = "WITH
            done AS (DELETE FROM seqthink.unindexed WHERE place = ANY ($1) RETURNING place),
            new AS MATERIALIZED (
                SELECT posting, terms, (SELECT project FROM seqthink.chains WHERE key = place / $4)
                FROM unnest($1, $2, $3) AS given (place, posting, terms)
                WHERE (place IN (SELECT place FROM done)) IS TRUE
            ),
            added AS (
                INSERT INTO seqthink.search
                SELECT posting, string_to_array(rtrim(replace(terms, ' ', '@' || project || ' ')), ' ')
                FROM new
            )
            INSERT INTO seqthink.documents AS known SELECT project, count(*) FROM new GROUP BY project
            ON CONFLICT (project) DO UPDATE SET count = known.count + excluded.count";
        let places: Vec<_> = entries.iter().map(|it| it.posting.place().packed()).collect();
        let postings: Vec<_> = entries.iter().map(|it| it.posting.0).collect();
        let terms: Vec<_> = entries.iter().map(|it| rows::terms(&it.terms, " ")).collect();
        let session = self.session();
        session.queue(sql!(LOCK_INDEX));
        session.queue(sql!(SAVE, places, postings, terms, places_per_chain()));
        Ok(())
    }

    fn requeue(&mut self, chain: ChainKey) -> StoreResult<()> {
        remove_chain(self.session(), chain);
        let (first, last) = places_of(chain);
        self.session().queue(sql!(QUEUE_RANGE, first, last));
        Ok(())
    }

    fn requeue_all(&mut self) -> StoreResult<()> {
        let session = self.session();
        session.queue(sql!(LOCK_INDEX));
        session.queue(sql!("DELETE FROM seqthink.search"));
        session.queue(sql!("DELETE FROM seqthink.documents"));
        session.queue(sql!(QUEUE_RANGE, 0i64, i64::MAX));
        Ok(())
    }
}

const QUEUE_RANGE: &str = "INSERT INTO seqthink.unindexed
    SELECT place FROM seqthink.entries WHERE place BETWEEN $1 AND $2 ON CONFLICT DO NOTHING";

/// Takes a chain out of the index. Must run while its row still names the project that it was
/// indexed in.
pub fn remove_chain(session: &mut Session<'_>, chain: ChainKey) {
    const REMOVE: &str = "WITH
        removed AS (DELETE FROM seqthink.search WHERE posting BETWEEN $2 AND $3 RETURNING 1)
        UPDATE seqthink.documents SET count = count - (SELECT count(*) FROM removed)
        WHERE project = (SELECT project FROM seqthink.chains WHERE key = $1)";
    let (first, last) = Posting::bounds(chain);
    session.queue(sql!(LOCK_INDEX));
    session.queue(sql!(REMOVE, chain.0, first.0, last.0));
}
