//! A path to this program that will still be there when a host starts it.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::launch::is_same_file;
use seqthink_app::system;

/// The path to register, and the file that must first be copied there if we run from a cache.
pub fn stable_path() -> Result<(String, Option<PathBuf>)> {
    let running = std::env::current_exe().context("cannot find this program's path")?;
    let running = without_verbatim_prefix(&running);
    let (path, source) = if is_temporary(&running) || is_temporary(&running.canonicalize()?) {
        (copy_path()?, Some(running))
    } else {
        // Package managers link to a folder per version, and only the link outlives an upgrade.
        let is_link = |it: &PathBuf| it.is_absolute() && is_same_file(it, &running);
        (on_path(&file_name()).find(is_link).unwrap_or(running), None)
    };
    match path.into_os_string().into_string() {
        Ok(path) => Ok((path, source)),
        Err(path) => bail!("a host's settings cannot hold the path {path:?}; move seqthink"),
    }
}

/// Where a program from a temporary folder is kept.
pub fn copy_path() -> Result<PathBuf> {
    Ok(system::data_folder()?.join("bin").join(file_name()))
}

fn file_name() -> String {
    format!("seqthink{EXE_SUFFIX}")
}

/// The name joined to each folder of `PATH`.
fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders: Vec<PathBuf> = std::env::split_paths(&path).collect();
    folders.into_iter().map(move |folder| folder.join(name))
}

/// Whether this is in a cache of npx, bunx, pnpm dlx, yarn dlx, uvx or pipx run.
pub fn is_temporary(path: &Path) -> bool {
    let path = path.to_string_lossy().to_lowercase().replace('\\', "/");
    let marks = [
        "/_npx/",
        "/bunx-",
        "/.bun/install/cache/",
        "/dlx/",
        "/dlx-",
        "/yarn/berry/cache/",
        "/archive-v0/",
        "/environments-v",
        "/uv/cache/",
        "cache/uv/",
        "/.cache/pipx/",
        "/caches/pipx/",
        "/pipx/.cache/",
        "/pipx/cache/",
    ];
    marks.iter().any(|mark| path.contains(mark))
}

/// The path without the `\\?\` that Windows puts before a resolved path, and that its shells refuse.
pub fn without_verbatim_prefix(path: &Path) -> PathBuf {
    let on_drive = path.to_str().and_then(|text| text.strip_prefix(r"\\?\"));
    on_drive.filter(|rest| !rest.starts_with("UNC")).map_or(path, Path::new).to_owned()
}

/// The file that a command names, if there is one.
pub fn resolve(program: &str) -> Option<PathBuf> {
    if program.contains(std::path::is_separator) {
        return Some(PathBuf::from(program)).filter(|file| file.is_file());
    }
    let name = format!("{}{EXE_SUFFIX}", program.trim_end_matches(".exe"));
    on_path(&name).find(|file| file.is_absolute() && file.is_file())
}
