//! Registers seqthink with agent hosts, and checks what is registered.
//!
//! `host` says where each host keeps its settings. `servers`, `hooks` and `adapter` work out what
//! should change there and add it to a [`Plan`], which writes nothing until every file was read.

pub mod adapter;
pub mod codex;
pub mod hooks;
pub mod host;
pub mod plan;
pub mod program;
#[path = "../../setup/saved.rs"]
mod saved;
pub mod servers;

use anyhow::Result;

use self::host::Site;
pub use self::host::{Host, Scope};
pub use self::plan::Plan;
use self::saved::Saved;
use crate::hosts::config::document;
use crate::hosts::config::launch::{self, Launch};
use crate::settings::Settings;

/// Given a question about replacing something, says whether the user wants that.
pub type Consent<'a> = &'a dyn Fn(&str) -> std::io::Result<bool>;

pub fn install(host: Host, scope: Scope, settings: &Settings, consent: Consent) -> Result<Plan> {
    let site = Site::find(host, scope, settings.folder())?;
    let mut plan = Plan::default();
    let saved = Saved::given(settings, scope)?;
    let mut launch = Launch::of(program::stable_path(&mut plan)?);
    if scope == Scope::User {
        launch.env = launch::moved_folders();
    }
    let server = servers::install(&mut plan, &site, &launch, &saved, consent)?;
    // The hooks must look in the project that the server writes to.
    let project = server.as_ref().and_then(Launch::project);
    if let Some(file) = &site.hooks {
        hooks::install(&mut plan, file, host, &launch, &saved, project)?;
    }
    if let Some(adapter) = &site.adapter {
        adapter.install(&mut plan, &launch.program, consent)?;
    }
    let other_scope = if scope == Scope::User { Scope::Project } else { Scope::User };
    if let Ok(other) = Site::find(host, other_scope, settings.folder()) {
        // Its files are only looked at, so one that cannot be parsed stops nothing.
        let servers = servers::configured(&other).unwrap_or_default();
        servers.iter().filter_map(|it| it.offer(&other)).for_each(|offer| plan.advise(offer));
    }
    if scope == Scope::Project {
        plan.advise("The project's files name a path on this machine, so do not commit them.");
    }
    site.next_steps().into_iter().for_each(|step| plan.advise(step));
    plan.save(saved)?;
    Ok(plan)
}

pub fn remove(host: Host, scope: Scope, settings: &Settings) -> Result<Plan> {
    let site = Site::find(host, scope, settings.folder())?;
    let mut plan = Plan::default();
    servers::remove(&mut plan, &site)?;
    if let Some(file) = &site.hooks {
        hooks::remove(&mut plan, file, host)?;
    }
    if let Some(adapter) = &site.adapter {
        adapter.remove(&mut plan)?;
    }
    Ok(plan)
}
