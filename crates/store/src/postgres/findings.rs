//! The statements that read and write findings.

use seqthink_core::model::{ChainKey, Entry, Place};
use seqthink_core::store::{FileKey, FindingRow, FindingsBy, StatusChange};
use tokio_postgres::Row;

use super::fault::Fault;
use super::link::Link;
use super::sql::{Sql, bytes, limit, project_key, sql, text};
use crate::findings::{Upgrade, is_dead_end, numbers, parse};
use crate::rows::packed_range;

macro_rules! findings_where {
    ($($rest:expr),+) => {
        concat!(
            "SELECT serial, id, is_dead_end, label, label_key, place, number, at, author, withdrawn_by
             FROM seqthink.findings WHERE ",
            $($rest),+,
            " LIMIT $1"
        )
    };
}

// A `+ 0` keeps the planner off a broader index than the one that a statement is written for.
pub fn find(by: FindingsBy<'_>, count: usize) -> Sql {
    let limit = limit(count);
    match by {
        FindingsBy::Id(id) => {
            sql!(findings_where!("id = $2 ORDER BY serial + 0 DESC"), limit, id.bits())
        }
        FindingsBy::Steps(chain, steps) => {
            let text = findings_where!("place BETWEEN $2 AND $3 ORDER BY place DESC, serial DESC");
            let (first, last) = packed_range(chain, &steps);
            sql!(text, limit, first, last)
        }
        FindingsBy::Label(project, kind, key) => {
            let text = findings_where!(
                "project + 0 = ",
                project_key!("$2"),
                " AND is_dead_end = $3 AND label_key = $4 AND withdrawn_by IS NULL
                 ORDER BY serial + 0 DESC"
            );
            sql!(text, limit, bytes(&project.0), is_dead_end(kind), key)
        }
        FindingsBy::Files(project, keys) => {
            let text = findings_where!(
                "place = ANY (ARRAY (SELECT place FROM seqthink.finding_files WHERE key = ANY ($3)))
                 AND project + 0 = ",
                project_key!("$2"),
                " AND withdrawn_by IS NULL ORDER BY serial + 0 DESC"
            );
            sql!(text, limit, bytes(&project.0), numbers(keys))
        }
        FindingsBy::Project { project, kind, stand, before } => {
            let text = findings_where!(
                "project = ",
                project_key!("$2"),
                " AND is_dead_end = $3 AND (withdrawn_by IS NULL) = $4 AND serial < $5
                 ORDER BY serial DESC"
            );
            let before = before.map_or(i64::MAX, u64::cast_signed);
            sql!(text, limit, bytes(&project.0), is_dead_end(kind), stand, before)
        }
        FindingsBy::DeadEndsAfter(project, serial) => {
            let text = findings_where!(
                "project = ",
                project_key!("$2"),
                " AND is_dead_end AND serial > $3 ORDER BY serial"
            );
            sql!(text, limit, bytes(&project.0), serial.cast_signed())
        }
    }
}

pub fn read(row: &Row) -> Result<FindingRow, Fault> {
    Ok(parse((
        row.try_get(0)?,
        row.try_get(1)?,
        row.try_get(2)?,
        text(row.try_get(3)?),
        row.try_get(4)?,
        row.try_get(5)?,
        row.try_get(6)?,
        row.try_get(7)?,
        text(row.try_get(8)?),
        row.try_get(9)?,
    )))
}

pub fn add(chain: ChainKey, entry: &Entry) -> impl Iterator<Item = Sql> {
    const CHANGE: &str = "UPDATE seqthink.findings SET withdrawn_by = $1
        WHERE place = $2 AND id = coalesce($3, id) AND is_dead_end = coalesce($4, is_dead_end)
        AND (withdrawn_by IS NULL) != ($1 IS NULL)";
    let change = StatusChange::of(entry).map(|StatusChange { step, id, kind, withdrawn_by }| {
        sql!(
            CHANGE,
            withdrawn_by.map(|position| i64::from(position.0)),
            Place { chain, position: step }.packed(),
            id.map(|id| id.bits()),
            kind.map(is_dead_end),
        )
    });
    let files = insert_files(Place { chain, position: entry.position }, &FileKey::of(entry));
    FindingRow::of(chain, entry).map(|row| insert(&row)).chain(files).chain(change)
}

fn insert_files(place: Place, keys: &[FileKey]) -> Option<Sql> {
    const TEXT: &str = "INSERT INTO seqthink.finding_files SELECT unnest($1), $2";
    (!keys.is_empty()).then(|| sql!(TEXT, numbers(keys), place.packed()))
}

/// A dead end first locks its project's row until the commit, so their serials commit in order.
fn insert(row: &FindingRow) -> Sql {
    const TEXT: &str = "INSERT INTO seqthink.findings
        (id, is_dead_end, label, label_key, place, number, at, author, withdrawn_by, project)
        SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, project FROM seqthink.chains c WHERE key = $10
        AND (NOT $2 OR EXISTS (SELECT FROM seqthink.projects WHERE key = c.project FOR NO KEY UPDATE))";
    sql!(
        TEXT,
        row.finding.id.bits(),
        is_dead_end(row.finding.kind),
        bytes(&row.finding.label),
        row.label_key,
        row.place.packed(),
        i64::from(row.number.0),
        row.at.0,
        bytes(&row.author),
        row.withdrawn_by.map(|position| i64::from(position.0)),
        row.place.chain.0,
    )
}

/// Fills the tables from the marks of an older format.
pub fn upgrade(link: &mut Link) -> Result<(), Fault> {
    const STEPS: &str = "SELECT project, place, entry,
            (SELECT min(place) FROM seqthink.marks WHERE kind = 4 AND subject = e.place),
            (SELECT id FROM seqthink.chains WHERE key = e.place >> 20)
        FROM (SELECT DISTINCT project, place, at FROM seqthink.marks WHERE kind IN (1, 2)) m
        JOIN seqthink.entries e USING (place) ORDER BY at, place";
    const HEAD: &str = "SELECT head FROM seqthink.chains WHERE key = $1";
    const ENTRY: &str = "INSERT INTO seqthink.entries VALUES ($1, NULL, $2)";
    const SET_HEAD: &str = "UPDATE seqthink.chains SET head = $2 WHERE key = $1";
    const ROWS_PER_EXCHANGE: usize = 256;
    let steps = link.exchange(&[sql!(STEPS)])?.concat().into_iter().map(|it| {
        Ok::<_, Fault>((
            it.try_get(0)?,
            it.try_get(1)?,
            it.try_get(2)?,
            it.try_get(3)?,
            it.try_get(4)?,
        ))
    });
    let Upgrade { rows, files, entries, heads } = Upgrade::of(steps, |chain| {
        Ok(link.exchange(&[sql!(HEAD, chain)])?.concat().pop().ok_or(Fault::Closed)?.try_get(0)?)
    })?;
    let files = files.iter().filter_map(|(place, keys)| insert_files(*place, keys));
    let entries = entries.into_iter().map(|(place, entry)| sql!(ENTRY, place, entry));
    let heads = heads.into_iter().map(|(chain, head)| sql!(SET_HEAD, chain, head));
    let statements: Vec<_> =
        rows.iter().map(insert).chain(files).chain(entries).chain(heads).collect();
    for batch in statements.chunks(ROWS_PER_EXCHANGE) {
        link.exchange(batch)?;
    }
    link.script("DELETE FROM seqthink.marks WHERE kind IN (1, 2)")
}
