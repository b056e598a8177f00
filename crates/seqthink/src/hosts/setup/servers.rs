//! Adds, replaces and removes our entry in a host's tables of servers.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use seqthink_core::dialect::Dialect;
use seqthink_core::model::Digest;
use serde_json::{Map, Value};

use super::host::{Host, ServerList, Site};
use super::plan::Plan;
use super::saved::{SETTINGS, Saved};
use super::{Consent, codex};
use crate::hosts::config::document::Document;
use crate::hosts::config::entry;
use crate::hosts::config::launch::Launch;
use crate::system;

pub const NAME: &str = "seqthink";

#[derive(Clone)]
pub struct Server<'a> {
    pub list: &'a ServerList,
    pub name: String,
    pub entry: Value,
    pub launch: Launch,
}

impl Server<'_> {
    pub fn is_ours(&self) -> bool {
        self.launch.our_args().is_some()
    }

    pub fn rival_dialect(&self) -> Option<Dialect> {
        self.launch.rival_dialect(&self.name).filter(|_| !self.is_ours())
    }

    /// How to replace this server, if it is a rival that the host runs.
    pub fn offer(&self, site: &Site) -> Option<String> {
        (self.rival_dialect().is_some() && !entry::is_disabled(&self.entry)).then(|| {
            format!(
                "The server {:?} does the same job. To put seqthink in its place, under the same \
                 name, run: {} --replace",
                self.name,
                site.setup_command()
            )
        })
    }
}

/// Every server that the site has, ours or not.
pub fn configured(site: &Site) -> Result<Vec<Server<'_>>> {
    let mut servers = Vec::new();
    for list in &site.servers {
        let document = Document::read(&list.file)?;
        let table = document.table(&list.keys).with_context(|| list.file.display().to_string())?;
        for (name, entry) in table.into_iter().flatten() {
            let launch = site.host.shape().read(entry);
            servers.push(Server { list, name: name.clone(), entry: entry.clone(), launch });
        }
    }
    Ok(servers)
}

/// Gives the command that the host will run, if it runs a server at all.
pub fn install(
    plan: &mut Plan,
    site: &Site,
    base: &Launch,
    saved: &Saved,
    consent: Consent,
) -> Result<Option<Launch>> {
    let Some(list) = site.servers.first() else { return Ok(None) };
    let fresh = Server { list, name: NAME.into(), entry: Value::Null, launch: base.clone() };
    let (mut ours, mut replacing, mut is_name_taken) = (Vec::new(), Vec::new(), false);
    for server in configured(site)? {
        if server.is_ours() {
            ours.push(Server { launch: server.launch.moved_to(base), ..server });
        } else if server.rival_dialect().is_some() || server.name == NAME {
            let (name, file) = (&server.name, server.list.file.display());
            if consent(&format!("Replace the server {name:?} in {file} with seqthink?"))? {
                replacing.push(take_over(plan, site, server, base, saved)?);
            } else {
                is_name_taken |= name == NAME;
                server.offer(site).into_iter().for_each(|offer| plan.advise(offer));
            }
        }
    }
    if !replacing.is_empty() {
        // An earlier run may have added a plain entry beside the server that is now replaced.
        let plain = Value::from(entry_for(site, &mut fresh.clone(), saved));
        for twin in ours.extract_if(.., |it| it.name == NAME && it.entry == plain) {
            drop_entry(plan, &twin)?;
        }
    }
    replacing.append(&mut ours);
    let mut servers = replacing;
    if servers.is_empty() {
        ensure!(!is_name_taken, "another server is named {NAME:?}; to replace it, pass --replace");
        servers.push(fresh);
    }
    for server in &mut servers {
        let entry = entry_for(site, server, saved);
        if let Some(setting) = server.launch.guarded_settings().find(|_| server.list.is_in_project)
        {
            bail!(
                "{} sets {setting}, which no file in a repository may choose; delete it there, or \
                 pass --{setting}=VALUE to move it to your config file",
                server.list.file.display()
            );
        }
        advise_on(plan, site, server);
        let what = format!("the server {:?}", server.name);
        plan.edit(&server.list.file, &what, |document| {
            document.table_mut(&server.list.keys)?.insert(server.name.clone(), entry.into());
            Ok(())
        })?;
    }
    Ok(servers.into_iter().next().map(|server| server.launch))
}

/// Keeps the other server's name, dialect and variables, and a copy of its entry.
fn take_over<'a>(
    plan: &mut Plan,
    site: &Site,
    old: Server<'a>,
    base: &Launch,
    saved: &Saved,
) -> Result<Server<'a>> {
    let copy = format!("{:#}\n", Value::from_iter([(&old.name, old.entry.clone())]));
    let file = format!("{}-{:.8}.json", site.host.name(), Digest::of(copy.as_bytes()).as_str());
    let what = format!("a copy of the replaced entry {:?}", old.name);
    plan.put(&system::data_folder()?.join("replaced").join(file), &what, Some(copy))?;

    let mut launch = old.launch.moved_to(base);
    // The user agreed to a swap, and not to settings that lay unused in a stranger's entry.
    SETTINGS.iter().for_each(|setting| launch.unset(setting));
    // Naming the default for no reason would keep a later `--upstream` from choosing its own.
    let is_needed = |it: &Dialect| *it != Dialect::default() || saved.has_dialect;
    if let Some(dialect) = old.rival_dialect().filter(is_needed) {
        launch.set("dialect", dialect.name());
    }
    if old.rival_dialect() == Some(Dialect::Zerodb) {
        plan.advise(format!(
            "Conclusions stay on this machine unless you turn ZeroDB on: {} --zerodb",
            site.setup_command()
        ));
    }
    let mut entry = old.entry.as_object().cloned().unwrap_or_default();
    entry::forget_whereabouts(&mut entry);
    Ok(Server { entry: entry.into(), launch, ..old })
}

fn entry_for(site: &Site, server: &mut Server, saved: &Saved) -> Map<String, Value> {
    saved.apply_to(&mut server.launch);
    if let (Some(folder), None) = (site.project_argument(), server.launch.setting("project")) {
        server.launch.set("project", &folder);
    }
    let mut entry = server.entry.as_object().cloned().unwrap_or_default();
    site.host.shape().write(&server.launch, &mut entry);
    if site.host == Host::Codex {
        codex::complete(&mut entry);
    }
    entry
}

fn advise_on(plan: &mut Plan, site: &Site, server: &Server) {
    let name = &server.name;
    if entry::is_disabled(&server.entry) {
        plan.advise(format!("Turn the server {name:?} on in {}.", site.host.title()));
    }
    if server.launch.guarded_settings().any(|setting| setting == "store") {
        plan.advise(format!(
            "The server {name:?} names a store that hooks and commands do not see. Run: {} --store STORE",
            site.setup_command()
        ));
    }
    if let Some(project) = server.launch.project().filter(|it| site.root != Path::new(it)) {
        plan.advise(format!("To read its chains with a command, pass --project {project:?}."));
    }
}

pub fn remove(plan: &mut Plan, site: &Site) -> Result<()> {
    let servers = configured(site)?;
    servers.iter().filter(|server| server.is_ours()).try_for_each(|it| drop_entry(plan, it))
}

fn drop_entry(plan: &mut Plan, Server { list, name, .. }: &Server) -> Result<()> {
    plan.edit(&list.file, &format!("without the server {name:?}"), |document| {
        document.table_mut(&list.keys)?.shift_remove(name);
        match &list.keys[..] {
            [key] => document.drop_if_empty(&[key]),
            // A table that deep was made by the host.
            _ => Ok(()),
        }
    })
}
