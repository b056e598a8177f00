//! The statements that read chains, entries and marks, and how their rows are read.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use seqthink_core::model::{
    Chain, ChainKey, Head, Mark, MarkKind, Place, Position, Project, StepNumber,
};
use seqthink_core::store::{ChainBy, ChainOrder, ChainQuery, MarkBy, NewChain, PAGE_BYTES};
use seqthink_core::text::json;
use tokio_postgres::Row;

use super::Fault;
use super::sql::{Sql, bytes, limit, project_key, sql, text};
use crate::rows::{ChainRow, MarkRow, is_labelled_with_id, packed_range, places_of};

/// The last is the serial of the project's latest dead end, which spares a step a round trip.
macro_rules! chain_columns {
    () => {
        "c.key, c.id, (SELECT id FROM seqthink.projects WHERE key = c.project), c.name,
         c.continues, c.head, c.recency,
         (SELECT coalesce(max(serial), 0) FROM seqthink.findings
          WHERE project = c.project AND is_dead_end)"
    };
}

macro_rules! chains_where {
    ($($rest:expr),+) => {
        concat!("SELECT ", chain_columns!(), " FROM seqthink.chains c WHERE ", $($rest),+)
    };
}

// A `+ 0` keeps the planner off a broader index than the one that a statement is written for.

/// One statement for a project, whose id is `$1`, and one for every project.
macro_rules! chains_in {
    ($project:expr, $rest:literal) => {
        match $project {
            Some(_) => chains_where!("c.project = ", project_key!("$1"), " AND ", $rest),
            None => chains_where!($rest),
        }
    };
}

macro_rules! chain_where {
    ($is_locking:expr, $($condition:expr),+) => {
        if $is_locking {
            chains_where!($($condition),+, " FOR NO KEY UPDATE")
        } else {
            chains_where!($($condition),+)
        }
    };
}

macro_rules! marks_where {
    ($($rest:expr),+) => {
        concat!("SELECT subject, place, at, number, label FROM seqthink.marks WHERE ", $($rest),+)
    };
}

pub const PROJECTS: &str = "SELECT id, label FROM seqthink.projects p
    WHERE (SELECT true FROM seqthink.chains WHERE project = p.key LIMIT 1) ORDER BY id";
pub const ENTRIES_AT: &str = "SELECT place, entry FROM seqthink.entries WHERE place = ANY ($1)";
pub const RENAME: &str = "UPDATE seqthink.chains SET name = $2 WHERE key = $1";

pub fn chain(by: ChainBy<'_>, is_locking: bool) -> Sql {
    match by {
        ChainBy::Key(key) => sql!(chain_where!(is_locking, "c.key = $1"), key.0),
        ChainBy::Id(id) => sql!(chain_where!(is_locking, "c.id = $1"), id.to_string()),
        ChainBy::Name(project, name) => sql!(
            chain_where!(
                is_locking,
                "c.name IS NOT NULL AND sha256(c.name) = sha256($2) AND c.project + 0 = ",
                project_key!("$1")
            ),
            bytes(&project.0),
            bytes(name)
        ),
    }
}

/// Locks chains in the order of their keys, so that two such statements cannot deadlock.
pub fn reserve(chains: &[ChainBy<'_>]) -> Sql {
    const TEXT: &str = chains_where!(
        "c.key = ANY ($1 || ARRAY(SELECT key FROM seqthink.chains WHERE id = ANY ($2)) || ARRAY(
            SELECT (SELECT key FROM seqthink.chains
                    WHERE name IS NOT NULL AND sha256(name) = sha256(wanted) AND project + 0 = ",
        project_key!("project_id"),
        ") FROM unnest($3, $4) AS named (project_id, wanted)
        )) ORDER BY c.key FOR NO KEY UPDATE"
    );
    let (mut keys, mut ids, mut projects, mut names) = (vec![], vec![], vec![], vec![]);
    for by in chains {
        match by {
            ChainBy::Key(key) => keys.push(key.0),
            ChainBy::Id(id) => ids.push(id.to_string()),
            ChainBy::Name(project, name) => {
                projects.push(bytes(&project.0));
                names.push(bytes(name));
            }
        }
    }
    sql!(TEXT, keys, ids, projects, names)
}

pub fn chains(query: &ChainQuery<'_>) -> Sql {
    let (project, limit) = (query.project.map(|id| bytes(&id.0)), limit(query.limit));
    match query.order {
        ChainOrder::Recent { before } => {
            let (at, key) = before.map_or((i64::MAX, i64::MAX), |(at, key)| (at.0, key.0));
            let text = chains_in!(
                project,
                "c.period <= $3 >> 16 AND (c.recency, c.key) < ($3, $4)
                 ORDER BY c.period DESC, c.recency DESC, c.key DESC LIMIT $2"
            );
            sql!(text, project, limit, at, key)
        }
        ChainOrder::Created { after } => {
            let text = chains_in!(project, "c.key > $3 ORDER BY c.key LIMIT $2");
            sql!(text, project, limit, after.map_or(0, |key| key.0))
        }
        ChainOrder::Id { from, to } => {
            let text = chains_in!(project, "c.id BETWEEN $3 AND $4 ORDER BY c.id LIMIT $2");
            sql!(text, project, limit, from.to_string(), to.to_string())
        }
    }
}

