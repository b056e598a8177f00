//! Wipes what is left of a removed chain.
//!
//! `secure_delete` zeroes its rows as they are deleted. That leaves older versions of their pages,
//! until the log is copied into the file and emptied, and the hashes of its terms, until the index
//! is merged. Work that cannot be done at once is recorded in the file, for any process to finish.

use std::time::{Duration, Instant};

use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::fault::Fault;
use super::journal;

/// How long a removal waits for readers to let go of the log.
const READER_TIMEOUT: Duration = Duration::from_secs(5);
const RETRY_PAUSE: Duration = Duration::from_millis(2);
/// Pages of the index that are rewritten under one write lock.
const MERGE_PAGES: i64 = 64;
/// How many such merges a removal does itself. That finishes a small index, and bounds the cost in
/// a large one.
const MERGES_PER_REMOVAL: usize = 4;
/// FTS5 keeps its lists of deleted rows in `search_data` from this id on.
const FIRST_TOMBSTONE_ID: i64 = 1 << 53;

/// Records that the log must be emptied. In the removal's own transaction, a crash cannot lose it.
pub fn schedule(db: &Connection) -> Result<(), Fault> {
    Ok(db.execute_batch("INSERT INTO wipes (task) VALUES ('log')")?)
}

/// Returns once no text of a removed chain is left in the file or its log.
pub fn finish(db: &mut Connection) -> Result<(), Fault> {
    clear_old_free_space(db)?;
    for _ in 0..MERGES_PER_REMOVAL {
        if !merge_index(db)? {
            break;
        }
    }
    let start = Instant::now();
    while !empty_log(db)? {
        if start.elapsed() > READER_TIMEOUT {
            return Err(Fault::LogInUse);
        }
        std::thread::sleep(RETRY_PAUSE);
    }
    Ok(())
}

/// Does one slice of the work that is left, and says whether there may be more to do now.
pub fn resume(db: &mut Connection) -> Result<bool, Fault> {
    // Behind a reader the log cannot be reused, so merging would only make it grow.
    Ok(empty_log(db)? && merge_index(db)?)
}

/// Rewrites the file if an earlier format left copies of rows in its free space.
pub fn clear_old_free_space(db: &Connection) -> Result<(), Fault> {
    if latest(db, "free space")?.is_some() {
        db.execute_batch("VACUUM; UPDATE wipes SET task = 'log'")?;
    }
    Ok(())
}

fn latest(db: &Connection, task: &str) -> Result<Option<i64>, Fault> {
    let sql = "SELECT max(id) FROM wipes WHERE task = ?";
    Ok(db.prepare_cached(sql)?.query_row([task], |row| row.get(0))?)
}

/// Empties the log if a wipe asks for that. Says `false` if another connection is in the way.
fn empty_log(db: &mut Connection) -> Result<bool, Fault> {
    let Some(last) = latest(db, "log")? else { return Ok(true) };
    // A truncating checkpoint keeps writers out while it copies and while it waits for readers. So
    // a passive one copies first, and neither may wait.
    db.busy_handler(Some(|_| false))?;
    let is_busy = db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)").and_then(|()| {
        db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0))
    });
    db.busy_handler(Some(journal::wait_for_lock))?;
    if is_busy? {
        return Ok(false);
    }
    db.execute("DELETE FROM wipes WHERE task = 'log' AND id <= ?", [last])?;
    Ok(true)
}

/// Rewrites a slice of the index if it still holds deleted rows, and says whether it did.
fn merge_index(db: &Connection) -> Result<bool, Fault> {
    let has_deleted_rows = || {
        let sql = "SELECT 1 FROM search_data WHERE id >= ?";
        db.prepare_cached(sql)?.exists([FIRST_TOMBSTONE_ID])
    };
    // The command itself counts as one change, so more mean that it found work.
    let merge = |pages: i64| {
        let before = db.total_changes();
        db.execute("INSERT INTO search (search, rank) VALUES ('merge', ?)", [pages])?;
        Ok::<_, Fault>(db.total_changes() - before > 1)
    };
    if !has_deleted_rows()? {
        return Ok(false);
    }
    let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
    // A positive number continues a merge, and a negative one starts to merge every segment.
    let has_merged = merge(MERGE_PAGES)? || merge(-MERGE_PAGES)?;
    if !has_deleted_rows()? {
        schedule(db)?;
    }
    transaction.commit()?;
    Ok(has_merged)
}
