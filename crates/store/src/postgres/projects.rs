//! Project members, and moving chains between projects.

use seqthink_core::model::{ChainKey, Project, ProjectId};
use seqthink_core::store::{Access, Member, MemberBy, ProjectRegistry, StoreResult};
use tokio_postgres::Row;

use super::sql::{bytes, project_key, sql, text};
use super::transaction::PostgresTransaction;
use super::{Fault, search};

/// Past this many, a server forgets which project each stamp had.
const MAX_REMEMBERED: usize = 4096;

macro_rules! members_where {
    ($($condition:expr),+) => {
        concat!("SELECT * FROM seqthink.members WHERE ", $($condition),+, " ORDER BY key")
    };
}

macro_rules! has_stamp {
    () => {
        "(sha256(key) = sha256($1) OR sha256(repository) = sha256($1))"
    };
}

/// A row of one of the chains `$2`, which is still in the project `$3`.
macro_rules! is_moved {
    () => {
        concat!("place >> 20 IN (SELECT unnest($2)) AND project = ", project_key!("$3"))
    };
}

impl ProjectRegistry for PostgresTransaction<'_> {
    fn members(&mut self, by: MemberBy<'_>) -> StoreResult<Vec<Member>> {
        let (text, value) = match by {
            MemberBy::Stamp(stamp) => (members_where!(has_stamp!()), stamp),
            MemberBy::Remote(remote) => (members_where!("sha256(remote) = sha256($1)"), remote),
            MemberBy::FirstCommit(it) => (members_where!("sha256(first_commit) = sha256($1)"), it),
            MemberBy::Project(id) => (members_where!("sha256(project) = sha256($1)"), &*id.0),
        };
        self.session().select(sql!(text, bytes(value)), member)
    }

    /// A write takes the last answer on trust, which spares each step a round trip.
    fn project_of(&mut self, stamp: &str) -> StoreResult<Option<ProjectId>> {
        /// Inserts nothing while the answer holds, and is a conflict once it does not. Either way
        /// it takes the lock that keeps chains from being moved.
        const CHECK: &str = concat!(
            "INSERT INTO seqthink.members SELECT * FROM seqthink.members WHERE ",
            has_stamp!(),
            " AND project IS DISTINCT FROM $2"
        );
        let is_write = self.access == Access::Write;
        let project = match self.session.remembered_projects().get(stamp) {
            Some(project) if is_write => project.clone(),
            _ => self.members(MemberBy::Stamp(stamp))?.pop().map(|member| member.project),
        };
        let remembered = self.session.remembered_projects();
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(stamp.to_owned(), project.clone());
        if is_write {
            self.session.queue(sql!(CHECK, bytes(stamp), project.as_ref().map(|id| bytes(&id.0))));
        }
        Ok(project)
    }

    fn lock_members(&mut self) -> StoreResult<()> {
        self.session.remembered_projects().clear();
        self.session().queue(sql!("SELECT pg_advisory_xact_lock(1936815208, 3)::text"));
        Ok(())
    }

    fn lock_chains(&mut self) -> StoreResult<()> {
        self.session().queue(sql!("LOCK TABLE seqthink.members IN SHARE ROW EXCLUSIVE MODE"));
        Ok(())
    }

    fn save_member(&mut self, member: &Member) -> StoreResult<()> {
        const SAVE: &str = "INSERT INTO seqthink.members VALUES ($1, $2, $3, $4, $5, $6, $7)
            ON CONFLICT (sha256(key)) DO UPDATE SET project = $2, repository = $3, remote = $4,
                first_commit = $5, path = $6, settled_remotes = $7";
        self.session.remembered_projects().clear();
        self.session().queue(sql!(
            SAVE,
            bytes(&member.key),
            bytes(&member.project.0),
            member.repository.as_deref().map(bytes),
            member.remote.as_deref().map(bytes),
            member.first_commit.as_deref().map(bytes),
            member.path.as_deref().map(bytes),
            bytes(&Vec::from_iter(member.settled_remotes.clone()).join("\n")),
        ));
        Ok(())
    }

    fn set_origin(&mut self, chain: ChainKey, stamp: &str) -> StoreResult<()> {
        let text = "UPDATE seqthink.chains SET origin = $2 WHERE key = $1";
        self.session.queue(sql!(text, chain.0, bytes(stamp)));
        Ok(())
    }

    fn chains_begun_in(&mut self, project: &ProjectId, stamp: &str) -> StoreResult<Vec<ChainKey>> {
        const BEGUN: &str = concat!(
            "SELECT key FROM seqthink.chains WHERE origin = $2 AND project = ",
            project_key!("$1")
        );
        let sql = sql!(BEGUN, bytes(&project.0), bytes(stamp));
        self.session().select(sql, |row| Ok(ChainKey(row.try_get(0)?)))
    }

    fn move_chains(
        &mut self,
        chains: &[ChainKey],
        from: &ProjectId,
        to: &Project,
    ) -> StoreResult<()> {
        const PROJECT: &str = "INSERT INTO seqthink.projects (id, label) VALUES ($1, $2)
            ON CONFLICT (sha256(id)) DO NOTHING";
        const CHAINS: &str = concat!(
            "WITH queued AS (
                INSERT INTO seqthink.unindexed SELECT place FROM unnest($2) AS moved (chain)
                JOIN seqthink.entries ON place BETWEEN chain << 20 AND (chain << 20) + 1048575
                ON CONFLICT DO NOTHING
            ) UPDATE seqthink.chains SET project = ",
            project_key!("$1"),
            " WHERE key = ANY ($2)"
        );
        const MARKS: &str = concat!(
            "UPDATE seqthink.marks SET project = ",
            project_key!("$1"),
            " WHERE ",
            is_moved!()
        );
        const FINDINGS: &str = concat!(
            "UPDATE seqthink.findings SET serial = new, project = ",
            project_key!("$1"),
            " FROM (
                SELECT old, nextval(pg_get_serial_sequence('seqthink.findings', 'serial')) AS new
                FROM (SELECT serial AS old FROM seqthink.findings WHERE ",
            is_moved!(),
            " ORDER BY serial) in_order
            ) moved WHERE serial = old"
        );
        let keys: Vec<_> = chains.iter().map(|key| key.0).collect();
        let session = self.session();
        session.queue(sql!(PROJECT, bytes(&to.id.0), bytes(&to.label)));
        chains.iter().for_each(|&chain| search::remove_chain(session, chain));
        session.queue(sql!(CHAINS, bytes(&to.id.0), keys.clone()));
        session.queue(sql!(MARKS, bytes(&to.id.0), keys.clone(), bytes(&from.0)));
        session.queue(sql!(FINDINGS, bytes(&to.id.0), keys, bytes(&from.0)));
        Ok(())
    }

    fn move_tokens(&mut self, from: &ProjectId, to: &Project) -> StoreResult<()> {
        let text = "UPDATE seqthink.tokens SET project = $1, label = $2 WHERE project = $3";
        self.session().queue(sql!(text, bytes(&to.id.0), bytes(&to.label), bytes(&from.0)));
        Ok(())
    }
}

fn member(row: &Row) -> Result<Member, Fault> {
    let optional = |column| row.try_get::<_, Option<_>>(column).map(|it| it.map(text));
    Ok(Member {
        key: text(row.try_get(0)?),
        project: ProjectId(text(row.try_get(1)?)),
        repository: optional(2)?,
        remote: optional(3)?,
        first_commit: optional(4)?,
        path: optional(5)?,
        settled_remotes: text(row.try_get(6)?).lines().map(str::to_owned).collect(),
    })
}
