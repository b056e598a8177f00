//! Merges another project into this one.

use super::current::{current_id, write};
use super::moving::{Merged, merged_key, move_project};
use crate::context::Scope;
use crate::model::ProjectId;
use crate::store::{Access, MemberBy, Store};
use crate::{Error, Result};

/// Moves another project into the scope's: its chains, tokens and working copies, and its id.
pub fn merge(store: &mut dyn Store, scope: &Scope, other: &ProjectId) -> Result<Merged> {
    let merged = write(store, |transaction| {
        transaction.registry().lock_members()?;
        transaction.registry().lock_chains()?;
        let to = scope.moved_to(current_id(transaction, scope, Access::Write)?).project;
        let from = transaction.registry().project_of(&merged_key(other))?;
        let from = from.as_ref().unwrap_or(other);
        if *from == to.id {
            return Ok(None);
        }
        let merged = move_project(transaction, from, &to)?;
        // The user has said that these remotes are one project, so none of them may split it.
        for mut member in transaction.registry().members(MemberBy::Project(&to.id))? {
            member.settled_remotes.extend(member.remote.clone());
            transaction.registry().save_member(&member)?;
        }
        Ok(Some(merged))
    })?;
    merged.ok_or_else(|| Error::Invalid(format!("{:?} is this project already.", other.0)))
}
