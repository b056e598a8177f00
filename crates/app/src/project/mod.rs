//! The folder that work happens in, and what it is known by. Core picks its project from that.

mod facts;
mod files;
mod git;
mod named_file;
mod released;
mod remote;
mod stamp;
mod survey;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use seqthink_core::context::Scope;
use seqthink_core::model::Project;
use seqthink_core::project::FolderFacts;

use self::git::Repository;
use crate::system;

/// The top of a git work tree, or a plain folder.
pub struct Folder {
    root: PathBuf,
    repository: Option<Repository>,
    known_by: OnceLock<(FolderFacts, Vec<String>)>,
}

impl Folder {
    pub fn around(start: &Path) -> Self {
        let start = start.canonicalize().unwrap_or_else(|_| start.to_owned());
        // Dotfiles kept in a repository at `~` must not make one project of every folder below.
        let mut above = start.ancestors().filter_map(|it| Some((it, Repository::at(it)?)));
        let (root, repository) = above.find(|it| it.0 == start || !is_home_or_root(it.0)).unzip();
        Self { root: root.unwrap_or(&start).to_owned(), repository, known_by: OnceLock::new() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether hosts start servers here for want of a project, so that unrelated work meets.
    pub fn is_home_or_root(&self) -> bool {
        is_home_or_root(&self.root)
    }

    pub fn is_in_project_of(&self, other: &Path) -> bool {
        let other = Self::around(other);
        other.root == self.root || self.repository.is_some() && other.repository == self.repository
    }

    /// Its project is only a first guess, until a store has been asked.
    pub fn scope(self: &Arc<Self>) -> Scope {
        let (facts, is_home_or_root) = (&self.known_by().0, is_home_or_root(&self.root));
        // A container has a new home and root each time, so these go by their path alone.
        let goes_by_path = is_home_or_root && self.repository.is_none();
        Scope {
            folder: (!goes_by_path).then(|| Arc::new(facts.clone())),
            is_home_or_root,
            files: Some(self.clone()),
            ..Scope::new(Project { id: facts.preferred_id(), label: facts.label.clone() })
        }
    }

    /// The ids that it has or has had, the present one first. No store is asked, since the config
    /// section under one of them may be what names the store.
    pub fn ids(&self) -> &[String] {
        &self.known_by().1
    }

    fn known_by(&self) -> &(FolderFacts, Vec<String>) {
        self.known_by.get_or_init(|| facts::gather(&self.root, self.repository.as_ref()))
    }
}

fn is_home_or_root(folder: &Path) -> bool {
    let home = system::home_folder().ok().and_then(|home| home.canonicalize().ok());
    folder.parent().is_none() || home.is_some_and(|home| home == folder)
}
