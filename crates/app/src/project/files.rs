//! Hashes the project files that steps rely on.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Component, Path, PathBuf};

use seqthink_core::context::ProjectFiles;
use seqthink_core::model::FileRef;
use sha2::{Digest, Sha256};

use super::Folder;

/// A larger file is known by this much of its start, its length and its time of change.
const HASHED_BYTES: u64 = 16 << 20;

impl ProjectFiles for Folder {
    fn fingerprint(&self, path: &str) -> Option<FileRef> {
        self.locate(Path::new(path)).map(|(path, real)| FileRef { path, hash: hash(&real) })
    }
}

impl Folder {
    /// A file's path within the project, and its real path.
    pub(super) fn locate(&self, path: &Path) -> Option<(String, PathBuf)> {
        let real = resolve(&self.root.join(path))?;
        let parts = real.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy());
        let path = parts.collect::<Vec<_>>().join("/");
        (!path.is_empty()).then_some((path, real))
    }
}

/// Follows links as far as the path exists, so that none can lead out of the project unseen.
fn resolve(path: &Path) -> Option<PathBuf> {
    const LONGEST_PATH: usize = 4096;
    let mut ancestors = path.ancestors().filter(|_| path.as_os_str().len() <= LONGEST_PATH);
    let (known, real) = ancestors.find_map(|it| Some((it, it.canonicalize().ok()?)))?;
    let mut missing = path.strip_prefix(known).ok()?.components();
    missing
        .try_fold(real, |real, part| matches!(part, Component::Normal(_)).then(|| real.join(part)))
}

/// It may be our own store. Closing any handle on that drops SQLite's locks, and other processes
/// would then delete the log that steps are being written to.
fn is_open_database(path: &Path) -> bool {
    let beside = |suffix| {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        Path::new(&name).exists()
    };
    path.as_os_str().as_encoded_bytes().ends_with(b"-shm") || beside("-wal") || beside("-journal")
}

fn hash(path: &Path) -> Option<String> {
    // Opening a pipe or a device could block for ever.
    let metadata = path.metadata().ok().filter(|it| it.is_file() && !is_open_database(path))?;
    let mut file = BufReader::with_capacity(64 << 10, File::open(path).ok()?.take(HASHED_BYTES));
    let mut hasher = Sha256::new();
    while let chunk @ [_, ..] = file.fill_buf().ok()? {
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    if metadata.len() > HASHED_BYTES {
        hasher.update(format!("{} {:?}", metadata.len(), metadata.modified().ok()));
    }
    Some(hex::encode(&hasher.finalize()[..16]))
}
