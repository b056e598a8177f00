//! A host's settings file as plain values. Only what differs is written back into its text, so
//! comments and layout stay.

mod json;
mod toml;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Map, Value};

pub use self::toml::set_keeping_comments;

type Table = Map<String, Value>;

pub struct Document {
    pub values: Table,
    file: PathBuf,
    text: String,
}

/// A syntax error, by its byte offset. The text there is never quoted, as it may be a key.
struct Unreadable(usize, String);

impl Document {
    /// A file that does not exist is empty.
    pub fn read(file: &Path) -> Result<Self> {
        Self::parse(file, super::plan::read(file)?.unwrap_or_default())
    }

    pub fn parse(file: &Path, content: Vec<u8>) -> Result<Self> {
        let name = file.display();
        let text =
            String::from_utf8(content).map_err(|_| anyhow!("{name} is not saved as UTF-8"))?;
        let values = if is_toml(file) { toml::values(&text) } else { json::values(&text) };
        let values = values.map_err(|Unreadable(offset, cause)| {
            let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
            anyhow!("cannot parse {name}, line {line}: {}", cause.trim())
        })?;
        Ok(Self { values, file: file.to_owned(), text })
    }

    pub fn table(&self, keys: &[impl AsRef<str>]) -> Result<Option<&Table>> {
        let mut table = &self.values;
        for key in keys.iter().map(AsRef::as_ref) {
            let Some(inner) = table.get(key).filter(|it| !it.is_null()) else { return Ok(None) };
            let file = self.file.display();
            table = inner.as_object().with_context(|| format!("{key:?} in {file} is no table"))?;
        }
        Ok(Some(table))
    }

    /// Makes the table if it is missing.
    pub fn table_mut(&mut self, keys: &[impl AsRef<str>]) -> Result<&mut Table> {
        keys.iter().map(AsRef::as_ref).try_fold(&mut self.values, |table, key| {
            let inner = table.entry(key).or_insert(Value::Null);
            if inner.is_null() {
                *inner = Table::new().into();
            }
            inner.as_object_mut().with_context(|| format!("{key:?} is no table"))
        })
    }

    /// The file's text, changed to hold the values as they now are.
    pub fn render(&self) -> Result<String> {
        let patch = if is_toml(&self.file) { toml::patch } else { json::patch };
        let before = Self::parse(&self.file, self.text.clone().into())?;
        let text = patch(&self.text, &before.values, &self.values)?;
        let is_faithful =
            Self::parse(&self.file, text.clone().into()).is_ok_and(|it| it.values == self.values);
        ensure!(is_faithful, "cannot edit {} without changing more of it", self.file.display());
        Ok(text)
    }
}

fn is_toml(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "toml")
}
