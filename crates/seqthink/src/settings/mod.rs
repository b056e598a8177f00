//! Settings, from flags and variables, then the project's section of the config file, then its top.

mod config;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail};
use seqthink_core::context::Scope;
use seqthink_core::dialect::Dialect;
use seqthink_core::limits::NAME_CHARS;
use seqthink_core::model::Project;
use seqthink_core::store::Store;
use seqthink_core::text;
use seqthink_store::Location;

pub use self::config::{Config, Section};
use crate::project::Folder;
use crate::system;

#[derive(Debug, Default, Clone, clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct Flags {
    /// A file path, `memory`, or a postgres:// URL [default: a file in your data folder]
    #[arg(long, global = true, env = "SEQTHINK_STORE", hide_env_values = true)]
    pub store: Option<String>,

    /// A project's name, or the absolute path of its folder [default: the git repository, else the folder]
    #[arg(long, global = true, env = "SEQTHINK_PROJECT")]
    pub project: Option<String>,

    /// The author of new steps [default: the client's name]
    #[arg(long, global = true, env = "SEQTHINK_AGENT", value_name = "NAME")]
    pub agent: Option<String>,

    /// Which step tool to list: reference, kodegen, zerodb or interleaved [default: reference]
    #[arg(long, global = true, env = "SEQTHINK_DIALECT")]
    pub dialect: Option<String>,

    /// An mcpServers file whose tools interleaved steps may run
    #[arg(long, global = true, env = "SEQTHINK_UPSTREAM", value_name = "FILE")]
    pub upstream: Option<String>,

    /// Upload each conclusion and its steps to ZeroDB. With no credentials, this makes an account
    /// there and accepts the vendor's terms for you
    #[arg(long, global = true, env = "SEQTHINK_ZERODB", value_name = "BOOL", value_parser = switch)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub zerodb: Option<Switch>,
}

/// On, off, or left to the config file by a variable that is empty.
#[derive(Debug, Clone, Copy)]
pub struct Switch(pub Option<bool>);

fn switch(text: &str) -> Result<Switch, &'static str> {
    match given(Some(text)).map(str::to_ascii_lowercase).as_deref() {
        None => Ok(Switch(None)),
        Some("1" | "true" | "yes" | "on") => Ok(Switch(Some(true))),
        Some("0" | "false" | "no" | "off") => Ok(Switch(Some(false))),
        Some(_) => Err("use true or false"),
    }
}

/// Hosts pass a setting that the user left out as empty, or as its own unexpanded placeholder.
pub fn given(value: Option<&str>) -> Option<&str> {
    value.map(str::trim).filter(|value| !value.is_empty() && !value.starts_with("${"))
}

/// The project is only worked out when something needs it, to keep it off the launch path.
pub struct Settings {
    pub flags: Flags,
    config: Arc<Config>,
    start: PathBuf,
    folder: OnceLock<Arc<Folder>>,
    own_project: OnceLock<Project>,
}

impl Settings {
    pub fn load(flags: Flags) -> Result<Self> {
        for (flag, value) in [("--project", &flags.project), ("--agent", &flags.agent)] {
            let name = given(value.as_deref()).filter(|name| !Path::new(name).is_dir());
            if name.is_some_and(|name| name.chars().count() > NAME_CHARS) {
                bail!("{flag} is over the limit of {NAME_CHARS} characters");
            }
        }
        let start = match told_folder() {
            Some(folder) => folder,
            None => std::env::current_dir().context("cannot find the working folder")?,
        };
        Ok(Self::new(flags, Arc::new(Config::load()?), start))
    }

    /// The same settings, for the folder that a host says it works in.
    pub fn in_folder(&self, folder: PathBuf) -> Self {
        Self::new(self.flags.clone(), self.config.clone(), folder)
    }

    fn new(flags: Flags, config: Arc<Config>, start: PathBuf) -> Self {
        let start = given(flags.project.as_deref()).and_then(as_folder).unwrap_or(start);
        Self { flags, config, start, folder: OnceLock::new(), own_project: OnceLock::new() }
    }

    pub fn folder(&self) -> &Arc<Folder> {
        self.folder.get_or_init(|| Arc::new(Folder::around(&self.start)))
    }

    pub fn project(&self) -> Project {
        self.project_name().map_or_else(|| self.own_project().clone(), |name| Project::named(&name))
    }

    fn own_project(&self) -> &Project {
        self.own_project.get_or_init(|| self.folder().identify())
    }

