//! What `setup` will write, gathered first so that one bad file stops all of it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::lock::Lock;
use crate::config::file::{ConfigFile, read_bytes};
use seqthink_app::settings::{Changes, Config};
use seqthink_app::system;

/// Given a question about replacing something, says whether the user wants that.
pub type Consent<'a> = &'a dyn Fn(&str) -> std::io::Result<bool>;

#[derive(Default)]
pub struct Plan {
    changes: Vec<FileChange>,
    /// Folders to remove afterwards, if they are empty.
    emptied: Vec<PathBuf>,
    settings: Option<Changes>,
    /// The host's [`Lock`], to hold while writing.
    lock: Option<PathBuf>,
    /// What the user must still do.
    pub advice: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("{} keeps changing; quit the host and run this again", .0.display())]
pub struct Outdated(PathBuf);

struct FileChange {
    file: PathBuf,
    /// The file's content before and after the change. `None` stands for no file.
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    what: Vec<String>,
    is_program: bool,
}

impl Plan {
    pub(super) fn new(lock: Option<PathBuf>) -> Self {
        Self { lock, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.settings.is_none()
    }

    /// A line for each file: what happens to it, and why.
    pub fn summary(&self) -> Result<Vec<String>> {
        let line = |verb, file: &Path, what| format!("{verb} {}: {what}", file.display());
        let mut lines = Vec::new();
        for change in &self.changes {
            let verb = match (&change.before, &change.after) {
                (None, _) => "create",
                (_, None) => "delete",
                _ => "update",
            };
            lines.push(line(verb, &change.file, change.what.join(", ")));
        }
        if let Some(settings) = &self.settings {
            let file = Config::path()?;
            lines.push(line(
                if file.exists() { "update" } else { "create" },
                &file,
                settings.describe(),
            ));
        }
        Ok(lines)
    }

    /// Writes every file, or puts back those that were written. Fails with [`Outdated`] if a file
    /// has changed since it was read.
    pub fn apply(&self) -> Result<()> {
        let lock = self.lock.as_deref().filter(|_| !self.changes.is_empty());
        let _lock = lock.map(Lock::take).transpose().context("nothing was changed")?;
        let mut written = 0;
        let outcome = self.changes.iter().try_for_each(|change| {
            change.replace(&change.before, &change.after)?;
            written += 1;
            Ok(())
        });
        let outcome = outcome.and_then(|()| self.settings.as_ref().map_or(Ok(()), Changes::write));
        if outcome.is_err() {
            for change in self.changes.iter().take(written) {
                change.replace(&change.after, &change.before)?;
            }
        }
        for folder in &self.emptied {
            let _ = fs::remove_dir(folder);
        }
        outcome.context("nothing was changed")
    }

    pub(super) fn advise(&mut self, advice: impl Into<String>) {
        let advice = advice.into();
        if !self.advice.contains(&advice) {
            self.advice.push(advice);
        }
    }

    /// A repository could otherwise have any file on the machine created through a link.
    pub(super) fn refuse_dangling_links(&self, project: &Path) -> Result<()> {
        for FileChange { file, before, .. } in &self.changes {
            let is_dangling = before.is_none() && file.is_symlink() && file.starts_with(project);
            ensure!(!is_dangling, "{} links to no file, so nothing was changed", file.display());
        }
        Ok(())
    }

    pub(super) fn save(&mut self, settings: Changes) -> Result<()> {
        self.settings = settings.pending()?;
        Ok(())
    }

    /// Changes a host's settings file, on top of what is already planned for it.
    pub(super) fn edit(
        &mut self,
        file: &Path,
        what: &str,
        change: impl FnOnce(&mut ConfigFile) -> Result<()>,
    ) -> Result<()> {
        let content = self.content(file)?;
        let mut document = ConfigFile::parse(file, content.clone().unwrap_or_default())?;
        let before = document.values.clone();
        change(&mut document).with_context(|| format!("cannot edit {}", file.display()))?;
        if document.values == before {
            return Ok(());
        }
        let text = document.render()?;
        let is_blank = text.chars().all(|c| c.is_whitespace() || "{}\u{feff}".contains(c));
        let after = (!is_blank || file.is_symlink()).then_some(text.into_bytes());
        self.add(file, what, content, after, false)
    }

    /// Writes a whole file, or deletes it.
    pub(super) fn put(&mut self, file: &Path, what: &str, text: Option<String>) -> Result<()> {
        self.add(file, what, read_bytes(file)?, text.map(String::into_bytes), false)
    }

    pub(super) fn copy_program(&mut self, from: &Path, to: &Path) -> Result<()> {
        let what = "a copy of this program, out of its temporary cache";
        self.add(to, what, read_bytes(to)?, read_bytes(from)?, true)
    }

    pub(super) fn remove_if_empty(&mut self, folder: &Path) {
        self.emptied.push(folder.to_owned());
    }

    fn content(&self, file: &Path) -> Result<Option<Vec<u8>>> {
        let planned = self.changes.iter().find(|change| change.file == file);
        planned.map_or_else(|| read_bytes(file), |change| Ok(change.after.clone()))
    }

    /// `before` is the content that `after` was made from. A second read could miss a change.
    fn add(
        &mut self,
        file: &Path,
        what: &str,
        before: Option<Vec<u8>>,
        after: Option<Vec<u8>>,
        is_program: bool,
    ) -> Result<()> {
        if let Some(change) = self.changes.iter_mut().find(|change| change.file == file) {
            change.after = after;
            change.what.push(what.to_owned());
            return Ok(());
        }
        if before != after {
            let is_read_only = file.metadata().is_ok_and(|it| it.permissions().readonly());
            ensure!(!is_read_only, "{} is read-only, so nothing was changed", file.display());
            let (file, what) = (file.to_owned(), vec![what.to_owned()]);
            self.changes.push(FileChange { file, before, after, what, is_program });
        }
        Ok(())
    }
}

impl FileChange {
    /// Compares the file with `old` at the last moment, after the slow sync of the new content.
    fn replace(&self, old: &Option<Vec<u8>>, new: &Option<Vec<u8>>) -> Result<()> {
        let failure = || format!("cannot write {}", self.file.display());
        let staged = new.as_ref().map(|content| system::stage_write(&self.file, content));
        let staged = staged.transpose().with_context(failure)?;
        ensure!(read_bytes(&self.file)? == *old, Outdated(self.file.clone()));
        let outcome = match staged {
            Some((file, path)) => file.persist(path).map(drop).map_err(|it| it.error),
            // A file that we made through a link is undone without touching the link.
            None if self.before.is_none() => {
                system::follow_links(&self.file).and_then(fs::remove_file)
            }
            None => fs::remove_file(&self.file),
        };
        outcome.with_context(failure)?;
        if self.is_program && new.is_some() {
            #[cfg(unix)]
            fs::set_permissions(&self.file, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_made_while_the_file_is_being_edited_outdates_the_plan() {
        let folder = tempfile::tempdir().unwrap();
        let (file, mut plan) = (folder.path().join("settings.json"), Plan::default());
        let edit = |document: &mut ConfigFile| {
            document.values.insert("ours".into(), 1.into());
            Ok(fs::write(&file, r#"{"theirs": 1}"#)?)
        };
        plan.edit(&file, "a test", edit).unwrap();
        assert!(plan.apply().unwrap_err().is::<Outdated>());
        assert_eq!(fs::read_to_string(&file).unwrap(), r#"{"theirs": 1}"#);
    }
}
