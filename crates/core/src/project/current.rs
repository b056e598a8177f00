//! The project that a scope is in now.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::Arc;

use super::choice::choose;
use super::{moving, record};
use crate::context::Scope;
use crate::model::{Project, ProjectId};
use crate::store::{Access, Store, StoreError, StoreResult, Transaction};

/// How often a change that loses a race with another process is tried.
const ATTEMPTS: usize = 8;

/// The scope with its true project. Call it once, with facts that are fresh: it tells the store
/// what has changed about the folder. A read adds no stranger, and needs no right to write.
pub fn resolve(store: &mut dyn Store, scope: &Scope, access: Access) -> StoreResult<Scope> {
    let mut reading = store.begin(Access::Read)?;
    let Some(facts) = &scope.folder else {
        return Ok(scope.moved_to(current_id(&mut *reading, scope, Access::Read)?));
    };
    let choice = choose(reading.registry(), facts)?;
    drop(reading);
    let is_wanted = access == Access::Write || choice.is_own(facts);
    if is_wanted && !choice.is_recorded(facts) {
        match write(store, |transaction| record::record(transaction, facts)) {
            Ok(project) => return Ok(scope.moved_to(project)),
            Err(error) if access == Access::Write => return Err(error),
            // Until its chains can follow it, a working copy reads them where they are.
            Err(_) => {
                return Ok(scope.moved_to(choice.known.map_or(choice.project, |it| it.project)));
            }
        }
    }
    Ok(scope.moved_to(choice.project))
}

/// The scope as it stands now, for a process that may have outlived a merge. A write registers a
/// folder that the store does not know. The facts may be stale, so they change no known folder.
pub fn current(
    transaction: &mut dyn Transaction,
    scope: &Arc<Scope>,
    access: Access,
) -> StoreResult<Arc<Scope>> {
    Ok(scope.shared_in(&current_id(transaction, scope, access)?))
}

/// [`current`] for each write that shares a commit. The store is asked once for each project.
pub fn current_for_writes<'a>(
    transaction: &mut dyn Transaction,
    scopes: impl Iterator<Item = &'a Arc<Scope>>,
) -> StoreResult<Vec<Arc<Scope>>> {
    let mut ids = BTreeMap::new();
    let current = |scope: &'a Arc<Scope>| {
        let id = match ids.entry((&scope.project.id, scope.folder.as_ref().map(|it| it.stamp()))) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(current_id(transaction, scope, Access::Write)?),
        };
        Ok(scope.shared_in(id))
    };
    scopes.map(current).collect()
}

pub(super) fn current_id(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    access: Access,
) -> StoreResult<ProjectId> {
    let (registry, id) = (transaction.registry(), &scope.project.id);
    let Some(facts) = &scope.folder else {
        return Ok(registry.project_of(&moving::merged_key(id))?.unwrap_or_else(|| id.clone()));
    };
    match registry.project_of(facts.stamp())? {
        Some(project) => Ok(project),
        None if access == Access::Write => record::record(transaction, facts),
        None => Ok(choose(registry, facts)?.project),
    }
}

pub(super) fn write<T>(
    store: &mut dyn Store,
    change: impl Fn(&mut dyn Transaction) -> StoreResult<T>,
) -> StoreResult<T> {
    let mut attempt = || {
        let mut transaction = store.begin(Access::Write)?;
        let outcome = change(&mut *transaction)?;
        transaction.commit().map(|()| outcome)
    };
    for _ in 1..ATTEMPTS {
        match attempt() {
            Err(StoreError::Conflict(_)) => {}
            outcome => return outcome,
        }
    }
    attempt()
}

impl Scope {
    fn shared_in(self: &Arc<Self>, id: &ProjectId) -> Arc<Self> {
        if *id == self.project.id { self.clone() } else { Arc::new(self.moved_to(id.clone())) }
    }

    pub(super) fn moved_to(&self, id: ProjectId) -> Self {
        Self { project: Project { id, label: self.project.label.clone() }, ..self.clone() }
    }
}
