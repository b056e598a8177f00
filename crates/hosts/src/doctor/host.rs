//! Checks one host's servers, hooks and adapter, user-wide and in this project.

use anyhow::{Context, Result};
use serde_json::Value;

use super::probe::Prober;
use crate::config::entry;
use crate::config::file::{ConfigFile, read_bytes};
use crate::config::launch::{FOLDER_VARIABLES, Launch, moved_folders};
use crate::config::program;
use crate::description::{Adapter, Check, HookFile, Host, HostConfig, OffSwitch, Plugin};
use crate::plugin;
use crate::setup::servers::{self, ServerEntry};
use crate::setup::{adapter, hooks};
use seqthink_app::project::Folder;

/// Gives no checks for a host that does not have seqthink.
pub fn check(host: &'static Host, project: &Folder, prober: &mut Prober) -> Vec<Check> {
    let configs = HostConfig::find_all(host, project);
    let mut check = HostCheck {
        prober,
        checks: Vec::new(),
        server: None,
        hooks: Vec::new(),
        has_remote: false,
    };
    let plugin = plugin::enabled(&configs).ok().flatten();
    if (plugin.is_some() || configs.iter().any(mentions_us))
        && let Err(error) = check.host(&configs, plugin)
    {
        let fix = "Correct the file. Until then, setup leaves it as it is.";
        check.checks.push(Check::fault(format!("{error:#}"), fix));
    }
    check.checks
}

/// A file that cannot be parsed is our concern only if we may be in it.
fn mentions_us(config: &HostConfig) -> bool {
    let settings =
        config.servers.iter().map(|it| &it.file).chain(config.hooks.iter().map(|it| &it.file));
    let has_our_name = |content: Vec<u8>| memchr::memmem::find(&content, b"seqthink").is_some();
    settings.filter_map(|file| read_bytes(file).ok()?).any(has_our_name)
        || config
            .adapter
            .as_ref()
            .is_some_and(|it| matches!(adapter::installed_program(it), Ok(Some(_))))
}

struct HostCheck<'a> {
    prober: &'a mut Prober,
    checks: Vec<Check>,
    /// The last config that has our server.
    server: Option<&'a HostConfig>,
    /// The configs that have our hooks or adapter.
    hooks: Vec<&'a HostConfig>,
    /// Whether a server has our name but runs elsewhere, such as over HTTP.
    has_remote: bool,
}

impl<'a> HostCheck<'a> {
    fn host(&mut self, configs: &'a [HostConfig], plugin: Option<&Plugin>) -> Result<()> {
        let mut rivals = Vec::new();
        for config in configs {
            for server in servers::configured(config)? {
                if server.is_ours() {
                    self.server(config, &server);
                } else {
                    rivals.extend(server.replacement_advice(config).map(Check::Note));
                    self.has_remote |= server.name == servers::NAME;
                }
            }
            if let Some(file) = &config.hooks {
                self.hooks(config, file)?;
            }
            if let Some(adapter) = &config.adapter {
                self.adapter(config, adapter)?;
            }
        }
        self.checks.extend(rivals);
        if !self.hooks.is_empty() || plugin.is_some() {
            for switch in configs.iter().filter_map(|config| config.hooks_switch.as_ref()) {
                self.checks.extend(check_switch(switch)?);
            }
        }
        for config in &self.hooks {
            self.checks.extend((config.host.check_hooks)(config, &configs[0])?);
        }
        match plugin {
            Some(plugin) => self.plugin(plugin),
            None => self.checks.extend(self.missing_or_doubled()),
        }
        Ok(())
    }

    fn plugin(&mut self, Plugin { noun, uninstall_command, .. }: &Plugin) {
        let what = format!("The {noun}");
        let check = if program::resolve(servers::NAME).is_none() {
            Check::fault(
                format!("{what} runs seqthink, which is not on PATH."),
                format!(
                    "Add its folder to PATH. Or run {uninstall_command}, and then seqthink setup."
                ),
            )
        } else {
            let launch = Launch::of(servers::NAME.into());
            match self.prober.probe(&what, &launch, false, uninstall_command) {
                Ok(tool) => Check::Passed(format!("{what}'s server answers, with the tool {tool}")),
                Err(Check::Note(_)) => {
                    Check::Note(format!("{what} runs another seqthink, from PATH."))
                }
                Err(Check::Fault { what, .. }) => {
                    Check::fault(what, "Put this seqthink first on PATH.")
                }
                Err(check) => check,
            }
        };
        self.checks.push(check);
        if let Some(config) = self.server.or(self.hooks.first().copied()) {
            self.checks.push(Check::Note(format!(
                "seqthink is also set up without the {noun}. One is enough: {} --remove",
                config.setup_command()
            )));
        }
    }

    fn missing_or_doubled(&self) -> Option<Check> {
        Some(match (self.server, &self.hooks[..]) {
            (Some(config), []) if config.hooks.is_some() || config.adapter.is_some() => {
                let part = config.adapter.as_ref().map_or("the hooks", |it| it.title);
                Check::fault(
                    format!("Without {part} there is no gate and no brief."),
                    run_setup(config),
                )
            }
            (None, [config, ..]) if !config.servers.is_empty() && !self.has_remote => Check::fault(
                "There is no server, so the model has no step tool.",
                run_setup(config),
            ),
            (_, [_, project]) => Check::Note(format!(
                "seqthink is set up both user-wide and here. One is enough: {} --remove",
                project.setup_command()
            )),
            _ => return None,
        })
    }

