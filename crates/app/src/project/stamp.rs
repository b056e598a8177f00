//! Tells a folder from a later one at the same path, and follows it through a move.

use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use seqthink_core::model::Digest;

pub struct Stamp {
    pub inode: Option<u64>,
    /// Since 1970, where the file system keeps it.
    pub created: Option<Duration>,
}

impl Stamp {
    pub fn of(folder: &Path) -> Self {
        #[cfg(unix)]
        let inode = folder.metadata().ok().map(|it| std::os::unix::fs::MetadataExt::ino(&it));
        #[cfg(not(unix))]
        let inode = None;
        Self { inode, created: created(folder) }
    }
}

/// Inode numbers are reused, so with no time of creation this takes the time of a file that
/// `git init` writes once, and failing that the path.
pub fn stamp(folder: &Path) -> String {
    let Stamp { inode, created } = Stamp::of(folder);
    let initialized = || modified(&folder.join("description")).filter(|_| folder.ends_with(".git"));
    let text = match created.or_else(initialized) {
        Some(time) => format!("{inode:?} {}", time.as_nanos()),
        None => format!("{inode:?} {}", folder.display()),
    };
    Digest::of(text.as_bytes()).as_str().to_owned()
}

pub fn modified(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()
}

/// The standard library does not ask for this time when it is built for musl, as releases are.
#[cfg(target_os = "linux")]
fn created(folder: &Path) -> Option<Duration> {
    use rustix::fs::{AtFlags, CWD, StatxFlags, statx};

    let found = statx(CWD, folder, AtFlags::empty(), StatxFlags::BTIME).ok()?;
    let time = Duration::new(found.stx_btime.tv_sec.try_into().ok()?, found.stx_btime.tv_nsec);
    (found.stx_mask & StatxFlags::BTIME.bits() != 0 && !time.is_zero()).then_some(time)
}

/// A file system that keeps no such time may give the time of change in its place, for every
/// folder. Going by that, a project would lose its chains whenever it gained a file.
#[cfg(not(target_os = "linux"))]
fn created(folder: &Path) -> Option<Duration> {
    let mut above = folder.ancestors().filter_map(|it| it.metadata().ok());
    let is_kept = above.any(|it| it.created().ok() != it.modified().ok());
    folder.metadata().ok()?.created().ok().filter(|_| is_kept)?.duration_since(UNIX_EPOCH).ok()
}
