//! Reads a store where nothing can be written, as in a sandbox, while others may still write to it.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::fault::Fault;
use super::open::open_file;
use super::{journal, schema};

/// File times advance in ticks of up to this long, so a second write within one would go unseen.
const CLOCK_TICK: Duration = Duration::from_millis(20);
const ATTEMPTS: usize = 5;
const VFS_WITHOUT_LOCKS: &str = if cfg!(windows) { "win32-none" } else { "unix-none" };

pub struct ReadOnly {
    source: Source,
    /// The database with links resolved, since SQLite keeps the log beside a link's target.
    path: PathBuf,
    opened: FileVersions,
}

#[derive(PartialEq)]
enum Source {
    /// The file, under SQLite's own locks, which give consistent reads beside writers.
    Locked,
    /// The file, with no locks: those need the `-shm` file, which is absent and cannot be made.
    Unlocked,
    /// A migrated copy in memory of a file in an older format.
    Copy,
}

/// The size and time of the database and of its log, for those that exist.
#[derive(PartialEq)]
struct FileVersions {
    database: Option<(u64, SystemTime)>,
    log: Option<(u64, SystemTime)>,
}

impl FileVersions {
    fn of(path: &Path) -> Self {
        let version =
            |path: &Path| path.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok();
        Self { database: version(path), log: version(&journal::log_path(path)) }
    }
}

impl ReadOnly {
    /// Whether the store must be opened again to see what was written since.
    pub fn is_outdated(&self) -> bool {
        self.source != Source::Locked && FileVersions::of(&self.path) != self.opened
    }

    /// Whether a writer has changed a file that was read without locks. A log that is new since
    /// then does no harm until it is copied into the database.
    pub fn may_be_torn(&self) -> bool {
        self.source == Source::Unlocked && {
            let (now, opened) = (FileVersions::of(&self.path), &self.opened);
            now.database != opened.database || opened.log.is_some() && now.log != opened.log
        }
    }
}

/// Tries again if a writer comes or goes in the meantime.
pub fn connect(path: &Path) -> Result<(Connection, ReadOnly), Fault> {
    let path = path.canonicalize()?;
    for _ in 0..ATTEMPTS {
        let opened = FileVersions::of(&path);
        let mut state = ReadOnly { source: Source::Locked, path: path.clone(), opened };
        let outcome = open_current(&mut state);
        let has_raced = outcome.is_err() && FileVersions::of(&path) != state.opened;
        if !has_raced && !state.may_be_torn() {
            let (db, is_copy) = outcome?;
            if is_copy {
                state.source = Source::Copy;
            }
            return Ok((db, state));
        }
    }
    Err(Fault::Changed)
}

/// A connection to the store in the current format, and whether that took a copy.
fn open_current(state: &mut ReadOnly) -> Result<(Connection, bool), Fault> {
    let mut db = open_uri(&state.path, "")?;
    let version = match schema::check_format(&db) {
        Err(fault) if fault.is_write_denied() => {
            state.source = Source::Unlocked;
            db = open_unlocked(state)?;
            schema::check_format(&db)?
        }
        version => version?,
    };
    if version == schema::VERSION { Ok((db, false)) } else { Ok((migrated_copy(&db)?, true)) }
}

fn open_unlocked(state: &ReadOnly) -> Result<Connection, Fault> {
    let FileVersions { database, log } = state.opened;
    let age = database.iter().chain(&log).filter_map(|(_, time)| time.elapsed().ok()).min();
    std::thread::sleep(CLOCK_TICK.saturating_sub(age.unwrap_or(CLOCK_TICK)));
    if log.is_none() {
        return open_uri(&state.path, "immutable=1");
    }
    // An immutable file's log is ignored. In exclusive mode SQLite reads it with no `-shm` file.
    let db = open_uri(&state.path, &format!("vfs={VFS_WITHOUT_LOCKS}"))?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    db.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    Ok(db)
}

fn open_uri(path: &Path, options: &str) -> Result<Connection, Fault> {
    let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    open_file(format!("file:{path}?{options}"), flags)
}

fn migrated_copy(db: &Connection) -> Result<Connection, Fault> {
    // Connections of one process that use the same name share the memory.
    static COPIES: AtomicU64 = AtomicU64::new(0);
    let name = format!("file:/copy-{}?vfs=memdb", COPIES.fetch_add(1, Ordering::Relaxed));
    let mut copy = open_file(&name, OpenFlags::default())?;
    db.execute("VACUUM INTO ?", [&name])?;
    copy.execute_batch("PRAGMA temp_store = MEMORY")?;
    schema::migrate(&mut copy)?;
    Ok(copy)
}

#[cfg(test)]
mod tests {
    use seqthink_core::model::{ChainId, Project};
    use seqthink_core::store::{Access, NewChain, Store, StoreError};

    use super::super::SqliteStore;
    use super::*;

    #[test]
    fn a_read_without_locks_fails_if_the_file_changes_and_the_next_sees_the_change() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("odd ?#% name.db");
        drop(SqliteStore::open(&path).unwrap());
        let opened = FileVersions::of(&path);
        let state = ReadOnly { source: Source::Unlocked, path: path.clone(), opened };
        let mut reader = SqliteStore::new(&path, open_unlocked(&state).unwrap(), Some(state));
        let mut reading = reader.begin(Access::Read).unwrap();

        let mut writer = SqliteStore::open(&path).unwrap();
        let mut writing = writer.begin(Access::Write).unwrap();
        let project = &Project::named("shop");
        let chain = NewChain { id: ChainId(1), project, name: None, continues: None };
        writing.create_chain(&chain).unwrap();
        writing.commit().unwrap();
        assert!(reading.projects().unwrap().is_empty());
        drop(writer);
        assert!(matches!(reading.projects(), Err(StoreError::Conflict(_))));
        drop(reading);
        assert_eq!(reader.begin(Access::Read).unwrap().projects().unwrap().len(), 1);
    }
}
