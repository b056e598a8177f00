//! The clock, randomness and private files: what core leaves to the machine.

use std::fs::DirBuilder;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use seqthink_core::context::Env;
use seqthink_core::model::Timestamp;
use tempfile::NamedTempFile;

pub struct SystemEnv;

impl Env for SystemEnv {
    fn now(&mut self) -> Timestamp {
        now()
    }

    fn random(&mut self) -> u128 {
        // A version 4 UUID fixes six bits, none of which survives this in both halves.
        let bits = uuid::Uuid::new_v4().as_u128();
        bits ^ bits >> 64
    }
}

pub fn now() -> Timestamp {
    Timestamp(jiff::Timestamp::now().as_millisecond())
}

/// Where the default store and other local state live. On Windows this and [`config_folder`] keep
/// out of AppData, which looks different from inside a packaged app.
pub fn data_folder() -> Result<PathBuf> {
    let base = base_folders()?;
    let windows = || base.home_dir().join(r".local\share");
    Ok(if cfg!(windows) { windows() } else { base.data_dir() }.join("seqthink"))
}

pub fn config_folder() -> Result<PathBuf> {
    let base = base_folders()?;
    let windows = || base.home_dir().join(".config");
    Ok(if cfg!(windows) { windows() } else { base.config_dir() }.join("seqthink"))
}

pub fn home_folder() -> Result<PathBuf> {
    Ok(base_folders()?.home_dir().to_owned())
}

fn base_folders() -> Result<impl BaseStrategy> {
    etcetera::choose_base_strategy().context("cannot find the home folder; set HOME")
}

/// Makes a folder and its missing parents, for their owner alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut folder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path)
}

/// Replaces a file in one step, so that neither a reader nor a crash finds half of it.
///
/// A link is written through, and a file that exists keeps its owner and permissions. A new one is
/// for its owner alone.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    let (file, path) = stage_write(path, content)?;
    Ok(file.persist(path).map(drop)?)
}

/// All of [`write_atomically`] but the last step: gives the synced file, and where to persist it.
pub fn stage_write(path: &Path, content: &[u8]) -> io::Result<(NamedTempFile, PathBuf)> {
    let path = follow_links(path)?;
    let folder = path.parent().unwrap_or(&path);
    create_private_folder(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    if let Ok(old) = path.metadata() {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let new = file.as_file().metadata()?;
            if (new.uid(), new.gid()) != (old.uid(), old.gid()) {
                fchown(&file, Some(old.uid()), Some(old.gid()))?;
            }
        }
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(content)?;
    file.as_file().sync_all()?;
    Ok((file, path))
}

/// The file that a path leads to. Unlike `canonicalize`, this allows one that does not exist yet.
pub fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// A text file as people save it, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Some(text.trim_start_matches('\u{feff}').to_owned())),
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            Ok(None)
        }
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}
