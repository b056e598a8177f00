//! Settings, from flags and variables, then the project's section of the config file, then its top.

#[cfg(windows)]
pub mod app_data;
mod config;
mod saved;
mod table;
mod token;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail};
use seqthink_core::context::Scope;
use seqthink_core::dialect::Dialect;
use seqthink_core::limits::NAME_CHARS;
use seqthink_core::model::Project;
use seqthink_core::text;

pub use self::config::{Config, set_keeping_comments};
pub use self::saved::Changes;
pub use self::table::{Values, given, names};
pub use self::token::token_variable;
use crate::project::Folder;
use crate::{Location, system};

const STORE_FILE: &str = "seqthink.db";

/// When agents are told of earlier work unasked.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum RecallMode {
    #[default]
    All,
    /// At a conversation's start, and after a compaction.
    Start,
    Off,
}

/// The project is only worked out when something needs it, to keep it off the launch path.
pub struct Settings {
    pub flags: Values,
    config: Arc<Config>,
    start: PathBuf,
    folder: OnceLock<Arc<Folder>>,
}

impl Settings {
    pub fn load(flags: Values) -> Result<Self> {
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
        #[cfg(windows)]
        app_data::move_once()?;
        Ok(Self::new(flags, Arc::new(Config::load()?), start))
    }

    /// The same settings, for the folder that a host says it works in.
    pub fn in_folder(&self, folder: PathBuf) -> Self {
        Self::new(self.flags.clone(), self.config.clone(), folder)
    }

    fn new(flags: Values, config: Arc<Config>, start: PathBuf) -> Self {
        let start = given(flags.project.as_deref()).and_then(as_folder).unwrap_or(start);
        Self { flags, config, start, folder: OnceLock::new() }
    }

    pub fn folder(&self) -> &Arc<Folder> {
        self.folder.get_or_init(|| Arc::new(Folder::around(&self.start)))
    }

    /// The heading under which a command saves this project's settings.
    pub fn section_heading(&self) -> String {
        self.project_name().unwrap_or_else(|| {
            let ids = self.folder().ids();
            let used = self.config.top.projects.keys().find(|heading| ids.contains(heading));
            used.or(ids.first()).cloned().unwrap_or_default()
        })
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

    /// Opens no store, so its project is a first guess: see `project::resolve`.
    pub fn unresolved_scope(&self) -> Scope {
        let Some(name) = self.project_name() else { return self.folder().scope() };
        Scope { files: Some(self.folder().clone()), ..Scope::new(Project::named(&name)) }
    }

    /// A value from the config file: the project's own, else the one at the top.
    pub fn configured<'a, T>(&'a self, pick: impl Fn(&'a Values) -> Option<T>) -> Option<T> {
        let is_set_for_a_project = self.config.top.projects.values().any(|it| pick(it).is_some());
        let own = is_set_for_a_project.then(|| {
            let named = self.project_name().and_then(|name| self.config.top.projects.get(&name));
            named.into_iter().chain(self.folder_sections()).find_map(&pick)
        });
        own.flatten().or_else(|| pick(&self.config.top))
    }

    /// The sections headed by this folder's project id, or by a path to its folder.
    fn folder_sections(&self) -> impl Iterator<Item = &Values> {
        let is_ours = |heading: &str| {
            self.folder().ids().iter().any(|id| id == heading)
                || as_folder(heading).is_some_and(|folder| self.folder().is_in_project_of(&folder))
        };
        self.config
            .top
            .projects
            .iter()
            .filter(move |(heading, _)| is_ours(heading))
            .map(|(_, it)| it)
    }

    /// A text setting from its flag or variable, else from the config file.
    pub fn text(&self, pick: fn(&Values) -> &Option<String>) -> Option<&str> {
        given(pick(&self.flags).as_deref()).or_else(|| self.configured(|it| pick(it).as_deref()))
    }

    /// Like [`Self::text`], for a path. A relative one in the config file starts at that file.
    pub fn path(&self, pick: fn(&Values) -> &Option<String>) -> Result<Option<PathBuf>> {
        let Some(text) = self.text(pick) else { return Ok(None) };
        let is_flag = given(pick(&self.flags).as_deref()).is_some();
        path_from(&if is_flag { PathBuf::new() } else { system::config_folder()? }, text).map(Some)
    }

    pub fn store(&self) -> Result<Location> {
        let chosen = self.text(|it| &it.store).map(str::parse).transpose();
        match chosen.map_err(|cause| anyhow!("bad store: {cause}"))? {
            None | Some(Location::Sqlite(_)) => {
                Ok(Location::Sqlite(store_file(self.path(|it| &it.store)?)?))
            }
            Some(Location::Remote(mut server)) => {
                server.token = self.token_for(&server);
                Ok(Location::Remote(server))
            }
            Some(other) => Ok(other),
        }
    }

    pub fn agent(&self) -> Option<String> {
        self.text(|it| &it.agent).map(|it| text::line(it, NAME_CHARS)).filter(|it| !it.is_empty())
    }

    /// The dialect, if the user chose one.
    pub fn dialect(&self) -> Result<Option<Dialect>> {
        let parse = |it: &str| it.parse().map_err(|cause| anyhow!("bad dialect {it:?}: {cause}"));
        self.text(|it| &it.dialect).map(parse).transpose()
    }

    pub fn recall(&self) -> Result<RecallMode> {
        match self.text(|it| &it.recall) {
            None | Some("all") => Ok(RecallMode::All),
            Some("start") => Ok(RecallMode::Start),
            Some("off") => Ok(RecallMode::Off),
            Some(other) => bail!("bad recall {other:?}: use all, start or off"),
        }
    }

    pub fn upstream(&self) -> Result<Option<PathBuf>> {
        self.path(|it| &it.upstream)
    }

    pub fn zerodb(&self) -> bool {
        let pick = |values: &Values| values.zerodb?.0;
        pick(&self.flags).or_else(|| self.configured(pick)).unwrap_or(false)
    }
}

fn store_file(chosen: Option<PathBuf>) -> Result<PathBuf> {
    let path = match chosen {
        Some(path) => path,
        None => system::data_folder()?.join(STORE_FILE),
    };
    #[cfg(windows)]
    let path = app_data::locate_store(path)?;
    Ok(path)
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
