//! The file's format: checks that it is ours, and migrates it.

use rusqlite::{Connection, TransactionBehavior};

use super::fault::Fault;
use super::findings;
use crate::findings::LAST_FORMAT_WITH_MARKS;

/// Released migrations are never edited. The format's version is how many have run.
const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/sqlite/0001_chains.sql"),
    include_str!("../../migrations/sqlite/0002_search.sql"),
    include_str!("../../migrations/sqlite/0003_tokens.sql"),
    include_str!("../../migrations/sqlite/0004_findings.sql"),
    include_str!("../../migrations/sqlite/0005_projects.sql"),
    include_str!("../../migrations/sqlite/0006_wipes.sql"),
    include_str!("../../migrations/sqlite/0007_branches.sql"),
    include_str!("../../migrations/sqlite/0008_vectors.sql"),
    include_str!("../../migrations/sqlite/0009_admin_tokens.sql"),
];
pub const VERSION: i64 = MIGRATIONS.len() as i64;
/// "sqth", in the file's header.
const APPLICATION_ID: i64 = 0x7371_7468;

/// The format's version, 0 for an empty file. Writes nothing.
pub fn check_format(db: &Connection) -> Result<i64, Fault> {
    let (application, version, has_tables): (i64, i64, bool) = db.query_row(
        "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    match (application, version) {
        (0, 0) if !has_tables => Ok(0),
        (APPLICATION_ID, 1..=VERSION) => Ok(version),
        (APPLICATION_ID, found) if found > VERSION => Err(Fault::Newer { found, known: VERSION }),
        _ => Err(Fault::Foreign),
    }
}

/// Fails if a newer seqthink has migrated the file since it was opened.
pub fn check_still_current(db: &Connection) -> Result<(), Fault> {
    match db.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))? {
        VERSION => Ok(()),
        found => Err(Fault::Newer { found, known: VERSION }),
    }
}

/// Runs every missing migration in one transaction. Says `false` if another process was first.
pub fn migrate(db: &mut Connection) -> Result<bool, Fault> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let done = check_format(&transaction)?;
    for migration in MIGRATIONS.iter().skip(done as usize) {
        transaction.execute_batch(migration)?;
    }
    if (1..=LAST_FORMAT_WITH_MARKS).contains(&done) {
        findings::upgrade(&transaction)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", VERSION)?;
    transaction.commit()?;
    Ok(done < VERSION)
}
