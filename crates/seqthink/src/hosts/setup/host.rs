//! Where each host keeps its servers and hooks, and what it leaves to the user.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;
use etcetera::BaseStrategy;

use super::adapter::Adapter;
use super::codex;
use crate::hosts::config::entry::Shape;
use crate::hosts::config::shell::Shell;
use crate::hosts::registration::{self, Hook};
use crate::project::Folder;
use crate::system;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Host {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Gemini,
    Cursor,
    Vscode,
    Kiro,
    Opencode,
    Omp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Scope {
    /// All your projects
    User,
    /// This project alone
    Project,
}

impl Host {
    /// As the user types it.
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Kiro => "Kiro",
            Self::Opencode => "opencode",
            Self::Omp => "OMP",
        }
    }

    pub(super) fn shape(self) -> Shape {
        match self {
            Self::ClaudeCode | Self::Cursor | Self::Vscode => Shape::Typed,
            Self::Opencode => Shape::Opencode,
            _ => Shape::Plain,
        }
    }
}

/// A table of servers by name.
pub struct ServerList {
    pub file: PathBuf,
    pub keys: Vec<String>,
    /// Whether the file may have come with a repository, and so from anyone.
    pub is_in_project: bool,
}

pub struct HookFile {
    pub file: PathBuf,
    pub hooks: &'static [Hook],
    /// Whether an event lists its commands directly, and not in groups.
    pub is_flat: bool,
    pub shell: Shell,
}

/// One host's settings at one scope.
pub struct Site {
    pub host: Host,
    pub scope: Scope,
    /// The folder of the project that the user is in.
    pub root: PathBuf,
    /// Every table that the host reads. A new server goes in the first.
    pub servers: Vec<ServerList>,
    pub hooks: Option<HookFile>,
    pub adapter: Option<Adapter>,
}

impl Site {
    pub fn find(host: Host, scope: Scope, project: &Folder) -> Result<Self> {
        let is_in_project = scope == Scope::Project;
        if is_in_project && project.is_commons() {
            bail!("{} is no project; run this in a project's folder", project.root().display());
        }
        let (home, root) = (system::home_folder()?, super::program::plain(project.root()));
        let pick = |user: PathBuf, own: &str| if is_in_project { root.join(own) } else { user };
        let list = |file, key: &str| ServerList { file, keys: vec![key.into()], is_in_project };
        let hooks = |file, hooks, windows_shell| HookFile {
            file,
            hooks,
            is_flat: host == Host::Cursor,
            shell: if cfg!(windows) { windows_shell } else { Shell::Posix },
        };
        let mut site = Self {
            host,
            scope,
            root: root.clone(),
            servers: Vec::new(),
            hooks: None,
            adapter: None,
        };
        match host {
            Host::ClaudeCode => {
                let moved = variable("CLAUDE_CONFIG_DIR");
                let state = moved.as_ref().unwrap_or(&home).join(".claude.json");
                site.servers.push(list(pick(state.clone(), ".mcp.json"), "mcpServers"));
                if is_in_project {
                    // Where `claude mcp add` puts a server by default.
                    let heading = root.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
                    let keys = vec!["projects".into(), heading, "mcpServers".into()];
                    site.servers.push(ServerList { file: state, keys, is_in_project: false });
                }
                let folder = pick(moved.unwrap_or(home.join(".claude")), ".claude");
                let file = folder.join("settings.json");
                site.hooks = Some(hooks(file, registration::CLAUDE_CODE, Shell::GitBash));
            }
            Host::ClaudeDesktop if is_in_project => {
                bail!("Claude Desktop has no settings per project; leave out --scope")
            }
            Host::ClaudeDesktop => {
                let file = claude_desktop_folder()?.join("claude_desktop_config.json");
                site.servers.push(list(file, "mcpServers"));
            }
            Host::Codex => {
                let folder = pick(variable("CODEX_HOME").unwrap_or(home.join(".codex")), ".codex");
                site.servers.push(list(folder.join("config.toml"), "mcp_servers"));
                let file = folder.join("hooks.json");
                site.hooks = Some(hooks(file, registration::CODEX, Shell::Pwsh));
            }
            Host::Gemini => {
                let user = variable("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini");
                let file = pick(user, ".gemini").join("settings.json");
                site.servers.push(list(file.clone(), "mcpServers"));
                site.hooks = Some(hooks(file, registration::GEMINI, Shell::Pwsh));
            }
            Host::Cursor => {
                let folder = pick(home.join(".cursor"), ".cursor");
                site.servers.push(list(folder.join("mcp.json"), "mcpServers"));
                let file = folder.join("hooks.json");
                site.hooks = Some(hooks(file, registration::CURSOR, Shell::Pwsh));
            }
            Host::Vscode => {
                let folder = pick(application_folder()?.join("Code").join("User"), ".vscode");
                site.servers.push(list(folder.join("mcp.json"), "servers"));
            }
            Host::Kiro => {
                let file = pick(home.join(".kiro"), ".kiro").join("settings").join("mcp.json");
                site.servers.push(list(file, "mcpServers"));
            }
            Host::Opencode => {
                // It follows XDG on every system.
                let base = variable("XDG_CONFIG_HOME").unwrap_or(home.join(".config"));
                let folder = pick(base.join("opencode"), ".opencode");
                let folders = if is_in_project { vec![&root, &folder] } else { vec![&folder] };
                let files = |it: &PathBuf| [it.join("opencode.json"), it.join("opencode.jsonc")];
                site.servers.extend(folders.into_iter().flat_map(files).map(|it| list(it, "mcp")));
                site.servers.sort_by_key(|list| !list.file.exists());
                site.adapter = Some(Adapter::Opencode(folder.join("plugins")));
            }
            Host::Omp => {
                let mut top = home.join(variable("PI_CONFIG_DIR").unwrap_or(".omp".into()));
                let profile = variable("OMP_PROFILE").filter(|name| name != Path::new("default"));
                top.extend(profile.iter().flat_map(|name| [Path::new("profiles"), name]));
                let moved = variable("PI_CODING_AGENT_DIR").filter(|_| profile.is_none());
                let user = moved.unwrap_or(top.join("agent"));
                let extensions = pick(user, ".omp").join("extensions");
                site.adapter = Some(Adapter::Omp { extensions, plugins: top.join("plugins") });
            }
        }
        Ok(site)
    }

