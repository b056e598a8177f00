//! Warns once where a container would take the store with it, as `docker run --rm` does.

use std::path::Path;
use std::sync::Mutex;

use seqthink_app::Location;

/// Set by the Docker image, so that no other launch reads the mount table.
const IN_CONTAINER: &str = "SEQTHINK_CONTAINER";

#[derive(Default)]
pub struct VolatileWarning(Mutex<Option<String>>);

impl VolatileWarning {
    pub fn for_store(store: &Location) -> Self {
        let Location::Sqlite(path) = store else { return Self::default() };
        if std::env::var_os(IN_CONTAINER).is_none_or(|it| it.is_empty()) {
            return Self::default();
        }
        // The file is made on first use, so its nearest folder that exists stands for it.
        let existing = path.ancestors().find_map(|it| it.canonicalize().ok()).unwrap_or_default();
        let mounts = std::fs::read("/proc/self/mountinfo").unwrap_or_default();
        let is_kept = outlives_container(&existing, &String::from_utf8_lossy(&mounts));
        Self(Mutex::new((!is_kept).then(|| {
            format!(
                "Steps will be lost when this container is removed: {} is not on a named volume or \
                 a bind mount. Tell the user to add `-v seqthink:/data` to `docker run`.",
                path.display()
            )
        })))
    }

    /// The warning, the first time only.
    pub fn take(&self) -> Option<String> {
        seqthink_app::sync::lock(&self.0).take()
    }
}

struct Mount<'a> {
    /// The folder that is mounted, within its own file system.
    root: &'a str,
    point: String,
    file_system: &'a str,
}

impl<'a> Mount<'a> {
    /// Reads a line of `proc_pid_mountinfo(5)`.
    fn parse(line: &'a str) -> Option<Self> {
        let (mount, source) = line.split_once(" - ")?;
        let mut fields = mount.split(' ').skip(3);
        let (root, point) = (fields.next()?, fields.next()?.replace("\\040", " "));
        Some(Self { root, point, file_system: source.split(' ').next()? })
    }

    /// Docker and Podman name an anonymous volume with 64 hex digits, and `--rm` deletes it.
    fn is_anonymous_volume(&self) -> bool {
        let name = self.root.strip_suffix("/_data").and_then(|it| it.rsplit('/').next());
        name.is_some_and(|it| it.len() == 64 && it.bytes().all(|byte| byte.is_ascii_hexdigit()))
    }
}

fn outlives_container(path: &Path, mountinfo: &str) -> bool {
    let above = mountinfo.lines().filter_map(Mount::parse).filter(|it| path.starts_with(&it.point));
    // Of mounts on one point, the last hides the others.
    above.max_by_key(|mount| mount.point.len()).is_some_and(|mount| {
        mount.point != "/"
            && !matches!(mount.file_system, "tmpfs" | "ramfs")
            && !mount.is_anonymous_volume()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_named_volume_or_a_bind_mount_outlives_the_container() {
        let anonymous =
            format!("/var/lib/docker/volumes/{}/_data /data rw - ext4", "3f".repeat(32));
        let cases = [
            ("/ /proc rw - proc", false),
            ("/var/lib/docker/volumes/seqthink/_data /data rw master:1 - ext4", true),
            ("/home/me/notes /data rw - fakeowner", true),
            ("/home/me/notes /data/my\\040notes rw - ext4", true),
            ("/home/me/notes /data/my rw - ext4", false),
            ("/ /data rw - tmpfs", false),
            (&anonymous, false),
        ];
        for (mount, is_kept) in cases {
            let table = format!("1 0 0:1 / / rw - overlay overlay rw\n2 1 8:1 {mount} src rw\n");
            let found = outlives_container(Path::new("/data/my notes/seqthink.db"), &table);
            assert_eq!(found, is_kept, "{mount}");
        }
    }
}
