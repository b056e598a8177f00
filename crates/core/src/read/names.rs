//! A name never passes to another chain: one that asks for it later gets `NAME-2`, and so on.

use crate::limits::NAME_CHARS;
use crate::model::ProjectId;
use crate::store::{ChainBy, StoreResult, Transaction};

/// The name itself if it is free in all these projects, else a numbered variant.
pub fn free_name(
    transaction: &mut dyn Transaction,
    projects: &[&ProjectId],
    name: &str,
) -> StoreResult<String> {
    let mut is_taken = |number| {
        for project in projects {
            if transaction.chain(ChainBy::Name(project, &variant(name, number)))?.is_some() {
                return Ok(true);
            }
        }
        StoreResult::Ok(false)
    };
    // Doubling and then halving takes few lookups, however often the name was asked for.
    let (mut taken, mut free) = (0, 1);
    while is_taken(free)? {
        (taken, free) = (free, free.saturating_mul(2));
    }
    while free - taken > 1 {
        let middle = taken.midpoint(free);
        if is_taken(middle)? { taken = middle } else { free = middle }
    }
    Ok(variant(name, free))
}

/// Whether [`free_name`] could give `given` for `name`.
pub fn is_variant(given: &str, name: &str) -> bool {
    let number = given.rsplit_once('-').and_then(|(_, number)| number.parse().ok());
    given == name || number.is_some_and(|number| given == variant(name, number))
}

fn variant(name: &str, number: u64) -> String {
    let suffix = if number == 1 { String::new() } else { format!("-{number}") };
    name.chars().take(NAME_CHARS - suffix.len()).chain(suffix.chars()).collect()
}
