//! Operations that recall: briefs and search.

use seqthink_core::context::Context;
use seqthink_core::model::{ChainId, ProjectId};
use seqthink_core::read::{self, Target};
use seqthink_core::search::{self, Hit};
use seqthink_core::store::{Access, Store};
use seqthink_core::{Result, brief};
use serde::{Deserialize, Serialize};

use super::operation::{Operation, Projects};

/// The brief of a chain or an artifact, or with no id, of the project.
#[derive(Serialize, Deserialize)]
pub struct Brief {
    pub id: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct BriefReply {
    pub project: ProjectId,
    pub chain_id: Option<ChainId>,
    pub brief: String,
}

impl Operation for Brief {
    type Reply = BriefReply;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<BriefReply> {
        let transaction = &mut *store.begin(Access::Read)?;
        let target = self.id.as_ref().map(|id| read::find(transaction, scope, id));
        let target = target.transpose()?;
        let brief = match &target {
            Some(target) => brief::of_chain(transaction, scope, target)?,
            None => brief::of_project(transaction, scope)?,
        };
        let chain = target.as_ref().map(Target::chain);
        let project = chain.map_or(&scope.project.id, |chain| &chain.project).clone();
        Ok(BriefReply { project, chain_id: chain.map(|chain| chain.id), brief })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Search {
    pub projects: Projects,
    pub query: String,
    pub limit: usize,
}

impl Operation for Search {
    type Reply = Vec<Hit>;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Vec<Hit>> {
        let (embedder, project) = (scope.embedder.as_deref(), self.projects.within(scope));
        Ok(search::search_with(store, embedder, project, &self.query, self.limit)?)
    }
}
