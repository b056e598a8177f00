//! Keeps a project's id steady while what it is known by changes.
//!
//! A repository's id comes from its first commit, so clones agree on any machine. But a folder may
//! be used before it has a repository or a commit, and a shallow clone never sees that commit. So
//! each thing that a project was known by is noted, as a small local file that holds its id. The
//! same notes spare later runs from starting git.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use seqthink_core::model::Digest;
use seqthink_core::text;

use super::Folder;
use super::git::{Repository, remote_name};
use crate::system;

pub fn of_folder(root: &Path) -> String {
    let id = folder_id(root);
    if !super::is_commons(root) {
        note(&format!("folder {}", stamp(root)), &id);
    }
    id
}

pub fn of_repository(repository: &Repository, root: &Path) -> String {
    resolve(repository, root, true)
}

fn resolve(repository: &Repository, root: &Path, follows_origin: bool) -> String {
    let git_folder = stamp(&repository.common);
    let settled = format!("settled {git_folder} {}", repository.is_shallow());
    if let Some(id) = recall(&settled) {
        return id;
    }
    let (commit, origin) = (repository.first_commit(), repository.origin());
    let by_commit = commit.map(|commit| format!("git:{commit:.16}"));
    let by_remote = origin.as_deref().and_then(remote_name).map(|name| format!("git:{name}"));
    let local_origin = || {
        let path = root.join(origin.as_deref()?.trim_start_matches("file://"));
        let Folder { root, repository } = Folder::around(&path.canonicalize().ok()?);
        let is_top =
            path.canonicalize().is_ok_and(|path| path == root || path == root.join(".git"));
        Some(resolve(&repository.filter(|_| is_top && follows_origin)?, &root, false))
    };
    let own = format!("repository {git_folder}");
    let id = recall(&own)
        .or_else(|| by_commit.as_deref().and_then(recall))
        .or_else(local_origin)
        .or_else(|| by_remote.as_deref().and_then(recall))
        .or_else(|| recall(&format!("folder {}", stamp(root))))
        .or_else(|| by_commit.clone())
        .or_else(|| by_remote.clone())
        .unwrap_or_else(|| format!("git:{}", Digest::of(git_folder.as_bytes()).as_str()));
    let is_settled = by_commit.is_some() || repository.is_shallow();
    for alias in [Some(own), by_commit, by_remote, is_settled.then_some(settled)].iter().flatten() {
        note(alias, &id);
    }
    id
}

fn folder_id(root: &Path) -> String {
    root.to_string_lossy().replace(char::is_control, "\u{fffd}")
}

/// Tells a folder from a later one at the same path, and follows it through a rename.
fn stamp(folder: &Path) -> String {
    let metadata = folder.metadata().ok();
    #[cfg(unix)]
    let inode = metadata.as_ref().map(std::os::unix::fs::MetadataExt::ino);
    #[cfg(not(unix))]
    let inode: Option<u64> = None;
    match metadata.and_then(|it| it.created().ok()?.duration_since(UNIX_EPOCH).ok()) {
        Some(born) => format!("{inode:?} {}", born.as_nanos()),
        None => format!("{inode:?} {}", folder.display()),
    }
}

fn file_of(alias: &str) -> Option<PathBuf> {
    Some(system::data_folder().ok()?.join("projects").join(Digest::of(alias.as_bytes()).as_str()))
}

fn recall(alias: &str) -> Option<String> {
    serde_json::from_slice(&std::fs::read(file_of(alias)?).ok()?).ok()
}

/// The first note stands. One that cannot be written costs only time, until the folder changes.
fn note(alias: &str, id: &str) {
    if let Some(file) = file_of(alias).filter(|_| recall(alias).is_none()) {
        let _ = system::write_atomically(&file, text::json(&id).as_bytes());
    }
}
