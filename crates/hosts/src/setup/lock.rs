//! The lock that a host holds while it rewrites a config file: a folder that only one can create.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// A holder touches its lock more often than this, so an older lock was left by a crash.
const STALE_AFTER: Duration = Duration::from_secs(10);

pub struct Lock<'a>(&'a Path);

impl<'a> Lock<'a> {
    /// Gives `None` where the folder cannot be made at all, and so the host cannot make it either.
    pub fn take(folder: &'a Path) -> Result<Option<Self>> {
        let start = Instant::now();
        loop {
            match fs::create_dir(folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                made => return Ok(made.ok().map(|()| Self(folder))),
            }
            ensure!(start.elapsed() < STALE_AFTER * 2, "the host is holding {}", folder.display());
            let age = folder.metadata().and_then(|it| it.modified()).map(|it| it.elapsed());
            if !matches!(age, Ok(Ok(age)) if age > STALE_AFTER && fs::remove_dir(folder).is_ok()) {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir(self.0);
    }
}
