//! A host's settings file as plain values. Only what differs is written back into its text, so
//! comments and layout stay.

mod json;
mod toml;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Map, Value, json};

type Table = Map<String, Value>;

pub struct ConfigFile {
    pub values: Table,
    file: PathBuf,
    text: String,
    /// Whether `text` has markers in place of lone surrogates.
    has_markers: bool,
}

/// A syntax error, by its byte offset. The text there is never quoted, as it may be a key.
struct SyntaxError(usize, String);

impl ConfigFile {
    /// A file that does not exist is empty.
    pub fn read(file: &Path) -> Result<Self> {
        Self::parse(file, read_bytes(file)?.unwrap_or_default())
    }

    pub fn parse(file: &Path, content: Vec<u8>) -> Result<Self> {
        let name = file.display();
        let text =
            String::from_utf8(content).map_err(|_| anyhow!("{name} is not saved as UTF-8"))?;
        let marked = if is_toml(file) { None } else { json::hide_lone_surrogates(&text) };
        let (has_markers, text) = (marked.is_some(), marked.unwrap_or(text));
        let values = if is_toml(file) { toml::values(&text) } else { json::values(&text) };
        let values = values.map_err(|SyntaxError(offset, cause)| {
            let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
            anyhow!("cannot parse {name}, line {line}: {}", cause.trim())
        })?;
        Ok(Self { values, file: file.to_owned(), text, has_markers })
    }

    pub fn table(&self, keys: &[impl AsRef<str>]) -> Result<Option<&Table>> {
        let mut table = &self.values;
        for key in keys.iter().map(AsRef::as_ref) {
            let Some(inner) = table.get(key).filter(|it| !it.is_null()) else { return Ok(None) };
            table = inner.as_object().with_context(|| format!("{key:?} is no table"))?;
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

    /// Drops a table or list that holds nothing, not even a comment.
    pub fn drop_if_empty(&mut self, keys: &[&str]) -> Result<()> {
        let Some((key, above)) = keys.split_last() else { return Ok(()) };
        let is_commented = !is_toml(&self.file) && json::has_comment(&self.text, keys);
        let table = self.table_mut(above)?;
        let is_empty = table.get(*key).is_some_and(|it| *it == json!({}) || *it == json!([]));
        if is_empty && !is_commented {
            table.shift_remove(*key);
        }
        Ok(())
    }

    /// The file's text, changed to hold the values as they now are.
    pub fn render(&self) -> Result<String> {
        let patch = if is_toml(&self.file) { toml::patch } else { json::patch };
        let before = Self::parse(&self.file, self.text.clone().into())?;
        let text = patch(&self.text, &before.values, &self.values)?;
        let is_faithful =
            Self::parse(&self.file, text.clone().into()).is_ok_and(|it| it.values == self.values);
        ensure!(is_faithful, "cannot edit {} without changing more of it", self.file.display());
        Ok(if self.has_markers { json::restore_surrogates(&text) } else { text })
    }
}

/// A file's exact bytes, or `None` if there is no such file.
pub fn read_bytes(file: &Path) -> Result<Option<Vec<u8>>> {
    // A repository could link a settings file to a device that never ends.
    ensure!(!file.exists() || file.is_file(), "{} is not a file", file.display());
    let content = file.exists().then(|| fs::read(file)).transpose();
    content.with_context(|| format!("cannot read {}", file.display()))
}

fn is_toml(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "toml")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Few names and leaves, so that two tables overlap.
    fn tables() -> impl Strategy<Value = Table> {
        let leaf =
            prop_oneof![(0..2).prop_map(Value::from), "[a'\"\\\\é]{0,2}".prop_map(Value::from)];
        let table =
            |value| prop::collection::vec(("[ab.]", value), 0..4).prop_map(Table::from_iter);
        table(
            leaf.prop_recursive(3, 24, 4, move |inner| {
                let list = prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from);
                prop_oneof![list, table(inner).prop_map(Value::from)]
            })
            .boxed(),
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_values_can_be_written_over_any_others(old in tables(), new in tables()) {
            let mut text = format!("// mine\n{:#}\n// end\n", Value::from(old));
            let file = Path::new("settings.json");
            let mut document = ConfigFile::parse(file, text.into()).unwrap();
            document.values = new.clone();
            text = document.render().unwrap();
            prop_assert!(text.starts_with("// mine\n") && text.ends_with("// end\n"));
            prop_assert_eq!(ConfigFile::parse(file, text.into()).unwrap().values, new);
        }
    }
}
