//! Moves chains, or a whole project, into another project.

use serde::{Deserialize, Serialize};

use super::{current_id, write};
use crate::context::Scope;
use crate::limits::NAME_CHARS;
use crate::model::{ChainKey, Project, ProjectId};
use crate::store::{
    Access, ChainBy, ChainOrder, ChainQuery, Member, MemberBy, Store, StoreResult, Transaction,
};
use crate::{Error, Result};

const CHAINS_PER_PAGE: usize = 512;

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Merged {
    pub chains: u64,
    /// The old and new name of each chain whose name was taken.
    pub renamed: Vec<(String, String)>,
}

/// The key of the member that leads from a merged project's id to the project that took it in.
pub(super) fn merged_key(id: &ProjectId) -> String {
    format!("merged:{id}")
}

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

pub(super) fn move_project(
    transaction: &mut dyn Transaction,
    from: &ProjectId,
    to: &Project,
) -> StoreResult<Merged> {
    let merged = move_chains(transaction, from, to, |_| true)?;
    let registry = transaction.registry();
    registry.move_tokens(from, to)?;
    for member in registry.members(MemberBy::Project(from))? {
        registry.save_member(&Member { project: to.id.clone(), ..member })?;
    }
    registry.save_member(&Member::new(merged_key(from), to.id.clone()))?;
    Ok(merged)
}

pub(super) fn move_chains(
    transaction: &mut dyn Transaction,
    from: &ProjectId,
    to: &Project,
    is_moved: impl Fn(ChainKey) -> bool,
) -> StoreResult<Merged> {
    let (mut keys, mut renamed, mut after) = (Vec::new(), Vec::new(), None);
    loop {
        let order = ChainOrder::Created { after };
        let page = transaction.chains(&ChainQuery {
            project: Some(from),
            order,
            limit: CHAINS_PER_PAGE,
        })?;
        let Some(last) = page.last() else { break };
        after = Some(last.key);
        for chain in page.into_iter().filter(|chain| is_moved(chain.key)) {
            keys.push(chain.key);
            if let Some(name) = chain.name
                && transaction.chain(ChainBy::Name(&to.id, &name))?.is_some()
            {
                let free = name_free_in_both(transaction, [from, &to.id], &name)?;
                transaction.rename_chain(chain.key, Some(&free))?;
                renamed.push((name, free));
            }
        }
    }
    transaction.registry().move_chains(&keys, from, to)?;
    Ok(Merged { chains: keys.len() as u64, renamed })
}

fn name_free_in_both(
    transaction: &mut dyn Transaction,
    projects: [&ProjectId; 2],
    name: &str,
) -> StoreResult<String> {
    let mut number = 1;
    loop {
        number += 1;
        let suffix = format!("-{number}");
        let free = format!("{name:.*}{suffix}", NAME_CHARS - suffix.len());
        let [one, other] = projects.map(|it| transaction.chain(ChainBy::Name(it, &free)));
        if one?.is_none() && other?.is_none() {
            return Ok(free);
        }
    }
}
