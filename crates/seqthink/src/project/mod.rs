//! Works out which project a folder belongs to.

mod aliases;
mod files;
mod git;

use std::path::{Path, PathBuf};

use seqthink_core::model::{Project, ProjectId};
use seqthink_core::{limits, text};

use self::git::Repository;
use crate::system;

/// The top of a git work tree, or a plain folder.
pub struct Folder {
    root: PathBuf,
    repository: Option<Repository>,
}

impl Folder {
    pub fn around(start: &Path) -> Self {
        let start = start.canonicalize().unwrap_or_else(|_| start.to_owned());
        // Dotfiles kept in a repository at `~` must not make one project of every folder below.
        let mut above = start.ancestors().filter_map(|it| Some((it, Repository::at(it)?)));
        match above.find(|(root, _)| *root == start || !is_commons(root)) {
            Some((root, repository)) => {
                Self { root: root.to_owned(), repository: Some(repository) }
            }
            None => Self { root: start, repository: None },
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether hosts start servers here for want of a project, so that unrelated work meets.
    pub fn is_commons(&self) -> bool {
        is_commons(&self.root)
    }

    pub fn is_in_project_of(&self, other: &Path) -> bool {
        let other = Self::around(other);
        other.root == self.root || self.repository.is_some() && other.repository == self.repository
    }

    pub fn identify(&self) -> Project {
        let id = match &self.repository {
            Some(repository) => aliases::of_repository(repository, &self.root),
            None => aliases::of_folder(&self.root),
        };
        let named =
            self.repository.as_ref().and_then(Repository::main_folder).unwrap_or(&self.root);
        let label = named.file_name().unwrap_or(named.as_os_str()).to_string_lossy();
        Project { id: ProjectId(id), label: text::line(&label, limits::NAME_CHARS) }
    }
}

fn is_commons(folder: &Path) -> bool {
    let home = system::home_folder().ok().and_then(|home| home.canonicalize().ok());
    folder.parent().is_none() || home.is_some_and(|home| home == folder)
}