    /// The command that sets this site up.
    pub fn setup_command(&self) -> String {
        let scope = if self.scope == Scope::Project { " --scope project" } else { "" };
        format!("seqthink setup {}{scope}", self.host.name())
    }

    /// The `--project` for a host that may start a server outside the folder that it works in.
    ///
    /// VS Code refuses to start a user-wide server that names its variable, unless exactly one
    /// folder is open. It tells such a server its folders as roots instead.
    pub fn project_argument(&self) -> Option<String> {
        match (self.host, self.scope) {
            (Host::Cursor, _) | (Host::Vscode, Scope::Project) => Some("${workspaceFolder}".into()),
            (Host::Kiro, Scope::Project) => Some(self.root.display().to_string()),
            _ => None,
        }
    }

    pub fn next_steps(&self) -> Vec<String> {
        let title = self.host.title();
        let mut steps = vec![match self.host {
            Host::ClaudeDesktop => "Quit Claude Desktop fully, and start it again.".to_owned(),
            Host::Vscode => "In VS Code, run MCP: List Servers, then start and trust it.".into(),
            _ => format!("Restart {title}."),
        }];
        match (self.host, self.scope) {
            (Host::ClaudeCode | Host::Cursor, Scope::Project) => {
                steps.push(format!("Approve the project's server when {title} asks."));
            }
            (Host::Codex | Host::Gemini, Scope::Project) => {
                steps.push(format!("Trust this folder in {title}, or it ignores these files."));
            }
            (Host::Kiro, Scope::User) => steps.push(
                "Kiro may not tell a user-wide server its folder. To keep a project's chains \
                 apart, run there: seqthink setup kiro --scope project"
                    .into(),
            ),
            _ => {}
        }
        match self.host {
            Host::Codex => steps.push(codex::TRUST_HOOKS.into()),
            Host::ClaudeCode => steps.push(
                "Allow its tools when asked. For a headless run, pass --allowedTools mcp__SERVER_NAME."
                    .into(),
            ),
            _ => {}
        }
        steps
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Where desktop applications keep their settings.
fn application_folder() -> Result<PathBuf> {
    let native = etcetera::base_strategy::choose_native_strategy()?;
    Ok(if cfg!(target_os = "macos") { native.data_dir() } else { native.config_dir() })
}

/// Installed as a Windows package, it reads a private copy of its folder.
fn claude_desktop_folder() -> Result<PathBuf> {
    let packaged = |local: &Path| {
        let packages = local.join("Packages").read_dir().ok()?.flatten();
        (packages.filter(|it| it.file_name().to_string_lossy().starts_with("Claude_")))
            .map(|it| it.path().join("LocalCache").join("Roaming").join("Claude"))
            .find(|folder| folder.is_dir())
    };
    match variable("LOCALAPPDATA").filter(|_| cfg!(windows)).and_then(|local| packaged(&local)) {
        Some(folder) => Ok(folder),
        None => Ok(application_folder()?.join("Claude")),
    }
}
