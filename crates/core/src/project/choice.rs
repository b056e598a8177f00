//! Chooses a folder's project, and writes nothing. In doubt it keeps folders apart.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::FolderFacts;
use super::moving::merged_key;
use crate::model::ProjectId;
use crate::store::{Member, MemberBy, ProjectRegistry, StoreResult};

/// With this before its id, a migration made a member of each project of release 0.1.0.
const RELEASED_PREFIX: &str = "0.1.0:";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Named,
    UsedBefore,
    /// Release 0.1.0 put the folder there.
    Released,
    SameRemote,
    SameFirstCommit,
    New,
}

pub struct ProjectChoice {
    pub project: ProjectId,
    pub reason: Reason,
    /// The folder as the store last saw it. Its project differs if a new remote takes it away.
    pub known: Option<Member>,
}

impl ProjectChoice {
    /// Whether the folder has a record of its own, and does not only look at that of others.
    pub fn is_own(&self, facts: &FolderFacts) -> bool {
        let is_noted = facts.released_ids.iter().any(|released| released.is_noted);
        self.known.is_some() || self.reason == Reason::Released && is_noted
    }

    pub fn is_recorded(&self, facts: &FolderFacts) -> bool {
        self.known.as_ref().is_some_and(|known| *known == self.member(facts))
    }

    /// The folder as the store should have it.
    pub fn member(&self, facts: &FolderFacts) -> Member {
        let fresh = || Member::new(facts.stamp().to_owned(), self.project.clone());
        let mut member = self.known.clone().unwrap_or_else(fresh);
        (member.project, member.path) = (self.project.clone(), Some(facts.path.clone()));
        if facts.repository_stamp.is_none() {
            return member;
        }
        if member.remote != facts.remote {
            member.settled_remotes.extend(member.remote.take());
        }
        if self.known.as_ref().is_some_and(|known| known.project != self.project) {
            member.settled_remotes.clear();
        }
        if self.reason == Reason::Released {
            member.settled_remotes.extend(facts.remote.clone());
        }
        Member {
            repository: facts.repository_stamp.clone(),
            remote: facts.remote.clone(),
            first_commit: facts.first_commits.first().cloned(),
            ..member
        }
    }
}

pub fn choose(
    registry: &mut dyn ProjectRegistry,
    facts: &FolderFacts,
) -> StoreResult<ProjectChoice> {
    let mut rules = Rules { registry, facts };
    let known = rules.known()?;
    let (project, reason) = match &known {
        Some(known) => rules.for_known(known)?,
        None => rules.for_stranger()?,
    };
    Ok(ProjectChoice { project, reason, known })
}

struct Rules<'a> {
    registry: &'a mut dyn ProjectRegistry,
    facts: &'a FolderFacts,
}

impl Rules<'_> {
    /// A folder's first repository inherits its record. A second one in the same folder does not.
    fn known(&mut self) -> StoreResult<Option<Member>> {
        if let Some(member) = self.registry.members(MemberBy::Stamp(self.facts.stamp()))?.pop() {
            return Ok(Some(member));
        }
        let folder = self.registry.members(MemberBy::Stamp(&self.facts.folder_stamp))?.pop();
        Ok(folder.filter(|member| member.repository.is_none()))
    }

    /// The first working copy to change its remote takes the project along, as after a rename. One
    /// that then goes to yet another remote was a clone of a starter, and leaves.
    fn for_known(&mut self, known: &Member) -> StoreResult<(ProjectId, Reason)> {
        let stay = (known.project.clone(), Reason::UsedBefore);
        if self.facts.remote.is_none() || self.facts.remote == known.remote {
            return Ok(stay);
        }
        let members = self.registry.members(MemberBy::Project(&known.project))?;
        if members.iter().any(|member| member.remote == self.facts.remote) {
            return Ok(stay);
        }
        if let Some(project) = self.by_remote()? {
            return Ok((project, Reason::SameRemote));
        }
        let settled: BTreeSet<_> =
            members.iter().flat_map(|it| &it.settled_remotes).chain(&known.remote).collect();
        let mut remotes = members.iter().filter_map(|member| member.remote.as_ref());
        if remotes.all(|remote| settled.contains(remote)) { Ok(stay) } else { self.new_project() }
    }

    fn for_stranger(&mut self) -> StoreResult<(ProjectId, Reason)> {
        if let Some(project) = self.released()? {
            Ok((project, Reason::Released))
        } else if let Some(project) = self.by_remote()? {
            Ok((project, Reason::SameRemote))
        } else if let Some(project) = self.by_first_commit()? {
            Ok((project, Reason::SameFirstCommit))
        } else {
            self.new_project()
        }
    }

    /// A guess holds only until a working copy has said what the project is known by.
    fn released(&mut self) -> StoreResult<Option<ProjectId>> {
        for released in &self.facts.released_ids {
            let key = format!("{RELEASED_PREFIX}{}", released.id);
            let Some(old) = self.registry.members(MemberBy::Stamp(&key))?.pop() else { continue };
            let members = self.registry.members(MemberBy::Project(&old.project))?;
            if released.is_noted || members.iter().all(|member| member.path.is_none()) {
                return Ok(Some(old.project));
            }
        }
        Ok(None)
    }

    fn by_remote(&mut self) -> StoreResult<Option<ProjectId>> {
        let Some(remote) = &self.facts.remote else { return Ok(None) };
        Ok(self.registry.members(MemberBy::Remote(remote))?.into_iter().map(|it| it.project).min())
    }

    /// Only where one side has no remote, and only one project fits.
    fn by_first_commit(&mut self) -> StoreResult<Option<ProjectId>> {
        let mut sharing = BTreeSet::new();
        for commit in &self.facts.first_commits {
            let members = self.registry.members(MemberBy::FirstCommit(commit))?;
            sharing.extend(members.into_iter().map(|member| member.project));
        }
        let mut local = BTreeSet::new();
        for project in &sharing {
            let members = self.registry.members(MemberBy::Project(project))?;
            if members.iter().all(|it| it.remote.is_none() && it.settled_remotes.is_empty()) {
                local.insert(project.clone());
            }
        }
        let mut fitting =
            if self.facts.remote.is_none() && local.is_empty() { sharing } else { local };
        Ok(fitting.pop_first().filter(|_| fitting.is_empty()))
    }

    fn new_project(&mut self) -> StoreResult<(ProjectId, Reason)> {
        let preferred = self.facts.preferred_id();
        let (mut id, mut number) = (preferred.clone(), 1);
        while !self.registry.members(MemberBy::Project(&id))?.is_empty()
            || !self.registry.members(MemberBy::Stamp(&merged_key(&id)))?.is_empty()
        {
            number += 1;
            id = ProjectId(format!("{preferred}#{number}"));
        }
        Ok((id, Reason::New))
    }
}
