//! Project members, and moving chains between projects.

use rusqlite::Row;
use seqthink_core::model::{ChainKey, Project, ProjectId};
use seqthink_core::store::{Member, MemberBy, ProjectRegistry, StoreResult};
use seqthink_core::text::json;

use super::transaction::{SqliteTransaction, execute};
use super::{Fault, search};

macro_rules! members_where {
    ($condition:literal) => {
        concat!("SELECT * FROM members WHERE ", $condition, " ORDER BY key")
    };
}

impl ProjectRegistry for SqliteTransaction<'_> {
    fn members(&mut self, by: MemberBy<'_>) -> StoreResult<Vec<Member>> {
        let (sql, value) = match by {
            MemberBy::Stamp(stamp) => (members_where!("key = ?1 OR repository = ?1"), stamp),
            MemberBy::Remote(remote) => (members_where!("remote = ?"), remote),
            MemberBy::FirstCommit(commit) => (members_where!("first_commit = ?"), commit),
            MemberBy::Project(id) => (members_where!("project = ?"), id.0.as_str()),
        };
        self.select(sql, [value], usize::MAX, member)
    }

    fn project_of(&mut self, stamp: &str) -> StoreResult<Option<ProjectId>> {
        let sql = "SELECT project FROM members WHERE key = ?1
                   UNION ALL SELECT project FROM members WHERE repository = ?1";
        Ok(self.select(sql, [stamp], 1, |row| Ok(ProjectId(row.get(0)?)))?.pop())
    }

    fn save_member(&mut self, member: &Member) -> StoreResult<()> {
        let Member { key, project, repository, remote, first_commit, path, .. } = member;
        let settled = Vec::from_iter(member.settled_remotes.clone()).join("\n");
        let row = (key, &project.0, repository, remote, first_commit, path, settled);
        self.store.run(|db| execute(db, "REPLACE INTO members VALUES (?, ?, ?, ?, ?, ?, ?)", row))
    }

    fn set_origin(&mut self, chain: ChainKey, stamp: &str) -> StoreResult<()> {
        let sql = "UPDATE chains SET origin = ? WHERE key = ?";
        self.store.run(|db| execute(db, sql, (stamp, chain.0)))
    }

    fn chains_begun_in(&mut self, project: &ProjectId, stamp: &str) -> StoreResult<Vec<ChainKey>> {
        let sql = "SELECT key FROM chains
                   WHERE project = (SELECT key FROM projects WHERE id = ?) AND origin = ?";
        self.select(sql, (&project.0, stamp), usize::MAX, |row| Ok(ChainKey(row.get(0)?)))
    }

    fn move_chains(
        &mut self,
        chains: &[ChainKey],
        from: &ProjectId,
        to: &Project,
    ) -> StoreResult<()> {
        let keys = json(&chains.iter().map(|key| key.0).collect::<Vec<_>>());
        self.store.run(|db| {
            let sql = "INSERT OR IGNORE INTO projects (id, label) VALUES (?, ?)";
            execute(db, sql, (&to.id.0, &to.label))?;
            for &chain in chains {
                search::remove_chain(db, chain)?;
                execute(db, "REPLACE INTO unindexed VALUES (?, 1)", [chain.0])?;
            }
            let sql = "UPDATE chains SET project = (SELECT key FROM projects WHERE id = ?)
                       WHERE key IN (SELECT value FROM json_each(?))";
            execute(db, sql, (&to.id.0, &keys))?;
            let sql = "UPDATE marks SET project = (SELECT key FROM projects WHERE id = ?)
                       WHERE place >> 20 IN (SELECT value FROM json_each(?))";
            execute(db, sql, (&to.id.0, &keys))?;
            let sql = "INSERT INTO findings
                       SELECT NULL, f.id, is_dead_end, label, label_key, place, number, at, author,
                              withdrawn_by, c.project
                       FROM findings f JOIN chains c ON c.key = place >> 20
                       WHERE f.project = (SELECT key FROM projects WHERE id = ?)
                       AND c.project != f.project ORDER BY serial";
            execute(db, sql, [&from.0])?;
            let sql = "DELETE FROM findings WHERE project = (SELECT key FROM projects WHERE id = ?)
                       AND place >> 20 IN (SELECT value FROM json_each(?))";
            execute(db, sql, (&from.0, &keys))
        })
    }

    fn move_tokens(&mut self, from: &ProjectId, to: &Project) -> StoreResult<()> {
        let sql = "UPDATE tokens SET project = ?, label = ? WHERE project = ?";
        self.store.run(|db| execute(db, sql, (&to.id.0, &to.label, &from.0)))
    }
}

fn member(row: &Row<'_>) -> Result<Member, Fault> {
    let (key, project, repository, remote, first_commit, path, settled) = row.try_into()?;
    let (project, settled): (_, String) = (ProjectId(project), settled);
    let settled_remotes = settled.lines().map(str::to_owned).collect();
    Ok(Member { key, project, repository, remote, first_commit, path, settled_remotes })
}
