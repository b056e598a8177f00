//! A host, and where it keeps its servers and hooks.

use std::path::PathBuf;

use anyhow::{Result, bail};
use etcetera::BaseStrategy;
use serde_json::{Map, Value};

use super::check::Check;
use super::protocol::{Protocol, Subscription};
use crate::config::entry::EntryFormat;
use crate::config::program::without_verbatim_prefix;
use crate::config::shell::Shell;
use seqthink_app::project::Folder;
use seqthink_app::system;

pub struct Host {
    /// The name that users type.
    pub name: &'static str,
    /// The name in messages.
    pub title: &'static str,
    /// Fills in the host's files and advice for one scope.
    pub configure: fn(&mut HostConfig) -> Result<()>,
    pub entry_format: EntryFormat,
    /// Adds what the host needs in our server's entry besides the command.
    pub complete_entry: fn(&mut Map<String, Value>),
    /// The key under which a server's entry may list the only tools that the model sees.
    pub tool_allowlist_key: Option<&'static str>,
    /// `None` for a host with no hooks.
    pub protocol: Option<Protocol>,
    pub plugin: Option<Plugin>,
    /// A further check for `doctor`, given a config that has our hooks and the user-wide config.
    pub check_hooks: fn(&HostConfig, &HostConfig) -> Result<Option<Check>>,
}

impl Host {
    /// A host with plain server entries and no hooks.
    pub const fn new(
        name: &'static str,
        title: &'static str,
        configure: fn(&mut HostConfig) -> Result<()>,
    ) -> Self {
        Self {
            name,
            title,
            configure,
            entry_format: EntryFormat::PLAIN,
            complete_entry: |_| {},
            tool_allowlist_key: None,
            protocol: None,
            plugin: None,
            check_hooks: |_, _| Ok(None),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum SetupScope {
    /// All your projects
    User,
    /// This project alone
    Project,
}

/// One host's config at one scope.
pub struct HostConfig {
    pub host: &'static Host,
    pub scope: SetupScope,
    pub home: PathBuf,
    /// The folder of the project that the user is in.
    pub root: PathBuf,
    /// Every table of servers that the host reads. A new server goes in the first.
    pub servers: Vec<ServerTable>,
    /// The server's `--project`, for a host that may start it outside the folder that it works in.
    pub project_argument: Option<String>,
    pub hooks: Option<HookFile>,
    /// Where the user can turn all of the host's hooks off.
    pub hooks_switch: Option<OffSwitch>,
    pub adapter: Option<Adapter>,
    /// The folder that the host creates as a lock while it rewrites one of these files.
    pub lock: Option<PathBuf>,
    /// What the user must do after `setup`. It starts as the advice to restart the host.
    /// `{server}` stands for the name of our server.
    pub next_steps: Vec<String>,
}

/// A table of MCP servers by name.
pub struct ServerTable {
    pub file: PathBuf,
    /// The path to the table within the file.
    pub keys: Vec<String>,
    /// Whether the file may have come with a repository, and so from anyone.
    pub is_in_project: bool,
}

pub struct HookFile {
    pub file: PathBuf,
    pub events: &'static [Subscription],
    pub layout: HookLayout,
    pub shell: Shell,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HookLayout {
    /// Each event lists groups of commands.
    Grouped,
    /// Each event lists its commands directly, in a file with a `version`.
    Flat,
    /// The same, and each command has a `type`.
    TypedFlat,
}

impl HookFile {
    pub fn new(file: PathBuf, events: &'static [Subscription], windows_shell: Shell) -> Self {
        let shell = if cfg!(windows) { windows_shell } else { Shell::Posix };
        Self { file, events, layout: HookLayout::Grouped, shell }
    }
}

pub struct OffSwitch {
    pub file: PathBuf,
    /// The setting's path, with dots between its keys.
    pub key: &'static str,
    pub off_value: bool,
}

/// Our server and hooks as one package, which the host installs from our repository.
pub struct Plugin {
    /// What the host calls it, such as "plugin".
    pub noun: &'static str,
    /// Its files, by their paths in the repository.
    pub files: fn() -> Vec<(String, Value)>,
    /// What a config says of it, if anything. A project's outranks the user's.
    pub is_enabled: fn(&HostConfig) -> Result<Option<bool>>,
    pub uninstall_command: &'static str,
}

/// TypeScript that a host loads in place of command hooks, and that runs `seqthink hook`.
pub struct Adapter {
    /// What the host calls it, such as "the plugin".
    pub title: &'static str,
    pub folder: PathBuf,
    /// Whether the folder is ours alone, and so is removed with the files.
    pub owns_folder: bool,
    /// Each file's path within the folder, and its source.
    pub sources: &'static [(&'static str, &'static str)],
    pub rival: Option<RivalPlugin>,
}

/// A plugin that cannot be loaded together with our adapter.
pub struct RivalPlugin {
    pub name: &'static str,
    /// The tables that may list it, each as a file and a key.
    pub tables: Vec<(PathBuf, &'static str)>,
}

impl HostConfig {
    pub fn find(host: &'static Host, scope: SetupScope, project: &Folder) -> Result<Self> {
        if scope == SetupScope::Project && project.is_home_or_root() {
            bail!("{} is no project; run this in a project's folder", project.root().display());
        }
        let mut config = Self {
            host,
            scope,
            home: system::home_folder()?,
            root: without_verbatim_prefix(project.root()),
            servers: Vec::new(),
            project_argument: None,
            hooks: None,
            hooks_switch: None,
            adapter: None,
            lock: None,
            next_steps: vec![format!("Restart {}.", host.title)],
        };
        (host.configure)(&mut config)?;
        Ok(config)
    }

    /// The user's config, and then the project's if there is a project.
    pub fn find_all(host: &'static Host, project: &Folder) -> Vec<Self> {
        let scopes = [SetupScope::User, SetupScope::Project].into_iter();
        scopes.filter_map(|scope| Self::find(host, scope, project).ok()).collect()
    }

    pub fn is_in_project(&self) -> bool {
        self.scope == SetupScope::Project
    }

    /// The path for this scope: `user`, or `in_project` below the project's folder.
    pub fn path(&self, user: PathBuf, in_project: &str) -> PathBuf {
        if self.is_in_project() { self.root.join(in_project) } else { user }
    }

    pub fn add_server_table(&mut self, file: PathBuf, key: &str) {
        let is_in_project = self.is_in_project();
        self.servers.push(ServerTable { file, keys: vec![key.into()], is_in_project });
    }

    /// For a host that runs a project's servers only once the user has approved them.
    pub fn advise_approving_server(&mut self) {
        let advice = format!("Approve the project's server when {} asks.", self.host.title);
        self.next_steps.extend(self.is_in_project().then_some(advice));
    }

    /// For a host that reads a project's files only in a trusted folder.
    pub fn advise_trusting_folder(&mut self) {
        let advice =
            format!("Trust this folder in {}, or it ignores these files.", self.host.title);
        self.next_steps.extend(self.is_in_project().then_some(advice));
    }

    /// The command that registers seqthink with this host at this scope.
    pub fn setup_command(&self) -> String {
        let scope = if self.is_in_project() { " --scope project" } else { "" };
        format!("seqthink setup {}{scope}", self.host.name)
    }
}

/// An environment variable as a path, unless it is unset or empty.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Where desktop applications keep their settings.
pub fn desktop_config_folder() -> Result<PathBuf> {
    let native = etcetera::base_strategy::choose_native_strategy()?;
    Ok(if cfg!(target_os = "macos") { native.data_dir() } else { native.config_dir() })
}
