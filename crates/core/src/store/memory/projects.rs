//! The memory store's project members, and moving its chains between projects.

use super::{MemoryStore, MemoryTransaction, Undo};
use crate::model::{ChainKey, Mark, Project, ProjectId};
use crate::store::{Member, MemberBy, ProjectRegistry, StoreResult};

impl MemoryStore {
    /// Takes a chain out of its project, and enters it in another as if it were written there.
    pub(super) fn move_chain(&mut self, key: ChainKey, to: &ProjectId) -> StoreResult<()> {
        let name = self.rename(key, None)?;
        self.index.remove_chain(key);
        let (log, project) = self.log_mut(key)?;
        let marks: Vec<_> = log.entries.iter().flat_map(|entry| Mark::of(key, entry)).collect();
        let recent = (log.chain.recency, key);
        project.recent.remove(&recent);
        for mark in &marks {
            project.marks.remove(&(mark.kind, mark.at, mark.place));
        }
        (log.chain.project, log.indexed) = (to.clone(), 0);
        let (chain, entries) = (log.chain.clone(), log.entries.clone());
        self.findings.truncate(key, &[]);
        entries.iter().for_each(|entry| self.findings.add(&chain, entry));
        self.projects.entry(to.clone()).or_default().recent.insert(recent);
        self.rename(key, name)?;
        marks.into_iter().try_for_each(|mark| self.add_mark(mark))
    }
}

impl ProjectRegistry for MemoryTransaction<'_> {
    fn members(&mut self, by: MemberBy<'_>) -> StoreResult<Vec<Member>> {
        let is_wanted = |it: &&Member| match by {
            MemberBy::Stamp(stamp) => it.key == stamp || it.repository.as_deref() == Some(stamp),
            MemberBy::Remote(remote) => it.remote.as_deref() == Some(remote),
            MemberBy::FirstCommit(commit) => it.first_commit.as_deref() == Some(commit),
            MemberBy::Project(project) => it.project == *project,
        };
        Ok(self.store.members.values().filter(is_wanted).cloned().collect())
    }

    fn save_member(&mut self, member: &Member) -> StoreResult<()> {
        self.undo.push(Undo::Members(self.store.members.clone()));
        self.store.members.insert(member.key.clone(), member.clone());
        Ok(())
    }

    /// Only a new chain gets one, so undoing the chain undoes this.
    fn set_origin(&mut self, chain: ChainKey, stamp: &str) -> StoreResult<()> {
        self.store.log_mut(chain)?.0.origin = Some(stamp.to_owned());
        Ok(())
    }

    fn chains_begun_in(&mut self, project: &ProjectId, stamp: &str) -> StoreResult<Vec<ChainKey>> {
        let own = self.store.logs.values().filter(|log| log.origin.as_deref() == Some(stamp));
        Ok(own.filter(|log| log.chain.project == *project).map(|log| log.chain.key).collect())
    }

    fn move_chains(
        &mut self,
        chains: &[ChainKey],
        from: &ProjectId,
        to: &Project,
    ) -> StoreResult<()> {
        if !self.store.projects.contains_key(&to.id) {
            self.store.projects.entry(to.id.clone()).or_default().label.clone_from(&to.label);
        }
        chains.iter().try_for_each(|&key| {
            self.undo.push(Undo::Move(key, from.clone()));
            self.store.move_chain(key, &to.id)
        })
    }

    /// This store keeps no tokens.
    fn move_tokens(&mut self, _: &ProjectId, _: &Project) -> StoreResult<()> {
        Ok(())
    }
}
