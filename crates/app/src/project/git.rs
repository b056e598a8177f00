//! The few facts about a git repository that identify it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::remote::Remote;

/// Enough for any project's orphan branches.
const MAX_FIRST_COMMITS: usize = 16;

#[derive(PartialEq, Eq)]
pub struct Repository {
    /// The `.git` folder that all its worktrees share.
    pub common: PathBuf,
}

impl Repository {
    /// Found without running git, since this is on the path of every hook and first step.
    pub fn at(root: &Path) -> Option<Self> {
        let follow = |file: &Path, prefix| {
            let text = std::fs::read_to_string(file).ok()?;
            Some(file.parent()?.join(text.strip_prefix(prefix)?.trim()))
        };
        let dot_git = root.join(".git");
        let own =
            if dot_git.metadata().ok()?.is_dir() { dot_git } else { follow(&dot_git, "gitdir:")? };
        let common = follow(&own.join("commondir"), "").unwrap_or(own).canonicalize().ok()?;
        common.join("HEAD").exists().then_some(Self { common })
    }

    pub fn main_folder(&self) -> Option<&Path> {
        self.common.parent().filter(|_| self.common.ends_with(".git"))
    }

    pub fn is_shallow(&self) -> bool {
        self.common.join("shallow").exists()
    }

    /// The commits that its branches start from, oldest first. `None` if git cannot tell.
    pub fn first_commits(&self, remote: Option<&str>) -> Option<Vec<String>> {
        if self.is_shallow() {
            return Some(Vec::new());
        }
        let remote = remote.map(|name| format!("--remotes={name}"));
        let mut arguments = vec!["rev-list", "--max-parents=0", "--first-parent", "--branches"];
        arguments.extend(remote.as_deref().into_iter().chain(["--ignore-missing", "HEAD", "--"]));
        let newest_first = self.git(&arguments)?;
        Some(newest_first.lines().rev().take(MAX_FIRST_COMMITS).map(str::to_owned).collect())
    }

    /// The name and address of `origin`, else of the first remote, with `upstream` last. The outer
    /// `None` is for when git cannot tell.
    pub fn remote(&self) -> Option<Option<(String, Remote)>> {
        let config = self.git(&["config", "--local", "--includes", "--null", "--list"])?;
        let urls = config.split('\0').filter_map(|setting| {
            let (key, url) = setting.split_once('\n').filter(|(_, url)| !url.is_empty())?;
            Some((key.strip_prefix("remote.")?.strip_suffix(".url")?, url))
        });
        let chosen = urls.min_by_key(|&(name, _)| (name != "origin", name == "upstream"));
        let Some((name, url)) = chosen else { return Some(None) };
        // `insteadOf` either spells out a shorthand, or sends a full URL to one machine's mirror.
        let mut remote = Remote::parse(url);
        if !remote.has_full_host() {
            remote = Remote::parse(self.git(&["remote", "get-url", "--", name])?.trim_end());
        }
        Some(Some((name.to_owned(), remote)))
    }

    fn git(&self, arguments: &[&str]) -> Option<String> {
        let mut git = Command::new("git");
        // Entered and not named, since git does not take the `\\?\` form of a resolved Windows path.
        git.current_dir(&self.common)
            .arg("--git-dir=.")
            .args(arguments)
            .env("GIT_NO_LAZY_FETCH", "1");
        let output = git.stdin(Stdio::null()).stderr(Stdio::null()).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
