//! Access tokens for the HTTP server. Making and hashing secrets is the server's job.

use seqthink_core::model::{Project, Timestamp};
use seqthink_core::store::StoreResult;

/// All that a store ever sees of a token's secret.
pub type SecretHash = [u8; 32];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token {
    /// Names the token in lists and logs. It grants nothing.
    pub id: String,
    pub project: Project,
    pub agent: Option<String>,
    pub is_read_only: bool,
    /// May also remove chains.
    pub is_admin: bool,
    pub created_at: Timestamp,
}

/// Nothing is cached, so each call sees what any process has added or revoked before it.
pub trait TokenStore: Send {
    /// Fails if the id or the hash is taken.
    fn add(&mut self, token: &Token, hash: &SecretHash) -> StoreResult<()>;

    /// The token of each hash, in the same order. Many cost one round trip.
    fn find_all(&mut self, hashes: &[SecretHash]) -> StoreResult<Vec<Option<Token>>>;

    fn find(&mut self, hash: &SecretHash) -> StoreResult<Option<Token>> {
        Ok(self.find_all(&[*hash])?.pop().flatten())
    }

    /// Oldest first.
    fn list(&mut self) -> StoreResult<Vec<Token>>;

    /// Deletes a token, and says whether there was one.
    fn revoke(&mut self, id: &str) -> StoreResult<bool>;
}
