//! What a store keeps of which folders belong to which project. The rules are in `project`.

use std::collections::BTreeSet;

use super::StoreResult;
use crate::model::{ChainKey, Project, ProjectId};

/// Something that belongs to a project: a working copy as it was last seen, or an old project id.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    /// The stamp that a working copy first had, or an old id with a prefix.
    pub key: String,
    pub project: ProjectId,
    /// The stamp of its git folder.
    pub repository: Option<String>,
    pub remote: Option<String>,
    pub first_commit: Option<String>,
    /// `None` for an old id.
    pub path: Option<String>,
    /// Remotes that are known to be no other project's: those that it left, or had at a merge.
    pub settled_remotes: BTreeSet<String>,
}

impl Member {
    pub fn new(key: String, project: ProjectId) -> Self {
        let (repository, remote, first_commit, path, settled_remotes) = Default::default();
        Self { key, project, repository, remote, first_commit, path, settled_remotes }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum MemberBy<'a> {
    /// Its key or its repository.
    Stamp(&'a str),
    Remote(&'a str),
    FirstCommit(&'a str),
    Project(&'a ProjectId),
}

pub trait ProjectRegistry {
    /// In order of their keys.
    fn members(&mut self, by: MemberBy<'_>) -> StoreResult<Vec<Member>>;

    /// The project of the member with this stamp. In a write, no chain moves until the commit.
    /// Every call asks this, so a store may answer from memory and fail later with a conflict.
    fn project_of(&mut self, stamp: &str) -> StoreResult<Option<ProjectId>> {
        Ok(self.members(MemberBy::Stamp(stamp))?.pop().map(|member| member.project))
    }

    /// Waits for any other transaction that changes members, and keeps the next one out.
    fn lock_members(&mut self) -> StoreResult<()> {
        Ok(())
    }

    /// Keeps every other writer out, so that chains can be moved.
    fn lock_chains(&mut self) -> StoreResult<()> {
        Ok(())
    }

    /// Adds a member, or replaces the one with its key.
    fn save_member(&mut self, member: &Member) -> StoreResult<()>;

    /// Notes the stamp of the working copy in which a chain began.
    fn set_origin(&mut self, chain: ChainKey, stamp: &str) -> StoreResult<()>;

    fn chains_begun_in(&mut self, project: &ProjectId, stamp: &str) -> StoreResult<Vec<ChainKey>>;

    /// Moves chains with their marks and findings, and has them indexed again. The findings get
    /// new serials, so that running servers read them. The caller has checked that the names are
    /// free in `to`, whose label is used only if the store does not know it yet.
    fn move_chains(
        &mut self,
        chains: &[ChainKey],
        from: &ProjectId,
        to: &Project,
    ) -> StoreResult<()>;

    fn move_tokens(&mut self, from: &ProjectId, to: &Project) -> StoreResult<()>;
}