    fn server(
        &mut self,
        config: &'a HostConfig,
        ServerEntry { table, name, entry, launch }: &ServerEntry,
    ) {
        self.server = Some(config);
        let (what, setup) =
            (format!("The server {name:?} in {}", table.file.display()), config.setup_command());
        if entry::is_disabled(entry) {
            let fix = format!("Turn it on in {}.", config.host.title);
            return self.checks.push(Check::fault(format!("{what} is disabled."), fix));
        }
        self.checks.push(match self.prober.probe(&what, launch, table.is_in_project, &setup) {
            Ok(step_tool) => Check::Passed(format!("{what} answers, with the tool {step_tool}")),
            Err(check) => check,
        });
        if let Some(keys) = entry.as_object() {
            let mut complete = keys.clone();
            (config.host.complete_entry)(&mut complete);
            self.checks.extend((complete != *keys).then(|| {
                Check::Note(format!("{what} lacks keys that this seqthink adds. Run: {setup}"))
            }));
        }
        for setting in launch.sensitive_settings() {
            let fix =
                format!("Delete it, or move it to your config file: {setup} --{setting}=VALUE");
            if table.is_in_project {
                let why = "which no file in a repository should choose";
                self.checks.push(Check::fault(format!("{what} sets {setting}, {why}."), fix));
            } else if setting == "store" {
                let why = "which hooks and commands do not see";
                self.checks.push(Check::Note(format!("{what} sets a store, {why}. {fix}")));
            }
        }
        self.folders(config, &what, launch);
    }

    fn folders(&mut self, config: &HostConfig, what: &str, launch: &Launch) {
        let moved = if config.is_in_project() { Default::default() } else { moved_folders() };
        let mut names = FOLDER_VARIABLES.iter().map(|(name, _)| *name);
        if let Some(name) = names.find(|name| launch.env.get(*name) != moved.get(*name)) {
            let why = "so it may use other settings or another store";
            let what = format!("{what} has another {name} than this shell, {why}.");
            self.checks.push(Check::fault(what, run_setup(config)));
        }
    }

    fn hooks(&mut self, config: &'a HostConfig, file: &HookFile) -> Result<()> {
        let registered = hooks::registered(&ConfigFile::read(&file.file)?, file, config.host)
            .with_context(|| file.file.display().to_string())?;
        if registered.is_empty() {
            return Ok(());
        }
        self.hooks.push(config);
        let (name, before) = (file.file.display(), self.checks.len());
        let events = file.events.iter().map(|hook| hook.event);
        let missing: Vec<_> =
            events.filter(|it| registered.iter().all(|(at, _)| at != it)).collect();
        if !missing.is_empty() {
            let what = format!("{name} has no hook for {}.", missing.join(", "));
            self.checks.push(Check::fault(what, run_setup(config)));
        }
        let mut commands: Vec<&Launch> = registered.iter().map(|(_, launch)| launch).collect();
        commands.dedup();
        for launch in commands {
            let what = format!("A hook in {name}");
            let own = launch.our_args().map_or(0, <[_]>::len);
            let args = launch.args.iter().take(launch.args.len() - own).cloned().collect();
            self.program(config, &what, &Launch { args, ..launch.clone() });
            self.folders(config, &what, launch);
        }
        if self.checks.len() == before {
            self.checks.push(Check::Passed(format!("The hooks in {name} are all there")));
        }
        Ok(())
    }

    fn adapter(&mut self, config: &'a HostConfig, adapter: &Adapter) -> Result<()> {
        let Some(program) = adapter::installed_program(adapter)? else { return Ok(()) };
        self.hooks.push(config);
        let what = format!("The adapter in {}", adapter.folder.display());
        let before = self.checks.len();
        if !adapter::is_current(adapter, &program)? {
            let what = format!("{what} is not the one that this seqthink installs.");
            self.checks.push(Check::fault(what, run_setup(config)));
        }
        if let Some(rival) = &adapter.rival
            && !adapter::tables_listing(rival)?.is_empty()
        {
            let fix = format!("{} --replace", run_setup(config));
            self.checks.push(Check::fault("A plugin of the same name is loaded as well.", fix));
        }
        self.program(config, &what, &Launch::of(program));
        if self.checks.len() == before {
            self.checks.push(Check::Passed(format!("{what} is current, and its program answers")));
        }
        Ok(())
    }

    /// A handshake shows that the program starts and can read the settings.
    fn program(&mut self, config: &HostConfig, what: &str, launch: &Launch) {
        let outcome =
            self.prober.probe(what, launch, config.is_in_project(), &config.setup_command());
        self.checks.extend(outcome.err());
    }
}

fn check_switch(OffSwitch { file, key, off_value }: &OffSwitch) -> Result<Option<Check>> {
    let settings = Value::from(ConfigFile::read(file)?.values);
    let is_off = *key.split('.').fold(&settings, |table, key| &table[key]) == *off_value;
    let fix = format!("Remove {key} from {}.", file.display());
    Ok(is_off.then(|| Check::fault("Hooks are turned off, so there is no gate and no brief.", fix)))
}

fn run_setup(config: &HostConfig) -> String {
    format!("Run: {}", config.setup_command())
}
