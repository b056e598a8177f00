//! What a machine can tell of a folder without a store.

use serde::{Deserialize, Serialize};

use super::ProjectId;

/// A stamp follows a folder through a move, and differs for a later folder at the same path.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FolderFacts {
    pub label: String,
    pub path: String,
    pub folder_stamp: String,
    /// Of the git folder that all worktrees share.
    pub repository_stamp: Option<String>,
    /// The same in every spelling of its URL, and without credentials.
    pub remote: Option<String>,
    /// Oldest first. Each orphan branch adds one, and a shallow clone has none.
    pub first_commits: Vec<String>,
    /// What release 0.1.0 called this folder's project, likeliest first.
    pub released_ids: Vec<ReleasedId>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReleasedId {
    pub id: ProjectId,
    /// That release left a note that it ran in this very folder. Otherwise the id is a guess.
    pub is_noted: bool,
}

impl FolderFacts {
    pub fn stamp(&self) -> &str {
        self.repository_stamp.as_deref().unwrap_or(&self.folder_stamp)
    }

    /// The id of a project that begins in this folder, unless that is taken.
    pub fn preferred_id(&self) -> ProjectId {
        let start = self.first_commits.first().or(self.repository_stamp.as_ref());
        ProjectId(match (&self.remote, start) {
            (Some(remote), _) => format!("git:{remote}"),
            (None, Some(start)) => format!("git:{start:.16}"),
            (None, None) => self.path.clone(),
        })
    }
}
