//! Registers seqthink with a host, or removes it.
//!
//! `servers`, `hooks` and `adapter` work out what should change and add it to a [`Plan`], which
//! writes nothing until every file has been read.

pub(super) mod adapter;
mod given;
pub(super) mod hooks;
mod lock;
mod plan;
pub(super) mod servers;

use anyhow::Result;

use self::given::GivenSettings;
pub use self::plan::{Consent, Outdated, Plan};
use super::config::launch::{self, Launch};
use super::config::program;
use super::description::{Host, HostConfig, Plugin, SetupScope};
use super::plugin;
use seqthink_app::settings::Settings;

pub fn install(
    host: &'static Host,
    scope: SetupScope,
    settings: &Settings,
    consent: Consent,
) -> Result<Plan> {
    let config = HostConfig::find(host, scope, settings.folder())?;
    let mut plan = Plan::new(config.lock.clone());
    let given = GivenSettings::new(settings, &config)?;
    // A file that cannot be parsed is reported below, if it is one that must change.
    let plugin = plugin::enabled(&HostConfig::find_all(host, settings.folder())).ok().flatten();
    if let Some(plugin) = plugin {
        let (title, noun) = (host.title, plugin.noun);
        plan.advise(format!(
            "{title} has the seqthink {noun}, which brings the server and the hooks, so its files \
             were left alone. To use setup instead, first run: {}",
            plugin.uninstall_command
        ));
        plan.save(given.changes)?;
        return Ok(plan);
    }
    let (program, cached) = program::stable_path()?;
    if let Some(cached) = cached {
        plan.copy_program(&cached, program.as_ref())?;
    }
    let mut launch = Launch::of(program);
    if scope == SetupScope::User {
        launch.env = launch::moved_folders();
    }
    let server = servers::install(&mut plan, &config, &launch, &given, consent)?;
    // The hooks must look in the project that the server writes to.
    let project = server.as_ref().and_then(|it| it.launch.project());
    if let Some(file) = &config.hooks {
        hooks::install(&mut plan, file, host, &launch, &given, project)?;
    }
    if let Some(adapter) = &config.adapter {
        adapter::install(&mut plan, adapter, host, &launch.program, consent)?;
    }
    let other_scope =
        if scope == SetupScope::User { SetupScope::Project } else { SetupScope::User };
    if let Ok(other) = HostConfig::find(host, other_scope, settings.folder()) {
        // The other scope's files are only read, so one that cannot be parsed stops nothing.
        let servers = servers::configured(&other).unwrap_or_default();
        servers
            .iter()
            .filter_map(|it| it.replacement_advice(&other))
            .for_each(|offer| plan.advise(offer));
    }
    if scope == SetupScope::Project {
        plan.refuse_dangling_links(&config.root)?;
        plan.advise("The project's files name a path on this machine, so do not commit them.");
    }
    let name = server.as_ref().map_or(servers::NAME, |it| &it.name);
    config.next_steps.iter().for_each(|step| plan.advise(step.replace("{server}", name)));
    plan.save(given.changes)?;
    Ok(plan)
}

pub fn remove(host: &'static Host, scope: SetupScope, settings: &Settings) -> Result<Plan> {
    let config = HostConfig::find(host, scope, settings.folder())?;
    let mut plan = Plan::new(config.lock.clone());
    servers::remove(&mut plan, &config)?;
    if let Some(file) = &config.hooks {
        hooks::remove(&mut plan, file, host)?;
    }
    if let Some(adapter) = &config.adapter {
        adapter::remove(&mut plan, adapter)?;
    }
    if let Ok(Some(plugin)) = plugin::enabled(&[config]) {
        let Plugin { noun, uninstall_command, .. } = plugin;
        plan.advise(format!("The seqthink {noun} stays. To remove it, run: {uninstall_command}"));
    }
    Ok(plan)
}
