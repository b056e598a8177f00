//! The table of findings.

use rusqlite::{Connection, Params, params};
use seqthink_core::model::{ChainKey, Entry, Place};
use seqthink_core::store::{FileKey, FindingRow, FindingsBy, StatusChange};
use seqthink_core::text::json;

use super::fault::Fault;
use crate::findings::{Upgrade, is_dead_end, numbers, parse};
use crate::rows::packed_range;

macro_rules! findings_where {
    ($($rest:literal),+) => {
        concat!(
            "SELECT serial, id, is_dead_end, label, label_key, place, number, at, author, withdrawn_by
             FROM findings WHERE ",
            $($rest),+
        )
    };
}

macro_rules! in_project {
    ($rest:literal) => {
        findings_where!("project = (SELECT key FROM projects WHERE id = ?) AND ", $rest)
    };
}

pub fn find(db: &Connection, by: FindingsBy<'_>, limit: usize) -> Result<Vec<FindingRow>, Fault> {
    match by {
        FindingsBy::Id(id) => {
            select(db, findings_where!("id = ? ORDER BY serial DESC"), [id.bits()], limit)
        }
        FindingsBy::Steps(chain, steps) => {
            let sql = findings_where!("place BETWEEN ? AND ? ORDER BY place DESC, serial DESC");
            select(db, sql, packed_range(chain, &steps), limit)
        }
        FindingsBy::Label(project, kind, key) => {
            let sql = in_project!(
                "is_dead_end = ? AND label_key = ? AND withdrawn_by IS NULL ORDER BY serial DESC"
            );
            select(db, sql, (&project.0, is_dead_end(kind), key), limit)
        }
        FindingsBy::Files(project, keys) => {
            // Each `+` keeps the planner from reading all of the project's findings.
            let sql = findings_where!(
                "place IN (SELECT place FROM finding_files WHERE key IN (SELECT value FROM json_each(?)))
                 AND +project = (SELECT key FROM projects WHERE id = ?)
                 AND withdrawn_by IS NULL ORDER BY +serial DESC"
            );
            select(db, sql, (json(&numbers(keys)), &project.0), limit)
        }
        FindingsBy::Project { project, kind, stand, before } => {
            let sql = in_project!(
                "is_dead_end = ? AND (withdrawn_by IS NULL) = ? AND serial < ? ORDER BY serial DESC"
            );
            let before = before.map_or(i64::MAX, u64::cast_signed);
            select(db, sql, (&project.0, is_dead_end(kind), stand, before), limit)
        }
        FindingsBy::DeadEndsAfter(project, serial) => {
            let sql = in_project!("is_dead_end = 1 AND serial > ? ORDER BY serial");
            select(db, sql, (&project.0, serial.cast_signed()), limit)
        }
    }
}

fn select(
    db: &Connection,
    sql: &str,
    params: impl Params,
    limit: usize,
) -> Result<Vec<FindingRow>, Fault> {
    let mut statement = db.prepare_cached(sql)?;
    let rows = statement.query_map(params, |row| row.try_into().map(parse))?;
    Ok(rows.take(limit).collect::<Result<_, _>>()?)
}

pub fn add(db: &Connection, chain: ChainKey, entry: &Entry) -> Result<(), Fault> {
    FindingRow::of(chain, entry).try_for_each(|row| insert(db, &row))?;
    insert_files(db, Place { chain, position: entry.position }, &FileKey::of(entry))?;
    if let Some(StatusChange { step, id, kind, withdrawn_by }) = StatusChange::of(entry) {
        let sql = "UPDATE findings SET withdrawn_by = ?1
                   WHERE place = ?2 AND id = coalesce(?3, id) AND is_dead_end = coalesce(?4, is_dead_end)
                   AND (withdrawn_by IS NULL) != (?1 IS NULL)";
        db.prepare_cached(sql)?.execute(params![
            withdrawn_by.map(|position| position.0),
            Place { chain, position: step }.packed(),
            id.map(|id| id.bits()),
            kind.map(is_dead_end),
        ])?;
    }
    Ok(())
}

fn insert(db: &Connection, row: &FindingRow) -> Result<(), Fault> {
    let sql = "INSERT INTO findings
               SELECT NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, project FROM chains WHERE key = ?";
    db.prepare_cached(sql)?.execute(params![
        row.finding.id.bits(),
        is_dead_end(row.finding.kind),
        row.finding.label,
        row.label_key,
        row.place.packed(),
        row.number.0,
        row.at.0,
        row.author,
        row.withdrawn_by.map(|position| position.0),
        row.place.chain.0,
    ])?;
    Ok(())
}

fn insert_files(db: &Connection, place: Place, keys: &[FileKey]) -> Result<(), Fault> {
    for key in keys {
        let sql = "INSERT INTO finding_files VALUES (?, ?)";
        db.prepare_cached(sql)?.execute([key.0, place.packed()])?;
    }
    Ok(())
}

/// Fills the tables from the marks of an older format.
pub fn upgrade(db: &Connection) -> Result<(), Fault> {
    let mut steps = db.prepare(
        "SELECT project, place, entry, (SELECT min(place) FROM marks WHERE kind = 4 AND subject = e.place),
                (SELECT id FROM chains WHERE key = e.place >> 20)
         FROM (SELECT DISTINCT project, place, at FROM marks WHERE kind IN (1, 2))
         JOIN entries e USING (place) ORDER BY at, place",
    )?;
    let steps = steps.query_and_then([], |row| Ok::<_, Fault>(row.try_into()?))?;
    let upgrade = Upgrade::of(steps, |chain| {
        Ok(db.query_row("SELECT head FROM chains WHERE key = ?", [chain], |row| row.get(0))?)
    })?;
    for entry in upgrade.entries {
        db.execute("INSERT INTO entries VALUES (?, ?)", entry)?;
    }
    for head in upgrade.heads {
        db.execute("UPDATE chains SET head = ?2 WHERE key = ?1", head)?;
    }
    upgrade.rows.iter().try_for_each(|row| insert(db, row))?;
    upgrade.files.iter().try_for_each(|(place, keys)| insert_files(db, *place, keys))?;
    Ok(db.execute_batch("DELETE FROM marks WHERE kind IN (1, 2)")?)
}
