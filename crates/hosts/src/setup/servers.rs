//! Adds, replaces and removes our entry in a host's tables of servers.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use seqthink_core::dialect::{Dialect, Tool};
use seqthink_core::model::Digest;
use serde_json::{Map, Value};

use super::given::GivenSettings;
use super::plan::{Consent, Plan};
use crate::config::entry;
use crate::config::file::ConfigFile;
use crate::config::launch::Launch;
use crate::description::{HostConfig, ServerTable};
use seqthink_app::remote::Server;
use seqthink_app::{settings, system};

pub const NAME: &str = "seqthink";

#[derive(Clone)]
pub struct ServerEntry<'a> {
    pub table: &'a ServerTable,
    pub name: String,
    pub entry: Value,
    pub launch: Launch,
}

impl ServerEntry<'_> {
    pub fn is_ours(&self) -> bool {
        self.launch.our_args().is_some()
    }

    /// If this is our entry for a `seqthink serve`, the address as it is written there.
    fn our_url(&self, given: &GivenSettings) -> Option<&str> {
        entry::url(&self.entry).filter(|url| {
            (self.name == NAME && url.trim_end_matches('/').ends_with("/mcp"))
                || is_store(url, given)
        })
    }

    pub fn rival_dialect(&self) -> Option<Dialect> {
        self.launch.rival_dialect(&self.name).filter(|_| !self.is_ours())
    }

    /// How to replace this server, if it is a rival that the host runs.
    pub fn replacement_advice(&self, config: &HostConfig) -> Option<String> {
        (self.rival_dialect().is_some() && !entry::is_disabled(&self.entry)).then(|| {
            format!(
                "The server {:?} does the same job. To put seqthink in its place, under the same \
                 name, run: {} --replace",
                self.name,
                config.setup_command()
            )
        })
    }
}

/// Every server that the config has, ours or not.
pub fn configured(config: &HostConfig) -> Result<Vec<ServerEntry<'_>>> {
    let mut servers = Vec::new();
    for table in &config.servers {
        let document = ConfigFile::read(&table.file)?;
        let entries =
            document.table(&table.keys).with_context(|| table.file.display().to_string())?;
        for (name, entry) in entries.into_iter().flatten() {
            let launch = config.host.entry_format.read(entry);
            servers.push(ServerEntry { table, name: name.clone(), entry: entry.clone(), launch });
        }
    }
    Ok(servers)
}

/// Adds or updates our entry. Gives it, or `None` for a host with no table of servers.
pub fn install<'a>(
    plan: &mut Plan,
    config: &'a HostConfig,
    base: &Launch,
    given: &GivenSettings,
    consent: Consent,
) -> Result<Option<ServerEntry<'a>>> {
    let Some(table) = config.servers.first() else { return Ok(None) };
    let fresh = ServerEntry { table, name: NAME.into(), entry: Value::Null, launch: base.clone() };
    let (mut ours, mut replacing, mut is_name_taken) = (Vec::new(), Vec::new(), false);
    let mut over_http = None;
    for server in configured(config)? {
        if server.is_ours() {
            ours.push(ServerEntry { launch: server.launch.moved_to(base), ..server });
        } else if let Some(url) = server.our_url(given) {
            // With no word on the store, a swap would move the steps to this machine unseen.
            let question =
                format!("Reach the store through a local seqthink, in place of {:?}?", server.name);
            if (given.has_store || is_store(url, given)) && consent(&question)? {
                replacing.push(replace(plan, config, server, base, given)?);
            } else {
                plan.advise(http_advice(config, &server.name, url, given));
                over_http = Some(server);
            }
        } else if server.rival_dialect().is_some() || server.name == NAME {
            let (name, file) = (&server.name, server.table.file.display());
            if consent(&format!("Replace the server {name:?} in {file} with seqthink?"))? {
                replacing.push(replace(plan, config, server, base, given)?);
            } else {
                is_name_taken |= name == NAME;
                server.replacement_advice(config).into_iter().for_each(|offer| plan.advise(offer));
            }
        }
    }
    if !replacing.is_empty() {
        // An earlier run may have added a plain entry beside the server that is now replaced.
        let plain = Value::from(entry_for(config, &mut fresh.clone(), given));
        for duplicate in ours.extract_if(.., |it| it.name == NAME && it.entry == plain) {
            drop_entry(plan, &duplicate)?;
        }
    }
    replacing.append(&mut ours);
    let mut servers = replacing;
    if servers.is_empty() {
        if over_http.is_some() {
            return Ok(over_http);
        }
        ensure!(!is_name_taken, "another server is named {NAME:?}; to replace it, pass --replace");
        servers.push(fresh);
    }
    for server in &mut servers {
        let entry = entry_for(config, server, given);
        if let Some(setting) =
            server.launch.sensitive_settings().find(|_| server.table.is_in_project)
        {
            bail!(
                "{} sets {setting}, which no file in a repository may choose; delete it there, or \
                 pass --{setting}=VALUE to move it to your config file",
                server.table.file.display()
            );
        }
        advise_on(plan, config, server);
        let what = format!("the server {:?}", server.name);
        plan.edit(&server.table.file, &what, |document| {
            document.table_mut(&server.table.keys)?.insert(server.name.clone(), entry.into());
            Ok(())
        })?;
    }
    Ok(servers.into_iter().next())
}

