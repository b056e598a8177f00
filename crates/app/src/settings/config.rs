//! The user's one config file. No other file, and none in a repository, holds settings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::table::Values;
use crate::system;

#[derive(Debug, Default)]
pub struct Config {
    pub top: Values,
}

impl Config {
    pub fn path() -> Result<PathBuf> {
        Ok(system::config_folder()?.join("config.toml"))
    }

    pub fn load() -> Result<Self> {
        let Ok(path) = Self::path() else { return Ok(Self::default()) };
        let Some(text) = system::read_text(&path)? else { return Ok(Self::default()) };
        keep_private(&path)?;
        let top = toml_edit::de::from_str(&text)
            .map_err(|error| unreadable(&path, &text, error.span(), error.message()))?;
        Ok(Self { top })
    }

    /// Changes a project's section, or the top of the file, and keeps everything else as it is.
    pub fn edit(project: Option<&str>, change: impl FnOnce(&mut dyn TableLike)) -> Result<()> {
        let path = Self::path()?;
        let before = system::read_text(&path)?.unwrap_or_default();
        let mut document = (before.parse::<DocumentMut>())
            .map_err(|error| unreadable(&path, &before, error.span(), error.message()))?;
        let mut section: &mut dyn TableLike = document.as_table_mut();
        for heading in project.into_iter().flat_map(|project| ["projects", project]) {
            let mut empty = Table::new();
            empty.set_implicit(true);
            let inner = section.entry(heading).or_insert(Item::Table(empty)).as_table_like_mut();
            section =
                inner.with_context(|| format!("{heading} in {} is no table", path.display()))?;
        }
        change(section);
        let after = document.to_string();
        if after != before {
            system::write_atomically(&path, after.as_bytes())
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

pub fn set_keeping_comments(item: &mut Item, mut value: toml_edit::Value) {
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
}

/// Names the line without quoting it, since it may hold a password.
fn unreadable(
    path: &Path,
    text: &str,
    span: Option<std::ops::Range<usize>>,
    cause: &str,
) -> anyhow::Error {
    let before = text.get(..span.map_or(0, |span| span.start)).unwrap_or_default();
    let mut cause = cause.trim().to_owned();
    seqthink_core::secrets::mask(&mut cause);
    anyhow!("{}, line {}: {cause}", path.display(), before.matches('\n').count() + 1)
}

/// The file chooses what is run and where steps go, and may hold a database password.
#[cfg(unix)]
fn keep_private(path: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let mode = path.metadata()?.permissions().mode();
    if mode & 0o002 != 0 {
        anyhow::bail!("anyone can write {}; check it, then run chmod 600 on it", path.display());
    }
    if mode & 0o077 != 0 {
        // A read-only file, as from a dotfile manager, is still the user's own choice.
        let _ = std::fs::set_permissions(path, PermissionsExt::from_mode(mode & 0o700));
    }
    Ok(())
}

#[cfg(not(unix))]
fn keep_private(_: &Path) -> Result<()> {
    Ok(())
}
