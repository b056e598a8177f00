//! Opens the file: makes it, checks that it is ours, and migrates it.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;
use std::sync::Mutex;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::fault::Fault;
use super::{journal, schema, wipe};

pub fn connect(path: &Path) -> Result<Connection, Fault> {
    create_private(path)?;
    let mut db = open_file(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    // SQLite falls back to reading where it may not write.
    if db.is_readonly(rusqlite::MAIN_DB)? {
        return Err(Fault::ReadOnly);
    }
    let version = schema::check_format(&db)?;
    // A sync that overwrites the log is over twice as fast as one that grows it, so the log is
    // kept short and soon reused. `fullfsync` makes a sync reach the disk on macOS. EXTRA is FULL
    // with the log, and without it also syncs the removal of the journal. Every write needs
    // `secure_delete`, since a row that moves to another page would leave a copy behind.
    db.execute_batch(
        "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA wal_autocheckpoint = 256;
         PRAGMA journal_size_limit = 8388608; PRAGMA secure_delete = ON;",
    )?;
    journal::choose(&db, version == 0, journal::is_on_network(path))?;
    if version < schema::VERSION && schema::migrate(&mut db)? {
        // A full disk must not keep the store from opening. The next removal tries again.
        let _ = wipe::clear_old_free_space(&db);
    }
    Ok(db)
}

pub fn open_file(path: impl AsRef<Path>, flags: OpenFlags) -> Result<Connection, Fault> {
    let mut db = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.busy_handler(Some(journal::wait_for_lock))?;
    db.set_prepared_statement_cache_capacity(64);
    // Otherwise SQLite plans some statements anew for each bound value, FTS5's own among them.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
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
