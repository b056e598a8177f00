//! Saves the choice of a folder's project, and takes its chains along if the project changed.

use super::choice::choose;
use super::{FolderFacts, moving};
use crate::model::{Project, ProjectId};
use crate::store::{Member, MemberBy, StoreResult, Transaction};

pub fn record(transaction: &mut dyn Transaction, facts: &FolderFacts) -> StoreResult<ProjectId> {
    transaction.registry().lock_members()?;
    let choice = choose(transaction.registry(), facts)?;
    if let Some(known) = choice.known.as_ref().filter(|known| known.project != choice.project) {
        let to = Project { id: choice.project.clone(), label: facts.label.clone() };
        leave(transaction, known, &to)?;
    }
    transaction.registry().save_member(&choice.member(facts))?;
    Ok(choice.project)
}

/// A working copy takes the chains that began in it. The last one to leave takes everything.
fn leave(transaction: &mut dyn Transaction, leaver: &Member, to: &Project) -> StoreResult<()> {
    let (registry, from) = (transaction.registry(), &leaver.project);
    registry.lock_chains()?;
    let members = registry.members(MemberBy::Project(from))?;
    if members.iter().all(|member| member.key == leaver.key || member.path.is_none()) {
        return moving::move_project(transaction, from, to).map(drop);
    }
    let mut begun = registry.chains_begun_in(from, &leaver.key)?;
    if let Some(stamp) = &leaver.repository {
        begun.extend(registry.chains_begun_in(from, stamp)?);
    }
    begun.sort();
    moving::move_chains(transaction, from, to, |key| begun.binary_search(&key).is_ok()).map(drop)
}
