//! The settings given to `setup`. They go in the user's config file and in no host's, so that the
//! server, the hooks and the commands all read the same ones.

use anyhow::{Result, ensure};
use toml_edit::{DocumentMut, Item, Value};

use super::config::{Config, set_keeping_comments};
use super::{Settings, as_folder, given};
use crate::model::ModelChoice;
use crate::{Location, system};

pub struct Changes {
    /// The project's section, or `None` for the top of the file.
    heading: Option<String>,
    pub values: Vec<(String, Value)>,
}

impl Changes {
    /// Every flag and variable that was given, but a project's folder. Paths are made absolute.
    pub fn given(settings: &Settings, heading: Option<String>) -> Result<Self> {
        let (mut flags, store) = (settings.flags.clone(), settings.store()?);
        let is_given = |flag: &Option<String>| given(flag.as_deref()).is_some();
        if is_given(&flags.store) && !matches!(store, Location::Postgres(_)) {
            flags.store = Some(store.to_string());
        }
        if is_given(&flags.upstream) {
            flags.upstream = settings.upstream()?.map(|file| file.display().to_string());
        }
        if is_given(&flags.model)
            && let ModelChoice::Named(folder) = ModelChoice::of(settings)?
        {
            flags.model = Some(folder.display().to_string());
        }
        flags.project.take_if(|it| as_folder(it.trim()).is_some());
        if let Some(name) = given(flags.project.as_deref()) {
            let is_path = std::path::Path::new(name).is_absolute() || name.starts_with('~');
            ensure!(!is_path, "there is no folder {name}");
        }
        flags.zerodb.take_if(|switch| switch.0.is_none());
        let table = toml_edit::ser::to_document(&flags)?;
        let values = table.iter().filter_map(|(name, item)| match item.as_str() {
            Some(text) => Some((name.to_owned(), given(Some(text))?.into())),
            None => Some((name.to_owned(), item.as_value()?.clone())),
        });
        Ok(Self { heading, values: values.collect() })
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
        let shown = |(name, value): &(String, Value)| match value.as_str() {
            _ if name == "token" => "token = (hidden)".into(),
            Some(text) if text.starts_with("postgres") && text.contains("://") => {
                format!("{name} = (a database URL)")
            }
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
