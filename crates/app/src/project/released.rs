//! The project ids that release 0.1.0 gave a folder, under which its chains and settings are.
//!
//! That release took the id from the first commit, else the remote, else the path, and noted it in
//! a small local file for each thing that the folder was known by.

use std::path::{Path, PathBuf};

use seqthink_core::model::{Digest, ProjectId};
use seqthink_core::project::{FolderFacts, ReleasedId};

use super::stamp::{Stamp, modified};
use crate::system;

pub fn ids(facts: &FolderFacts, root: &Path, git_folder: Option<&Path>) -> Vec<ReleasedId> {
    let all = |ids: Vec<String>, is_noted| {
        ids.into_iter().map(|id| ReleasedId { id: ProjectId(id), is_noted }).collect()
    };
    let of_folder = noted_for("folder", root);
    let Some(git_folder) = git_folder else {
        let is_noted = of_folder.is_some();
        return all([facts.path.clone()].into_iter().chain(of_folder).collect(), is_noted);
    };
    if let Some(id) = noted_for("repository", git_folder) {
        return all(vec![id], true);
    }
    let by_remote = facts.remote.iter().map(|remote| format!("git:{remote}"));
    let by_commit = facts.first_commits.iter().map(|commit| format!("git:{commit:.16}"));
    // A note for the commit is another working copy's, which may be a starter's other clone.
    let by_commit = by_commit.filter(|alias| facts.remote.is_none() || noted(alias).is_none());
    let guesses = by_commit.chain(by_remote).map(|alias| noted(&alias).unwrap_or(alias));
    all(of_folder.into_iter().chain(guesses).collect(), false)
}

/// Some builds knew a folder by its inode and path, which a later folder may have too.
fn noted_for(kind: &str, folder: &Path) -> Option<String> {
    let Stamp { inode, created } = Stamp::of(folder);
    let by_path = format!("{kind} {inode:?} {}", folder.display());
    let is_older_than_note = || note(&by_path).and_then(|file| modified(&file)) >= created;
    let by_time = created.and_then(|time| noted(&format!("{kind} {inode:?} {}", time.as_nanos())));
    by_time.or_else(|| noted(&by_path).filter(|_| is_older_than_note()))
}

fn note(alias: &str) -> Option<PathBuf> {
    Some(system::data_folder().ok()?.join("projects").join(Digest::of(alias.as_bytes()).as_str()))
}

fn noted(alias: &str) -> Option<String> {
    serde_json::from_slice(&std::fs::read(note(alias)?).ok()?).ok()
}
