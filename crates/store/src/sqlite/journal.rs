//! Chooses the file's journal. The write-ahead log is much faster, but its users must share memory,
//! so machines that mount one home folder would corrupt it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};

/// Where the write-ahead log of a database is.
pub fn log_path(database: &Path) -> PathBuf {
    let mut log = database.as_os_str().to_owned();
    log.push("-wal");
    log.into()
}

/// A write holds the lock for a fraction of a millisecond, so SQLite's own back-off, which grows
/// to 100 ms, would starve a process in a busy swarm. Gives up after about two minutes.
pub fn wait_for_lock(attempt: i32) -> bool {
    let micros = 50 * (attempt.clamp(0, 39) as u64 + 1);
    std::thread::sleep(Duration::from_micros(micros));
    attempt < 60_000
}

/// A file that was made for a network keeps its journal where it is opened locally.
pub fn choose(db: &Connection, is_new: bool, is_on_network: bool) -> rusqlite::Result<()> {
    let pragma = match (is_on_network, is_new) {
        (true, _) => "PRAGMA journal_mode = TRUNCATE",
        (false, true) => "PRAGMA journal_mode = WAL",
        (false, false) => return Ok(()),
    };
    // Switching does not call the busy handler when two processes race to do it.
    let mut attempt = 0;
    loop {
        match db.execute_batch(pragma) {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && wait_for_lock(attempt) => {}
            result => return result,
        }
        attempt += 1;
    }
}

/// By the magic numbers of `statfs(2)`. FUSE covers sshfs and the shared folders of virtual machines.
#[cfg(target_os = "linux")]
pub fn is_on_network(path: &Path) -> bool {
    const NFS: u32 = 0x6969;
    const CIFS: u32 = 0xff53_4d42;
    const SMB2: u32 = 0xfe53_4d42;
    const PLAN_9: u32 = 0x0102_1997;
    const CEPH: u32 = 0x00c3_6400;
    const AFS: u32 = 0x5346_414f;
    const LUSTRE: u32 = 0x0bd0_0bd0;
    const GPFS: u32 = 0x4750_4653;
    const FUSE: u32 = 0x6573_5546;
    rustix::fs::statfs(path).is_ok_and(|found| {
        [NFS, CIFS, SMB2, PLAN_9, CEPH, AFS, LUSTRE, GPFS, FUSE].contains(&(found.f_type as u32))
    })
}

#[cfg(not(target_os = "linux"))]
pub fn is_on_network(_: &Path) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_has_been_on_a_network_never_has_the_log_again() {
        let folder = tempfile::tempdir().unwrap();
        let journal = |is_new, is_on_network| {
            let db = Connection::open(folder.path().join("store.db")).unwrap();
            choose(&db, is_new, is_on_network).unwrap();
            db.query_row("PRAGMA journal_mode", [], |row| row.get::<_, String>(0)).unwrap()
        };
        assert_eq!([journal(true, false), journal(false, false)], ["wal", "wal"]);
        assert_eq!([journal(false, true), journal(false, false)], ["truncate", "delete"]);
    }
}
