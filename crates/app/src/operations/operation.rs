//! What every operation is.

use seqthink_core::answer::Answer;
use seqthink_core::call::Call;
use seqthink_core::context::{Context, Scope};
use seqthink_core::model::{Chain, ChainId, ProjectId};
use seqthink_core::store::{ChainBy, Store, Transaction};
use seqthink_core::{Engine, Error, Request, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::table::Listed;
use crate::system::SystemEnv;

/// One whole request to a store. It and its reply are plain data, so both can cross a network.
///
/// A request may come from anyone: `run` reaches only what the context's scope does, and reads
/// files only through that scope.
pub trait Operation: Listed + Serialize + DeserializeOwned + Send + 'static {
    type Reply: Serialize + DeserializeOwned + Send + 'static;

    fn permission(&self) -> Permission {
        Permission::Read
    }

    /// The project files that it is known to ask about. A remote caller sends their hashes along,
    /// which saves a second request.
    fn files(&self) -> &[String] {
        &[]
    }

    /// No transaction outlives this.
    fn run(&self, store: &mut dyn Store, context: &Context) -> Result<Self::Reply>;
}

/// Each includes the ones before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission {
    Read,
    Write,
    /// May also remove chains, which cannot be undone.
    Remove,
    /// May also act on the whole store. No token has this.
    Admin,
}

/// A call that stands alone, such as a command's. Servers use `Backend::call`.
impl Operation for Call {
    type Reply = Answer;

    fn permission(&self) -> Permission {
        if self.writes() { Permission::Write } else { Permission::Read }
    }

    fn files(&self) -> &[String] {
        if let Self::Step(step) = self { &step.files } else { &[] }
    }

    fn run(&self, store: &mut dyn Store, context: &Context) -> Result<Answer> {
        let request = Request { context: context.clone(), call: self.clone() };
        Engine::default().run_one(store, &mut SystemEnv, request)
    }
}

/// Which projects to read.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub enum Projects {
    #[default]
    Current,
    One(ProjectId),
    All,
}

impl Projects {
    pub fn all_if(is_all: bool) -> Self {
        if is_all { Self::All } else { Self::Current }
    }

    /// `None` for every project. A confined caller reads their own, whatever they ask for.
    pub(super) fn within<'a>(&'a self, scope: &'a Scope) -> Option<&'a ProjectId> {
        match self {
            Self::One(project) if !scope.is_confined => Some(project),
            Self::All if !scope.is_confined => None,
            _ => Some(&scope.project.id),
        }
    }
}

/// The chain with this id, if the scope reaches it.
pub(super) fn chain_in(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    id: ChainId,
) -> Result<Chain> {
    let chain = transaction.chain(ChainBy::Id(id))?.filter(|chain| scope.reaches(chain));
    chain.ok_or_else(|| Error::NotFound(id.to_string()))
}
