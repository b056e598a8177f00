//! Moves chains, or a whole project, into another project.

use serde::{Deserialize, Serialize};

use crate::model::{ChainKey, Project, ProjectId};
use crate::read::free_name;
use crate::store::{ChainBy, ChainOrder, ChainQuery, Member, MemberBy, StoreResult, Transaction};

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
                let free = free_name(transaction, &[from, &to.id], &name)?;
                transaction.rename_chain(chain.key, Some(&free))?;
                renamed.push((name, free));
            }
        }
    }
    transaction.registry().move_chains(&keys, from, to)?;
    Ok(Merged { chains: keys.len() as u64, renamed })
}