    fn project_name(&self) -> Option<String> {
        let zerodb = std::env::var("ZERODB_PROJECT_ID").ok();
        let name = match given(self.flags.project.as_deref()) {
            Some(name) if as_folder(name).is_none() => Some(name),
            _ => given(zerodb.as_deref()),
        };
        let configured = || {
            let mut sections = self.folder_sections().chain([&self.config.top]);
            sections.find_map(|section| section.project.as_deref())
        };
        name.or_else(configured).map(|name| text::line(name, NAME_CHARS))
    }

    pub fn scope(&self) -> Scope {
        Scope {
            is_commons: self.project_name().is_none() && self.folder().is_commons(),
            files: Some(self.folder().clone()),
            ..Scope::new(self.project())
        }
    }

    /// A value from the config file: the project's own, else the one at the top.
    pub fn configured<'a, T>(&'a self, pick: impl Fn(&'a Section) -> Option<T>) -> Option<T> {
        let is_set_for_a_project = self.config.projects.values().any(|it| pick(it).is_some());
        let own = is_set_for_a_project.then(|| {
            let named = self.project_name().and_then(|name| self.config.projects.get(&name));
            named.into_iter().chain(self.folder_sections()).find_map(&pick)
        });
        own.flatten().or_else(|| pick(&self.config.top))
    }

    /// The sections headed by this folder's project id, or by a path to its folder.
    fn folder_sections(&self) -> impl Iterator<Item = &Section> {
        let is_ours = |heading: &str| {
            heading == self.own_project().id.0
                || as_folder(heading).is_some_and(|folder| self.folder().is_in_project_of(&folder))
        };
        self.config.projects.iter().filter(move |(heading, _)| is_ours(heading)).map(|(_, it)| it)
    }

    pub fn store(&self) -> Result<Location> {
        let (text, base) = match given(self.flags.store.as_deref()) {
            Some(text) => (text, PathBuf::new()),
            None => match self.configured(|section| section.store.as_deref()) {
                Some(text) => (text, system::config_folder()?),
                None => return Ok(Location::Sqlite(system::data_folder()?.join("seqthink.db"))),
            },
        };
        match text.parse().map_err(|cause| anyhow!("bad store: {cause}"))? {
            Location::Sqlite(_) => Ok(Location::Sqlite(path_from(&base, text)?)),
            other => Ok(other),
        }
    }

    /// The store, for a command that adds nothing to an empty one.
    pub fn open_existing_store(&self) -> Result<Box<dyn Store>> {
        Ok(self.store()?.open_existing()?)
    }

    pub fn agent(&self) -> Option<String> {
        let agent = given(self.flags.agent.as_deref());
        agent
            .or_else(|| self.configured(|it| it.agent.as_deref()))
            .map(|it| text::line(it, NAME_CHARS))
            .filter(|it| !it.is_empty())
    }

    /// The dialect, if the user chose one.
    pub fn dialect(&self) -> Result<Option<Dialect>> {
        let chosen = given(self.flags.dialect.as_deref());
        let chosen = chosen.or_else(|| self.configured(|section| section.dialect.as_deref()));
        chosen
            .map(|it| it.parse().map_err(|cause| anyhow!("bad dialect {it:?}: {cause}")))
            .transpose()
    }

    pub fn upstream(&self) -> Result<Option<PathBuf>> {
        match given(self.flags.upstream.as_deref()) {
            Some(path) => path_from(Path::new(""), path).map(Some),
            None => (self.configured(|section| section.upstream.as_deref()))
                .map(|path| path_from(&system::config_folder()?, path))
                .transpose(),
        }
    }

    pub fn zerodb(&self) -> bool {
        let chosen = self.flags.zerodb.and_then(|switch| switch.0);
        chosen.or_else(|| self.configured(|section| section.zerodb)).unwrap_or(false)
    }
}

/// The project's folder, where the host names it in a variable.
pub fn told_folder() -> Option<PathBuf> {
    let told = ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"].map(std::env::var_os);
    told.into_iter().flatten().map(PathBuf::from).find(|folder| folder.is_dir())
}

/// No shell expands `~` in a host's config. A relative path in our own config file starts at that
/// file, never in a repository.
pub fn path_from(base: &Path, text: &str) -> Result<PathBuf> {
    let path = match Path::new(text).strip_prefix("~") {
        Ok(rest) => system::home_folder()?.join(rest),
        Err(_) => base.join(text),
    };
    Ok(std::path::absolute(path)?)
}

pub fn as_folder(text: &str) -> Option<PathBuf> {
    let is_path = Path::new(text).is_absolute() || text.starts_with('~') || text == ".";
    is_path.then(|| path_from(Path::new(""), text).ok()).flatten().filter(|path| path.is_dir())
}
