//! Moves what release 0.1.0 kept in `%APPDATA%\seqthink` to the folders that every platform uses.
//!
//! Windows gives a packaged app, such as Claude Desktop, and its servers a private copy of each new
//! file under AppData, so two hosts would not share one store there.
//!
//! Each step is atomic and may be repeated, so the next start finishes what a kill cut short.

use std::fs::{self, File, OpenOptions};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use seqthink_store::Location;
use toml_edit::{DocumentMut, TableLike};

use super::{STORE_FILE, set_keeping_comments};
use crate::system;

const RECEIPT: &str = "MOVED.txt";
const FILE_SHARE_READ: u32 = 1;
const FILE_SHARE_WRITE: u32 = 2;
const FILE_SHARE_DELETE: u32 = 4;

/// The old store, if it could not be moved. While its handle is open, no other process can move it.
static UNMOVED: OnceLock<(PathBuf, File)> = OnceLock::new();

/// Where the default store is now, given its old path or its new one. Other paths stay as they are.
pub fn locate_store(path: PathBuf) -> Result<PathBuf> {
    let new = system::data_folder()?.join(STORE_FILE);
    Ok(match UNMOVED.get() {
        Some((old, _)) if path == new => old.clone(),
        _ if path.ends_with(STORE_FILE)
            && path.is_dir()
            && path.with_file_name(RECEIPT).exists() =>
        {
            new
        }
        _ => path,
    })
}

/// Stores under AppData, including Claude Desktop's private copy.
pub fn old_stores() -> Vec<PathBuf> {
    let Ok(native) = etcetera::base_strategy::Windows::new() else { return Vec::new() };
    let packages = native.cache_dir().join("Packages").read_dir().into_iter().flatten().flatten();
    let private = packages.map(|package| package.path().join(r"LocalCache\Roaming"));
    let stores = private.chain([native.data_dir()]).map(|it| it.join("seqthink").join(STORE_FILE));
    stores.filter(|store| store.is_file()).collect()
}

pub fn move_once() -> Result<()> {
    let Ok(native) = etcetera::base_strategy::Windows::new() else { return Ok(()) };
    let (old, new) = (native.data_dir().join("seqthink"), system::data_folder()?);
    let receipt = old.join(RECEIPT);
    if !old.is_dir() || receipt.exists() || old == new {
        return Ok(());
    }
    let moved = || -> Result<()> {
        system::create_private_folder(&new)?;
        let lock = File::create(new.join("move.lock"))?;
        lock.lock()?;
        copy_config(&old)?;
        copy_project_notes(&old, &new)?;
        let store = old.join(STORE_FILE);
        if store.is_file() && !new.join(STORE_FILE).exists() && move_store(&store, &new).is_err() {
            let handle = open_sharing(&store, FILE_SHARE_READ | FILE_SHARE_WRITE)?;
            UNMOVED.get_or_init(|| (store, handle));
            return Ok(());
        }
        if !store.exists() {
            // An older seqthink now fails to open it, and does not start a second store unnoticed.
            fs::create_dir(&store)?;
        }
        let config = system::config_folder()?;
        let text = format!("seqthink now uses {} and {}.\r\n", new.display(), config.display());
        Ok(system::write_atomically(&receipt, text.as_bytes())?)
    };
    moved().with_context(|| format!("cannot move {} to {}", old.display(), new.display()))
}

/// One rename of one file. It fails while anyone has the store open, and across drives.
fn move_store(store: &Path, folder: &Path) -> Result<()> {
    let has_log = || ["db-wal", "db-journal"].iter().any(|it| store.with_extension(it).exists());
    let keep_others_out = || open_sharing(store, FILE_SHARE_DELETE);
    if has_log() {
        drop(keep_others_out()?);
        // A killed server left steps in the log. The last connection to close folds them in.
        drop(Location::Sqlite(store.to_owned()).open()?);
    }
    let _alone = keep_others_out()?;
    anyhow::ensure!(!has_log(), "its log is in use");
    Ok(fs::rename(store, folder.join(STORE_FILE))?)
}

fn open_sharing(path: &Path, share_mode: u32) -> std::io::Result<File> {
    OpenOptions::new().read(true).share_mode(share_mode).open(path)
}

/// The old file stays for hosts that still run an older seqthink.
fn copy_config(old: &Path) -> Result<()> {
    let new = super::Config::path()?;
    let Some(mut text) = system::read_text(&old.join("config.toml"))?.filter(|_| !new.exists())
    else {
        return Ok(());
    };
    // A broken file is copied as it is, and is then reported like any other.
    if let Ok(mut document) = text.parse::<DocumentMut>() {
        make_paths_absolute(document.as_table_mut(), old);
        text = document.to_string();
    }
    Ok(system::write_atomically(&new, text.as_bytes())?)
}

/// A relative path starts at the config file, so in the copy it would name another file.
fn make_paths_absolute(section: &mut dyn TableLike, old: &Path) {
    for (key, item) in section.iter_mut() {
        if let Some(inner) = item.as_table_like_mut() {
            make_paths_absolute(inner, old);
        } else if let Some(text) = item.as_str().map(str::trim)
            && matches!(key.get(), "store" | "upstream")
            && matches!(text.parse(), Ok(Location::Sqlite(_)))
            && Path::new(text).is_relative()
            && !text.starts_with('~')
        {
            let path = old.join(text).display().to_string();
            set_keeping_comments(item, path.into());
        }
    }
}

/// These tell which project the released chains belong to.
fn copy_project_notes(old: &Path, new: &Path) -> Result<()> {
    for note in old.join("projects").read_dir().into_iter().flatten() {
        let (note, folder) = (note?, new.join("projects"));
        if note.path().is_file() && !folder.join(note.file_name()).exists() {
            let (copy, path) =
                system::stage_write(&folder.join(note.file_name()), &fs::read(note.path())?)?;
            // A note's age tells its folder from a later one at the same path.
            copy.as_file().set_modified(note.metadata()?.modified()?)?;
            copy.persist(path)?;
        }
    }
    Ok(())
}
