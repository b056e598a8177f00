//! The access tokens of `serve`. Only whoever can open the store manages them.

mod lookup;
mod secret;

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, bail, ensure};
use seqthink_core::context::Context;
use seqthink_core::model::Project;
use seqthink_core::project;
use seqthink_core::store::{Access, Store};
use seqthink_store::tokens::TokenStore;
pub use seqthink_store::tokens::{SecretHash, Token};
use serde::{Deserialize, Serialize};

pub use self::lookup::TokenLookup;
pub use self::secret::Secret;
use crate::operations::{CurrentProject, ListProjects, Operation, Permission};
use crate::settings::{Settings, as_folder, given};
use crate::{Backend, Location, system};

/// Makes a token for the settings' project. The secret is known only now.
pub fn create(
    settings: &Settings,
    agent: Option<String>,
    permission: Permission,
) -> Result<(Token, Secret)> {
    let mut store = open(settings)?;
    let project = in_meant_project(settings, &store.list()?)?.run(RegisterProject)?;
    let token = Token {
        id: format!("tk_{:012x}", getrandom::u64()? >> 16),
        project,
        agent,
        is_read_only: permission == Permission::Read,
        is_admin: permission >= Permission::Remove,
        created_at: system::now(),
    };
    let secret = Secret::generate()?;
    store.add(&token, &secret.hash())?;
    Ok((token, secret))
}

/// Those of `--project`, else of every project.
pub fn list(settings: &Settings) -> Result<Vec<Token>> {
    let mut tokens = open(settings)?.list()?;
    if given(settings.flags.project.as_deref()).is_some() {
        let project = in_meant_project(settings, &tokens)?.run(CurrentProject)?;
        tokens.retain(|token| token.project.id == project.id);
    }
    Ok(tokens)
}

/// Ends a token, given its id or its secret, and gives its id.
pub fn revoke(settings: &Settings, given: &str) -> Result<String> {
    // What was given may be a secret with a typo, so it is not repeated.
    let unknown = || anyhow!("there is no such token; `seqthink token list` shows the ids");
    let mut store = open(settings)?;
    let id = match Secret::parse(given) {
        Some(secret) => store.find(&secret.hash())?.ok_or_else(unknown)?.id,
        None => given.to_owned(),
    };
    ensure!(store.revoke(&id)?, unknown());
    Ok(id)
}

pub fn permission(token: &Token) -> Permission {
    match token {
        Token { is_read_only: true, .. } => Permission::Read,
        Token { is_admin: true, .. } => Permission::Remove,
        _ => Permission::Write,
    }
}

fn open(settings: &Settings) -> Result<Box<dyn TokenStore>> {
    let location = settings.store()?;
    let advice = "a memory store holds no tokens; use a file or PostgreSQL";
    ensure!(location != Location::Memory, advice);
    Ok(location.local()?.open_tokens()?)
}

/// Lists show a folder's project by its label, so a name that is no project's id may be that.
fn in_meant_project(settings: &Settings, tokens: &[Token]) -> Result<Backend> {
    let backend = Backend::open(settings)?;
    let name = given(settings.flags.project.as_deref()).filter(|it| as_folder(it).is_none());
    let Some(name) = name else { return Ok(backend) };
    let named = backend.run(CurrentProject)?.id;
    let mut known = backend.run(ListProjects)?;
    known.extend(tokens.iter().map(|token| token.project.clone()));
    if known.iter().any(|project| project.id == named) {
        return Ok(backend);
    }
    known.retain(|project| project.label == name);
    let ids: BTreeSet<_> = known.iter().map(|project| project.id.0.as_str()).collect();
    if ids.len() > 1 {
        let ids = Vec::from_iter(ids).join(", ");
        bail!("{name:?} fits several projects; give one of these ids: {ids}");
    }
    Ok(known.pop().map_or(backend.clone(), |project| backend.in_project(project)))
}

/// The project for a new token. It is made now if the store does not know the folder yet.
#[derive(Serialize, Deserialize)]
pub struct RegisterProject;

impl Operation for RegisterProject {
    type Reply = Project;

    fn permission(&self) -> Permission {
        Permission::Admin
    }

    fn run(&self, store: &mut dyn Store, context: &Context) -> seqthink_core::Result<Project> {
        Ok(project::resolve(store, &context.scope, Access::Write)?.project)
    }
}
