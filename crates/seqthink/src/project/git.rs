//! The few facts about a git repository that identify it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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

    /// The commit that every clone starts from. A shallow clone or an empty one has none.
    pub fn first_commit(&self) -> Option<String> {
        let roots = ["rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"];
        (!self.is_shallow()).then(|| self.git(&roots))?
    }

    pub fn origin(&self) -> Option<String> {
        self.git(&["config", "--get", "remote.origin.url"])
    }

    fn git(&self, arguments: &[&str]) -> Option<String> {
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(&self.common).args(arguments).env("GIT_NO_LAZY_FETCH", "1");
        let output = git.stdin(Stdio::null()).stderr(Stdio::null()).output().ok()?;
        let line = String::from_utf8_lossy(&output.stdout).lines().next()?.trim().to_owned();
        output.status.success().then_some(line)
    }
}

/// `host/path`, the same over SSH and HTTPS, with no user or password. `None` for a local path.
pub fn remote_name(origin: &str) -> Option<String> {
    let (host, path) = match url::Url::parse(origin) {
        Ok(url) if url.has_host() => (url.host_str()?.to_owned(), url.path().to_owned()),
        _ if origin.contains("://") || Path::new(origin).is_absolute() => return None,
        _ => {
            let (host, path) = origin.split_once(':')?;
            (host.rsplit('@').next()?.to_owned(), path.to_owned())
        }
    };
    Some(format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git")).to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_has_one_name() {
        for origin in [
            "https://user:hunter2@example.com/Acme/app.git",
            "ssh://git@example.com:22/acme/app/",
            "git@example.com:acme/app.git",
        ] {
            assert_eq!(remote_name(origin).as_deref(), Some("example.com/acme/app"), "{origin}");
        }
        assert_eq!(remote_name("file:///srv/app"), None);
        assert_eq!(remote_name("../app"), None);
    }
}
