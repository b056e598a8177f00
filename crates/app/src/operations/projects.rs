//! Operations on projects, and on the store as a whole.

use seqthink_core::Result;
use seqthink_core::context::Context;
use seqthink_core::model::Project;
use seqthink_core::store::{Access, Store};
use serde::{Deserialize, Serialize};

use super::operation::{Operation, Permission};

/// The project that the caller works in.
#[derive(Serialize, Deserialize)]
pub struct CurrentProject;

impl Operation for CurrentProject {
    type Reply = Project;

    fn run(&self, _: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Project> {
        Ok(scope.project.clone())
    }
}

/// Every project that has a chain.
#[derive(Serialize, Deserialize)]
pub struct ListProjects;

impl Operation for ListProjects {
    type Reply = Vec<Project>;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Self::Reply> {
        let mut projects = store.begin(Access::Read)?.projects()?;
        projects.retain(|project| !scope.is_confined || project.id == scope.project.id);
        Ok(projects)
    }
}

/// Makes the store if it is missing, and checks that a step could be saved. Saves none.
#[derive(Serialize, Deserialize)]
pub struct CheckStore;

impl Operation for CheckStore {
    type Reply = ();

    fn permission(&self) -> Permission {
        Permission::Write
    }

    fn run(&self, store: &mut dyn Store, _: &Context) -> Result<()> {
        // Some stores send nothing to the database before the first query.
        store.begin(Access::Write)?.projects()?;
        Ok(())
    }
}