/// Takes no lock on a project that is already there as it should be.
pub fn create_project(project: &Project) -> Sql {
    const TEXT: &str = "INSERT INTO seqthink.projects (id, label) SELECT $1, $2
        WHERE NOT EXISTS (SELECT FROM seqthink.projects WHERE sha256(id) = sha256($1) AND label = $2)
        ON CONFLICT (sha256(id)) DO UPDATE SET label = $2";
    sql!(TEXT, bytes(&project.id.0), bytes(&project.label))
}

pub fn create_chain(new: &NewChain<'_>) -> Sql {
    const TEXT: &str = concat!(
        "INSERT INTO seqthink.chains AS c (project, id, name, continues, head) VALUES (",
        project_key!("$1"),
        ", $2, $3, $4, $5) RETURNING ",
        chain_columns!()
    );
    let (name, continues) = (new.name.map(bytes), new.continues.map(|id| id.to_string()));
    sql!(
        TEXT,
        bytes(&new.project.id.0),
        new.id.to_string(),
        name,
        continues,
        json(&Head::default())
    )
}

/// Walks from one entry to the next, so that the server too stops once the page is full.
pub fn entries(chain: ChainKey, range: &RangeInclusive<Position>) -> Sql {
    const TEXT: &str = "WITH RECURSIVE page (place, entry, earlier) AS (
            (SELECT place, entry, 0 FROM seqthink.entries WHERE place BETWEEN $1 AND $2
             ORDER BY place LIMIT 1)
            UNION ALL
            SELECT place + 1, (SELECT entry FROM seqthink.entries WHERE place = page.place + 1),
                   earlier + octet_length(entry)
            FROM page WHERE place < $2 AND earlier + octet_length(entry) < $3
        )
        SELECT entry FROM page WHERE entry IS NOT NULL ORDER BY place";
    let (first, last) = packed_range(chain, range);
    sql!(TEXT, first, last, limit(PAGE_BYTES))
}

pub fn numbered(chain: ChainKey, number: StepNumber, count: usize) -> Sql {
    // A partial index serves only a statement that spells out its condition.
    static TEXT: LazyLock<String> = LazyLock::new(|| {
        let (_, position_mask) = places_of(ChainKey(0));
        format!(
            "SELECT place FROM (
            (SELECT place FROM seqthink.entries
             WHERE number = $1 AND number <> place & {position_mask} AND place BETWEEN $2 AND $3
             ORDER BY place DESC LIMIT $4)
            UNION ALL
            SELECT place FROM seqthink.entries WHERE place = least($2 + $1, $3) AND number = $1
        ) found ORDER BY place DESC LIMIT $4"
        )
    });
    let (first, last) = places_of(chain);
    sql!(&TEXT, i64::from(number.0), first, last, limit(count))
}

pub fn marks(kind: MarkKind, by: MarkBy<'_>, count: usize) -> Sql {
    let (kind, limit) = (kind as i64, limit(count));
    match by {
        MarkBy::Subject(chain, subjects) => {
            let text = marks_where!(
                "kind = $1 AND subject BETWEEN $3 AND $4 ORDER BY subject DESC, place DESC LIMIT $2"
            );
            let (first, last) = packed_range(chain, &subjects);
            sql!(text, kind, limit, first, last)
        }
        MarkBy::Project { project, before } => {
            let text = marks_where!(
                "kind = $1 AND project = ",
                project_key!("$3"),
                " AND (at, place) < ($4, $5) ORDER BY at DESC, place DESC LIMIT $2"
            );
            let (at, place) = before.map_or((i64::MAX, 0), |(at, it)| (at.0, it.packed()));
            sql!(text, kind, limit, bytes(&project.0), at, place)
        }
        MarkBy::LabelPrefix(prefix) => {
            static TEXT: LazyLock<String> = LazyLock::new(|| {
                format!(
                    marks_where!(
                        "{} AND kind + 0 = $1 AND label >= $3 AND label < $4 ORDER BY label LIMIT $2"
                    ),
                    is_labelled_with_id()
                )
            });
            // No character starts with this byte.
            sql!(&TEXT, kind, limit, bytes(prefix), [prefix.as_bytes(), &[0xff]].concat())
        }
    }
}

/// A chain, and the serial of its project's latest dead end.
pub fn read_chain(row: &Row) -> Result<(Chain, u64), Fault> {
    let columns = ChainRow {
        key: row.try_get(0)?,
        id: row.try_get(1)?,
        project: text(row.try_get(2)?),
        name: row.try_get::<_, Option<_>>(3)?.map(text),
        continues: row.try_get(4)?,
        head: row.try_get(5)?,
        recency: row.try_get(6)?,
    };
    Ok((columns.parse()?, row.try_get::<_, i64>(7)?.cast_unsigned()))
}

pub fn read_mark(kind: MarkKind, row: &Row) -> Result<Mark, Fault> {
    let columns = MarkRow {
        subject: row.try_get(0)?,
        place: row.try_get(1)?,
        at: row.try_get(2)?,
        number: row.try_get(3)?,
        label: text(row.try_get(4)?),
    };
    Ok(columns.parse(kind))
}

pub fn read_place(row: &Row, column: usize) -> Result<Place, Fault> {
    Ok(Place::unpack(row.try_get(column)?))
}
