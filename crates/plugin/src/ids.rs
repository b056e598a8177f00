//! Ids without a source of randomness.

use seqthink_core::context::Env;
use seqthink_core::model::Timestamp;
use sha2::{Digest, Sha256};

/// Draws ids from a hash of every call so far. So an id from an earlier run of the host matches
/// nothing in this one, unless both runs began with the very same calls.
#[derive(Default)]
pub struct Ids(Sha256);

impl Ids {
    pub fn stir(&mut self, message: &[u8]) {
        self.0.update(message);
    }
}

impl Env for Ids {
    fn now(&mut self) -> Timestamp {
        Timestamp::default()
    }

    fn random(&mut self) -> u128 {
        let hash = self.0.clone().finalize();
        self.0.update(hash);
        hash.first_chunk().copied().map_or(0, u128::from_be_bytes)
    }
}
