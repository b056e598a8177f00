//! The bearer token itself, which is shown once and stored only as a hash.

use seqthink_store::tokens::SecretHash;
use sha2::{Digest, Sha256};

/// Lets people, and scanners for leaked secrets, tell what it is.
const PREFIX: &str = "sqt_";
const RANDOM_BYTES: usize = 32;

pub struct Secret(String);

impl Secret {
    pub fn generate() -> Result<Self, getrandom::Error> {
        let mut random = [0; RANDOM_BYTES];
        getrandom::fill(&mut random)?;
        Ok(Self(format!("{PREFIX}{}", hex::encode(random))))
    }

    /// `None` for a text that cannot be one of ours.
    pub fn parse(text: &str) -> Option<Self> {
        hex::decode_to_slice(text.strip_prefix(PREFIX)?, &mut [0; RANDOM_BYTES]).ok()?;
        Some(Self(text.to_owned()))
    }

    /// 256 random bits cannot be guessed, so a slow or salted hash would add nothing.
    pub fn hash(&self) -> SecretHash {
        Sha256::digest(&self.0).into()
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}
