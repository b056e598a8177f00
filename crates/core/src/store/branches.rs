//! A stored head holds only the branches that were used last, so that a step costs the same however
//! many a chain has. The store keeps the others apart.

use std::collections::HashSet;

use super::{StoreResult, Transaction};
use crate::limits::BRANCHES_IN_REPLY;
use crate::model::{Branch, Chain, Entry};

pub fn find_branch(
    transaction: &mut dyn Transaction,
    chain: &Chain,
    id: &str,
) -> StoreResult<Option<Branch>> {
    match chain.head.branch(id) {
        None if chain.head.older_branches > 0 => {
            Ok(transaction.older_branches(chain.key, Some(id))?.pop())
        }
        recent => Ok(recent.cloned()),
    }
}

/// Puts every branch in the head, for those who list or draw them.
pub fn load_all_branches(transaction: &mut dyn Transaction, chain: &mut Chain) -> StoreResult<()> {
    if std::mem::take(&mut chain.head.older_branches) > 0 {
        let mut older = transaction.older_branches(chain.key, None)?;
        let branches = &mut chain.head.branches;
        // A branch that came back into use left a stale row behind.
        let recent: HashSet<_> = branches.iter().map(|branch| branch.span.0).collect();
        older.retain(|branch| !recent.contains(&branch.span.0));
        branches.append(&mut older);
        branches.sort_by_key(|branch| branch.span.0);
    }
    Ok(())
}

/// [`Head::apply`](crate::model::Head::apply), for an entry that is about to be appended.
pub fn advance_head(
    transaction: &mut dyn Transaction,
    chain: &mut Chain,
    entry: &Entry,
) -> StoreResult<()> {
    if let Some(id) = entry.step().and_then(|step| step.branch.as_deref())
        && chain.head.branch(id).is_none()
        && let Some(older) = find_branch(transaction, chain, id)?
    {
        let branches = &mut chain.head.branches;
        branches.insert(branches.partition_point(|it| it.span.0 < older.span.0), older);
        chain.head.older_branches -= 1;
    }
    let head = &mut chain.head;
    head.apply(entry);
    if let Some(surplus @ 1..) = head.branches.len().checked_sub(BRANCHES_IN_REPLY) {
        let mut last_uses: Vec<_> = head.branches.iter().map(|branch| branch.span.1).collect();
        let oldest_kept = *last_uses.select_nth_unstable(surplus).1;
        for branch in head.branches.extract_if(.., |it| it.span.1 < oldest_kept) {
            transaction.save_older_branch(chain.key, &branch)?;
            head.older_branches += 1;
        }
    }
    Ok(())
}
