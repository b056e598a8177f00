//! Lets one agent at a time do something, across processes.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use seqthink_app::system;

const POLL: Duration = Duration::from_millis(25);

/// Held until the file is dropped or its process dies.
pub async fn acquire(path: &Path) -> Result<File> {
    let failed = || format!("cannot lock {}", path.display());
    system::create_private_folder(path.parent().unwrap_or(path)).with_context(failed)?;
    let file = File::options().write(true).create(true).truncate(false).open(path);
    let file = file.with_context(failed)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(POLL).await,
            Err(TryLockError::Error(error)) => return Err(error).with_context(failed),
        }
    }
}
