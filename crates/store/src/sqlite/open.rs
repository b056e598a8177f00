//! Opens the file: makes it, checks that it is ours, and migrates it.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::fault::Fault;
use super::journal;

/// Released migrations are never edited. The format's version is how many have run.
const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/sqlite/0001_chains.sql"),
    include_str!("../../migrations/sqlite/0002_search.sql"),
    include_str!("../../migrations/sqlite/0003_tokens.sql"),
];
const VERSION: i64 = MIGRATIONS.len() as i64;
/// "sqth", in the file's header.
const APPLICATION_ID: i64 = 0x7371_7468;

pub fn connect(path: &Path) -> Result<Connection, Fault> {
    create_private(path)?;
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut db = Connection::open_with_flags(path, flags)?;
    db.busy_handler(Some(wait_for_lock))?;
    db.set_prepared_statement_cache_capacity(64);
    let version = check_format(&db)?;
    // A sync that overwrites the log is over twice as fast as one that grows it, so the log is
    // kept short and soon reused. `fullfsync` makes a sync reach the disk on macOS. EXTRA is FULL
    // with the log, and without it also syncs the removal of the journal.
    db.execute_batch(
        "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA wal_autocheckpoint = 256;
         PRAGMA journal_size_limit = 8388608;",
    )?;
    journal::choose(&db, version == 0, journal::is_on_network(path))?;
    if version < VERSION {
        migrate(&mut db)?;
    }
    Ok(db)
}

/// SQLite gives its log the file's own mode, so an owner-only file keeps everything private.
fn create_private(path: &Path) -> io::Result<()> {
    // Closing any handle on the file drops the whole process's locks on it, so no other thread
    // may open it until this one's handle is closed.
    static CREATING: Mutex<()> = Mutex::new(());
    let _only_creator = CREATING.lock();
    if path.try_exists()? {
        return Ok(());
    }
    let (mut folder, mut file) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folder.mode(0o700);
        file.mode(0o600);
    }
    path.parent().map(|parent| folder.recursive(true).create(parent)).transpose()?;
    match file.write(true).create_new(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        created => created.map(drop::<File>),
    }
}

/// The format's version, 0 for an empty file. Writes nothing.
fn check_format(db: &Connection) -> Result<i64, Fault> {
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

fn migrate(db: &mut Connection) -> Result<(), Fault> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let done = check_format(&transaction)?;
    for migration in MIGRATIONS.iter().skip(done as usize) {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", VERSION)?;
    Ok(transaction.commit()?)
}

/// A write holds the lock for a fraction of a millisecond, so SQLite's own back-off, which grows
/// to 100 ms, would starve a process in a busy swarm. Gives up after about two minutes.
pub fn wait_for_lock(attempt: i32) -> bool {
    let micros = 50 * (attempt.clamp(0, 39) as u64 + 1);
    std::thread::sleep(Duration::from_micros(micros));
    attempt < 60_000
}
