//! A client's files, as the server knows them: by the hashes that came with a request.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use seqthink_core::context::ProjectFiles;
use seqthink_core::model::FileRef;
use seqthink_core::{Error, Result, secrets};

use crate::sync::lock;

/// How many files one request may tell of.
pub const MAX_FILES: usize = 1024;
const PATH_BYTES: usize = 4096;
const HASH_DIGITS: usize = 64;

/// What [`ProjectFiles::fingerprint`] said of each path.
pub type Hashes = BTreeMap<String, Option<FileRef>>;

pub fn hash(files: &dyn ProjectFiles, paths: &[String]) -> Hashes {
    paths.iter().take(MAX_FILES).map(|path| (path.clone(), files.fingerprint(path))).collect()
}

pub struct SentFiles {
    hashes: Hashes,
    /// The paths that were asked about and not sent.
    missing: Mutex<BTreeSet<String>>,
}

impl SentFiles {
    pub fn new(mut hashes: Hashes) -> Result<Self> {
        if hashes.len() > MAX_FILES || !hashes.values().flatten().all(is_well_formed) {
            return Err(Error::Invalid(format!(
                "files holds at most {MAX_FILES} paths inside the project, each with a hex hash."
            )));
        }
        hashes.values_mut().flatten().for_each(|file| _ = secrets::mask(&mut file.path));
        Ok(Self { hashes, missing: Mutex::default() })
    }

    pub fn missing(&self) -> Vec<String> {
        lock(&self.missing).iter().cloned().collect()
    }
}

impl ProjectFiles for SentFiles {
    fn fingerprint(&self, path: &str) -> Option<FileRef> {
        let sent = self.hashes.get(path);
        lock(&self.missing).extend(sent.is_none().then(|| path.to_owned()));
        sent?.clone()
    }
}

fn is_well_formed(FileRef { path, hash }: &FileRef) -> bool {
    let is_hash = |it: &String| it.len() <= HASH_DIGITS && hex::decode(it).is_ok();
    path.len() <= PATH_BYTES
        && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
        && hash.iter().all(is_hash)
}
