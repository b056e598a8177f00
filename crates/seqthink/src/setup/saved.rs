//! The settings given to `setup`. They go in the user's config file and in no host's, so that the
//! server, the hooks and the commands all read the same ones.

use anyhow::{Result, ensure};
use seqthink_core::dialect::Dialect;
use seqthink_store::Location;
use toml_edit::{DocumentMut, Item, Value};

use super::document::set_keeping_comments;
use super::host::Scope;
use super::launch::Launch;
use super::program::plain;
use crate::mcp::Toolbox;
use crate::settings::{Config, Settings, as_folder, given};
use crate::{system, upstream};

pub const SETTINGS: [&str; 6] = ["store", "project", "agent", "dialect", "upstream", "zerodb"];

pub struct Saved {
    /// The project's section, or `None` for the top of the file.
    heading: Option<String>,
    values: Vec<(&'static str, Value)>,
    /// A folder that a user-wide server is tied to. This concerns one host, and stays in its entry.
    folder: Option<String>,
    has_upstream: bool,
    pub has_dialect: bool,
}

impl Saved {
    /// Refuses what would keep the server from starting.
    pub fn given(settings: &Settings, scope: Scope) -> Result<Self> {
        let (flags, store, upstream) = (&settings.flags, settings.store()?, settings.upstream()?);
        Toolbox::load(settings, &upstream::Options::default())?;
        let mut values: Vec<(_, Value)> = Vec::new();
        if let Some(text) = given(flags.store.as_deref()) {
            let is_url = matches!(store, Location::Postgres(_));
            values.push(("store", if is_url { text.into() } else { store.to_string().into() }));
        }
        let project = given(flags.project.as_deref());
        let folder = project.and_then(as_folder).map(|it| it.display().to_string());
        if let Some(name) = project.filter(|_| folder.is_none()) {
            let is_path = std::path::Path::new(name).is_absolute() || name.starts_with('~');
            ensure!(!is_path, "there is no folder {name}");
            values.push(("project", name.into()));
        }
        for (name, flag) in [("agent", &flags.agent), ("dialect", &flags.dialect)] {
            values.extend(given(flag.as_deref()).map(|text| (name, text.into())));
        }
        if let (Some(_), Some(file)) = (given(flags.upstream.as_deref()), &upstream) {
            values.push(("upstream", file.display().to_string().into()));
        }
        values.extend(flags.zerodb.and_then(|it| it.0).map(|is_on| ("zerodb", is_on.into())));
        let is_user_wide = scope == Scope::User;
        Ok(Self {
            heading: (!is_user_wide).then(|| plain(settings.folder().root()).display().to_string()),
            values,
            folder: folder.filter(|_| is_user_wide),
            has_upstream: upstream.is_some(),
            has_dialect: settings.dialect()?.is_some(),
        })
    }

    /// Takes out of a server's entry whatever would outrank these settings.
    pub fn apply_to(&self, launch: &mut Launch) {
        for (name, _) in &self.values {
            launch.unset(name);
        }
        if self.has_upstream && launch.setting("dialect") != Some(Dialect::Interleaved.name()) {
            launch.unset("dialect");
        }
        if let Some(folder) = &self.folder {
            launch.set("project", folder);
        }
    }

    /// Those that the config file does not hold yet, or `None`.
    pub fn pending(mut self) -> Result<Option<Self>> {
        let config: DocumentMut =
            system::read_text(&Config::path()?)?.unwrap_or_default().parse()?;
        let section = match &self.heading {
            Some(heading) => config.get("projects").and_then(|projects| projects.get(heading)),
            None => Some(config.as_item()),
        };
        self.values.retain(|(name, new)| {
            let old = section.and_then(|section| section.get(name));
            old.is_none_or(|old| (old.as_str(), old.as_bool()) != (new.as_str(), new.as_bool()))
        });
        Ok((!self.values.is_empty()).then_some(self))
    }

    pub fn describe(&self) -> String {
        let shown = |(name, value): &(&str, Value)| match value.as_str() {
            Some(text) if text.contains("://") => format!("{name} = (a database URL)"),
            Some(text) => format!("{name} = {text}"),
            None => format!("{name} = {value}"),
        };
        let reach = if self.heading.is_some() { "this project" } else { "every host and command" };
        format!("{}, for {reach}", self.values.iter().map(shown).collect::<Vec<_>>().join(", "))
    }

    pub fn write(&self) -> Result<()> {
        Config::edit(self.heading.as_deref(), |section| {
            for (name, value) in &self.values {
                set_keeping_comments(section.entry(name).or_insert(Item::None), value.clone());
            }
        })
    }
}
