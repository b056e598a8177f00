//! Access tokens, in the same database as the chains.

use std::collections::HashMap;

use seqthink_core::model::{Project, ProjectId, Timestamp};
use seqthink_core::store::{Access, StoreResult};
use tokio_postgres::Row;

use super::session::Session;
use super::sql::{bytes, sql, text};
use super::{Fault, PostgresStore};
use crate::tokens::{SecretHash, Token, TokenStore};

macro_rules! tokens {
    ($rest:literal) => {
        concat!(
            "SELECT id, project, label, agent, read_only, created_at, hash, admin ",
            "FROM seqthink.tokens ",
            $rest
        )
    };
}

impl PostgresStore {
    /// Outside a transaction, since every request pays for this.
    fn find_tokens(&mut self, hashes: &[SecretHash]) -> Result<Vec<Option<Token>>, Fault> {
        let wanted: Vec<_> = hashes.iter().map(|hash| hash.to_vec()).collect();
        let mut found = HashMap::<Vec<u8>, Token>::new();
        for row in self.start(&[sql!(tokens!("WHERE hash = ANY ($1)"), wanted)])?.iter().flatten() {
            found.insert(row.try_get(6)?, token(row)?);
        }
        Ok(hashes.iter().map(|hash| found.get(hash.as_slice()).cloned()).collect())
    }
}

impl TokenStore for PostgresStore {
    fn add(&mut self, token: &Token, hash: &SecretHash) -> StoreResult<()> {
        let mut session = Session::new(self, Access::Write);
        session.queue(sql!(
            "INSERT INTO seqthink.tokens VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
            hash.to_vec(),
            bytes(&token.id),
            bytes(&token.project.id.0),
            bytes(&token.project.label),
            token.agent.as_deref().map(bytes),
            token.is_read_only,
            token.created_at.0,
            token.is_admin,
        ));
        session.commit()
    }

    fn find_all(&mut self, hashes: &[SecretHash]) -> StoreResult<Vec<Option<Token>>> {
        self.find_tokens(hashes).map_err(|fault| fault.at(&self.url))
    }

    fn list(&mut self) -> StoreResult<Vec<Token>> {
        Session::new(self, Access::Read).select(sql!(tokens!("ORDER BY created_at, id")), token)
    }

    fn revoke(&mut self, id: &str) -> StoreResult<bool> {
        let mut session = Session::new(self, Access::Write);
        let delete = sql!("DELETE FROM seqthink.tokens WHERE id = $1 RETURNING 1", bytes(id));
        let was_there = !session.select(delete, |_| Ok(()))?.is_empty();
        session.commit().map(|()| was_there)
    }
}

fn token(row: &Row) -> Result<Token, Fault> {
    Ok(Token {
        id: text(row.try_get(0)?),
        project: Project { id: ProjectId(text(row.try_get(1)?)), label: text(row.try_get(2)?) },
        agent: row.try_get::<_, Option<_>>(3)?.map(text),
        is_read_only: row.try_get(4)?,
        is_admin: row.try_get(7)?,
        created_at: Timestamp(row.try_get(5)?),
    })
}
