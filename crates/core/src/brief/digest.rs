//! The hooks' view of [`super::at_start`] and [`super::after_compaction`].

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::context::Scope;
use crate::model::Timestamp;
use crate::store::{StoreResult, Transaction};

/// A step or conclusion that a conversation saved.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Written {
    /// The name or id that the reply gave.
    pub chain: String,
}

impl Written {
    pub fn new(chain: String, _text: &str) -> Self {
        Self { chain }
    }
}

fn chains(written: &[Written]) -> Vec<String> {
    written.iter().map(|it| it.chain.clone()).collect()
}

pub fn at_start(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    _now: Timestamp,
) -> StoreResult<Option<String>> {
    super::at_start(transaction, scope)
}

pub fn after_compaction(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    written: &[Written],
) -> Result<Option<String>> {
    super::after_compaction(transaction, scope, &chains(written))
}

pub fn pointer(written: &[Written]) -> Option<String> {
    super::pointer(&chains(written))
}
