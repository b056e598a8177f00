//! What git says of a repository, kept in a local file so that hooks and steps need not start git.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use seqthink_core::text;
use serde::{Deserialize, Serialize};

use super::git::Repository;
use super::remote::Remote;
use super::stamp::{modified, stamp};
use crate::system;

/// One of these changes with each commit, and with each change of branch.
const HISTORY_FILES: [&str; 5] = ["HEAD", "logs/HEAD", "refs/heads", "packed-refs", "reftable"];

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub remote: Option<Remote>,
    remote_name: Option<String>,
    /// The remote was a working copy on this machine when it was first seen.
    pub is_clone_of_working_copy: bool,
    pub first_commits: Vec<String>,
    /// Each id that the repository has been known by. Config sections stay under these.
    pub ids: BTreeSet<String>,
    /// The state of the files that `remote` and `first_commits` were read from.
    config_state: String,
    history_state: String,
}

impl Survey {
    /// Where git cannot be run, its last answers stand.
    pub fn of(repository: &Repository, root: &Path) -> Self {
        let read = || serde_json::from_slice(&std::fs::read(file(repository)?).ok()?).ok();
        let saved: Self = read().unwrap_or_default();
        let Some(fresh) = saved.clone().refreshed(repository, root) else { return saved };
        if fresh != saved {
            fresh.save(repository);
        }
        fresh
    }

    fn refreshed(mut self, repository: &Repository, root: &Path) -> Option<Self> {
        let config_state = state(repository, &["config"]);
        if config_state != self.config_state {
            let (name, remote) = repository.remote()?.unzip();
            if remote != self.remote {
                let is_working_copy = |path: &str| working_copy_at(&root.join(path)).is_some();
                self.is_clone_of_working_copy =
                    matches!(&remote, Some(Remote::Local(path)) if is_working_copy(path));
                self.history_state.clear();
            }
            (self.remote_name, self.remote, self.config_state) = (name, remote, config_state);
        }
        // Walking a long history is slow, and matters little once a remote decides.
        let is_settled = self.remote.is_some() && !self.first_commits.is_empty();
        let history_state = match repository.is_shallow() {
            true => "shallow".to_owned(),
            false => state(repository, &HISTORY_FILES),
        };
        if self.history_state.is_empty() || !is_settled && history_state != self.history_state {
            self.first_commits = repository.first_commits(self.remote_name.as_deref())?;
            self.history_state = history_state;
        }
        Some(self)
    }

    /// A file that cannot be written costs only time.
    pub fn save(&self, repository: &Repository) {
        if let Some(file) = file(repository) {
            let _ = system::write_atomically(&file, text::json(self).as_bytes());
        }
    }
}

/// The working copy whose top, or whose `.git`, this is.
pub fn working_copy_at(path: &Path) -> Option<(PathBuf, Repository)> {
    let path = path.canonicalize().ok()?;
    let root = if path.ends_with(".git") { path.parent()? } else { &path };
    Some((root.to_owned(), Repository::at(root)?))
}

fn file(repository: &Repository) -> Option<PathBuf> {
    Some(system::data_folder().ok()?.join("repositories").join(stamp(&repository.common)))
}

fn state(repository: &Repository, files: &[&str]) -> String {
    let paths = files.iter().map(|file| repository.common.join(file));
    let states = paths.map(|path| Some((modified(&path)?.as_nanos(), path.metadata().ok()?.len())));
    format!("{:?}", states.collect::<Vec<_>>())
}
