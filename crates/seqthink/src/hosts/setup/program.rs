//! A path to this program that will still be there when a host starts it.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::plan::Plan;
use crate::hosts::config::launch::is_same_file;
use crate::system;

pub fn stable_path(plan: &mut Plan) -> Result<String> {
    let running = plain(&std::env::current_exe().context("cannot find this program's path")?);
    let path = if is_temporary(&running) || is_temporary(&running.canonicalize()?) {
        let copy = copy_path()?;
        plan.copy_program(&running, &copy)?;
        copy
    } else {
        // Package managers link to a folder per version, and only the link outlives an upgrade.
        let is_link = |it: &PathBuf| it.is_absolute() && is_same_file(it, &running);
        on_path(&file_name()).find(is_link).unwrap_or(running)
    };
    let path = path.into_os_string().into_string();
    path.map_err(|path| anyhow!("a host's settings cannot hold the path {path:?}; move seqthink"))
}

/// Where a program from a temporary folder is kept.
pub fn copy_path() -> Result<PathBuf> {
    Ok(system::data_folder()?.join("bin").join(file_name()))
}

fn file_name() -> String {
    format!("seqthink{EXE_SUFFIX}")
}

/// Where a bare name may be found.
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

/// Without the `\\?\` that Windows puts before a resolved path, and that its shells refuse.
pub fn plain(path: &Path) -> PathBuf {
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