fn is_store(url: &str, given: &GivenSettings) -> bool {
    let address = |server: &Server| server.to_string();
    url.parse().is_ok_and(|it| given.server.as_ref().map(address) == Some(address(&it)))
}

fn http_advice(config: &HostConfig, name: &str, url: &str, given: &GivenSettings) -> String {
    let (stays, setup) =
        (format!("The server {name:?} is seqthink over HTTP, and stays."), config.setup_command());
    if is_store(url, given) {
        return format!("{stays} To have its steps' files hashed too, run: {setup} --replace");
    }
    let url = url.parse::<Server>().map_or("URL".into(), |server| server.to_string());
    format!(
        "{stays} For hooks and commands to use its chains, set SEQTHINK_TOKEN and run: {setup} --store {url}"
    )
}

/// Our entry in place of another server's, with its name, dialect and variables. The old entry is
/// saved in the data folder.
fn replace<'a>(
    plan: &mut Plan,
    config: &HostConfig,
    old: ServerEntry<'a>,
    base: &Launch,
    given: &GivenSettings,
) -> Result<ServerEntry<'a>> {
    let copy = format!("{:#}\n", Value::from_iter([(&old.name, old.entry.clone())]));
    let file = format!("{}-{:.8}.json", config.host.name, Digest::of(copy.as_bytes()).as_str());
    let what = format!("a copy of the replaced entry {:?}", old.name);
    plan.put(&system::data_folder()?.join("replaced").join(file), &what, Some(copy))?;

    let mut launch = old.launch.moved_to(base);
    // The user agreed to a swap, and not to settings that lay unused in a stranger's entry.
    settings::names().iter().for_each(|setting| launch.unset(setting));
    // Naming the default for no reason would keep a later `--upstream` from choosing its own.
    let is_needed = |it: &Dialect| *it != Dialect::default() || given.has_dialect;
    if let Some(dialect) = old.rival_dialect().filter(is_needed) {
        launch.set("dialect", dialect.name());
    }
    if old.rival_dialect() == Some(Dialect::Zerodb) {
        plan.advise(format!(
            "Conclusions stay on this machine unless you turn ZeroDB on: {} --zerodb",
            config.setup_command()
        ));
    }
    let mut entry = old.entry.as_object().cloned().unwrap_or_default();
    entry::remove_connection(&mut entry);
    Ok(ServerEntry { entry: entry.into(), launch, ..old })
}

fn entry_for(
    config: &HostConfig,
    server: &mut ServerEntry,
    given: &GivenSettings,
) -> Map<String, Value> {
    given.apply_to(&mut server.launch);
    if let (Some(folder), None) = (&config.project_argument, server.launch.setting("project")) {
        server.launch.set("project", folder);
    }
    let mut entry = server.entry.as_object().cloned().unwrap_or_default();
    config.host.entry_format.write(&server.launch, &mut entry);
    (config.host.complete_entry)(&mut entry);
    entry
}

fn advise_on(plan: &mut Plan, config: &HostConfig, server: &ServerEntry) {
    let name = &server.name;
    if entry::is_disabled(&server.entry) {
        plan.advise(format!("Turn the server {name:?} on in {}.", config.host.title));
    }
    if let Some(key) = config.host.tool_allowlist_key
        && let Some(allowed) = server.entry[key].as_array()
    {
        let mut hidden = [Tool::Conclude, Tool::Resume, Tool::Search].map(Tool::name).to_vec();
        hidden.retain(|tool| allowed.iter().all(|it| it != tool));
        if !hidden.is_empty() {
            let hidden = hidden.join(", ");
            plan.advise(format!(
                "Add to {key} of the server {name:?}, which hides them: {hidden}."
            ));
        }
    }
    if server.launch.sensitive_settings().any(|setting| setting == "store") {
        plan.advise(format!(
            "The server {name:?} names a store that hooks and commands do not see. Run: {} --store STORE",
            config.setup_command()
        ));
    }
    if let Some(project) = server.launch.project().filter(|it| config.root != Path::new(it)) {
        plan.advise(format!("To read its chains with a command, pass --project {project:?}."));
    }
}

pub fn remove(plan: &mut Plan, config: &HostConfig) -> Result<()> {
    let servers = configured(config)?;
    servers.iter().filter(|server| server.is_ours()).try_for_each(|it| drop_entry(plan, it))
}

fn drop_entry(plan: &mut Plan, ServerEntry { table, name, .. }: &ServerEntry) -> Result<()> {
    plan.edit(&table.file, &format!("without the server {name:?}"), |document| {
        document.table_mut(&table.keys)?.shift_remove(name);
        match &table.keys[..] {
            [key] => document.drop_if_empty(&[key]),
            // A nested table was made by the host, so it stays.
            _ => Ok(()),
        }
    })
}
