//! Operations on which folders are one project.

use seqthink_core::Result;
use seqthink_core::context::Context;
use seqthink_core::model::ProjectId;
use seqthink_core::project::{self, Identity, Merged, ProjectSummary};
use seqthink_core::store::{Access, Store};
use serde::{Deserialize, Serialize};

use super::operation::{Operation, Permission};

/// The caller's project, and why it is theirs.
#[derive(Serialize, Deserialize)]
pub struct DescribeProject;

impl Operation for DescribeProject {
    type Reply = Identity;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Identity> {
        Ok(project::describe(&mut *store.begin(Access::Read)?, scope)?)
    }
}

/// Every project that has a chain, with its remotes and folders.
#[derive(Serialize, Deserialize)]
pub struct SummarizeProjects;

impl Operation for SummarizeProjects {
    type Reply = Vec<ProjectSummary>;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Self::Reply> {
        let mut projects = project::list(&mut *store.begin(Access::Read)?)?;
        projects.retain(|project| !scope.is_confined || project.id == scope.project.id);
        Ok(projects)
    }
}

/// Moves another project into the caller's.
#[derive(Serialize, Deserialize)]
pub struct MergeProject(pub ProjectId);

impl Operation for MergeProject {
    type Reply = Merged;

    fn permission(&self) -> Permission {
        Permission::Admin
    }

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Merged> {
        project::merge(store, scope, &self.0)
    }
}
