//! What `seqthink project` tells of one project, and of all.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Reason;
use super::choice::choose;
use super::current::current_id;
use crate::context::Scope;
use crate::model::{Project, ProjectId, Timestamp};
use crate::store::{Access, ChainOrder, ChainQuery, MemberBy, StoreResult, Transaction};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProjectSummary {
    pub id: ProjectId,
    pub label: String,
    pub remotes: BTreeSet<String>,
    /// Where its working copies were last seen, on whichever machine.
    pub folders: BTreeSet<String>,
    /// The time and title of its latest chain.
    pub latest: Option<(Timestamp, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub project: ProjectSummary,
    pub reason: Reason,
}

/// The scope's project, and why it is that one.
pub fn describe(transaction: &mut dyn Transaction, scope: &Scope) -> StoreResult<Identity> {
    let reason = match &scope.folder {
        Some(facts) => choose(transaction.registry(), facts)?.reason,
        None => Reason::Named,
    };
    let project = scope.moved_to(current_id(transaction, scope, Access::Read)?).project;
    Ok(Identity { project: summarize(transaction, project)?, reason })
}

/// Every project that has a chain, by id.
pub fn list(transaction: &mut dyn Transaction) -> StoreResult<Vec<ProjectSummary>> {
    transaction.projects()?.into_iter().map(|project| summarize(transaction, project)).collect()
}

fn summarize(transaction: &mut dyn Transaction, project: Project) -> StoreResult<ProjectSummary> {
    let Project { id, label } = project;
    let members = transaction.registry().members(MemberBy::Project(&id))?;
    let order = ChainOrder::Recent { before: None };
    let latest = transaction.chains(&ChainQuery { project: Some(&id), order, limit: 1 })?.pop();
    Ok(ProjectSummary {
        id,
        label,
        remotes: members.iter().filter_map(|member| member.remote.clone()).collect(),
        folders: members.into_iter().filter_map(|member| member.path).collect(),
        latest: latest.map(|chain| (chain.head.updated_at, chain.head.title)),
    })
}
