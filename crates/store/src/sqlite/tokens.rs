//! Access tokens, in the same file as the chains.

use rusqlite::{Connection, Row};
use seqthink_core::model::{Project, ProjectId, Timestamp};
use seqthink_core::store::{Access, StoreResult, Transaction};

use super::transaction::{SqliteTransaction, execute};
use super::{Fault, SqliteStore};
use crate::tokens::{SecretHash, Token, TokenStore};

macro_rules! tokens {
    ($rest:literal) => {
        concat!(
            "SELECT id, project, label, agent, read_only, created_at, admin FROM tokens ",
            $rest
        )
    };
}

impl SqliteStore {
    fn write<T>(&self, job: impl FnOnce(&Connection) -> Result<T, Fault>) -> StoreResult<T> {
        let transaction = Box::new(SqliteTransaction::begin(self, Access::Write)?);
        let outcome = self.run(job)?;
        transaction.commit().map(|()| outcome)
    }
}

impl TokenStore for SqliteStore {
    fn add(&mut self, token: &Token, hash: &SecretHash) -> StoreResult<()> {
        let Token { id, project, agent, is_read_only, is_admin, created_at } = token;
        let row =
            (hash, id, &project.id.0, &project.label, agent, is_read_only, created_at.0, is_admin);
        self.write(|db| execute(db, "INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row))
    }

    fn find_all(&mut self, hashes: &[SecretHash]) -> StoreResult<Vec<Option<Token>>> {
        let reading = SqliteTransaction::begin(self, Access::Read)?;
        let find = |hash| Ok(reading.select(tokens!("WHERE hash = ?"), [hash], 1, token)?.pop());
        hashes.iter().map(find).collect()
    }

    fn list(&mut self) -> StoreResult<Vec<Token>> {
        let reading = SqliteTransaction::begin(self, Access::Read)?;
        reading.select(tokens!("ORDER BY created_at, id"), [], usize::MAX, token)
    }

    fn revoke(&mut self, id: &str) -> StoreResult<bool> {
        self.write(|db| Ok(db.execute("DELETE FROM tokens WHERE id = ?", [id])? > 0))
    }
}

fn token(row: &Row<'_>) -> Result<Token, Fault> {
    let (id, project, label, agent, is_read_only, created_at, is_admin) = row.try_into()?;
    let project = Project { id: ProjectId(project), label };
    Ok(Token { id, project, agent, is_read_only, is_admin, created_at: Timestamp(created_at) })
}
