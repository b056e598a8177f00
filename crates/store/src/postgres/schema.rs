//! Makes the tables, migrates them, and knows them again later.

use tokio_postgres::Row;

use super::Fault;
use super::findings;
use super::link::Link;
use super::sql::sql;
use crate::findings::LAST_FORMAT_WITH_MARKS;

/// Released migrations are never edited. The format's version is how many have run.
const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/postgres/0001_chains.sql"),
    include_str!("../../migrations/postgres/0002_search.sql"),
    include_str!("../../migrations/postgres/0003_tokens.sql"),
    include_str!("../../migrations/postgres/0004_findings.sql"),
    include_str!("../../migrations/postgres/0005_projects.sql"),
    include_str!("../../migrations/postgres/0006_hashed_terms.sql"),
    include_str!("../../migrations/postgres/0007_branches.sql"),
    include_str!("../../migrations/postgres/0008_vectors.sql"),
    include_str!("../../migrations/postgres/0009_admin_tokens.sql"),
];
const VERSION: i64 = MIGRATIONS.len() as i64;

pub const READ_STAMP: &str = "SELECT version, id::text, tableoid FROM seqthink.store";
/// The lock's first key is "sqth".
const BEGIN_MIGRATION: &str = "BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL statement_timeout = '10min'; SET LOCAL idle_in_transaction_session_timeout = '1min';
    SELECT pg_advisory_xact_lock(1936815208, 1)";
const SURVEY: &str = "SELECT current_setting('server_encoding'),
    EXISTS (SELECT FROM pg_namespace WHERE nspname = 'seqthink'),
    EXISTS (SELECT FROM pg_tables WHERE schemaname = 'seqthink' AND tablename = 'store')";

/// Which tables these are. Tables restored from a dump are others, as they give out old keys anew.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    version: i64,
    id: String,
    table: u32,
}

impl Stamp {
    fn of(rows: &[Row]) -> Result<Self, Fault> {
        let row = rows.first().ok_or(Fault::Replaced)?;
        match row.try_get(0)? {
            found if found > VERSION => Err(Fault::Newer { found, known: VERSION }),
            version => Ok(Self { version, id: row.try_get(1)?, table: row.try_get(2)? }),
        }
    }

    fn read(link: &mut Link) -> Result<Self, Fault> {
        Self::of(&link.exchange(&[sql!(READ_STAMP)])?.concat())
    }

    /// Takes the rows of [`READ_STAMP`].
    pub fn check_unchanged(&self, rows: &[Row]) -> Result<(), Fault> {
        if Self::of(rows)? == *self { Ok(()) } else { Err(Fault::Replaced) }
    }
}

/// Writes nothing if the tables are current, or newer.
pub fn prepare(link: &mut Link) -> Result<Stamp, Fault> {
    match Stamp::read(link) {
        Ok(stamp) if stamp.version == VERSION => Ok(stamp),
        Err(fault) if !fault.is_missing_table() => Err(fault),
        _ => migrate(link),
    }
}

/// One transaction, which a failure undoes as the connection closes.
fn migrate(link: &mut Link) -> Result<Stamp, Fault> {
    link.script(BEGIN_MIGRATION)?;
    let survey = link.exchange(&[sql!(SURVEY)])?.concat().pop().ok_or(Fault::Closed)?;
    let (encoding, has_schema, has_tables): (String, bool, bool) =
        (survey.try_get(0)?, survey.try_get(1)?, survey.try_get(2)?);
    if !matches!(encoding.as_str(), "UTF8" | "SQL_ASCII") {
        return Err(Fault::Encoding(encoding));
    }
    // Even with IF NOT EXISTS this needs a right that the schema's owner may lack.
    if !has_schema {
        link.script("CREATE SCHEMA seqthink")?;
    }
    let done = if has_tables { Stamp::read(link)?.version } else { 0 };
    if done < VERSION {
        if has_tables {
            // Every transaction reads this table, so those of an older release end first.
            link.script("LOCK TABLE seqthink.store")?;
        }
        MIGRATIONS.iter().skip(done as usize).try_for_each(|migration| link.script(migration))?;
        if (1..=LAST_FORMAT_WITH_MARKS).contains(&done) {
            findings::upgrade(link)?;
        }
        link.script(&format!("UPDATE seqthink.store SET version = {VERSION}"))?;
    }
    link.script("COMMIT")?;
    Stamp::read(link)
}
