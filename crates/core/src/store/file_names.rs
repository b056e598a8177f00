//! The names by which a step with findings refers to files. Stores index them, so a change here
//! needs a migration.

use twox_hash::XxHash3_64;

use crate::model::{Entry, Step};

/// How many names are taken from one step's labels and text.
const MAX_MENTIONS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileKey(pub i64);

impl FileKey {
    /// For a path in a step's `files`, which starts at the project's top folder.
    pub fn listed(path: &str) -> Self {
        Self::mentioned(&format!("/{}", normalized(path)))
    }

    /// For a name in a step's text, which may be any ending of a path.
    pub fn mentioned(name: &str) -> Self {
        Self(XxHash3_64::oneshot(name.as_bytes()).cast_signed())
    }

    /// The distinct keys of an entry that has findings.
    pub fn of(entry: &Entry) -> Vec<Self> {
        let Some(step) = entry.step().filter(|step| !step.findings.is_empty()) else {
            return Vec::new();
        };
        let listed = step.files.iter().map(|file| Self::listed(&file.path));
        let mut keys: Vec<_> =
            listed.chain(mentions(step).iter().map(|name| Self::mentioned(name))).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}

/// A path, and what is left of it as each leading folder is dropped.
pub fn path_endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}

/// With forward slashes, and no leading `/`, `./` or `../`.
pub fn normalized(path: &str) -> String {
    let parts = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."));
    parts.collect::<Vec<_>>().join("/")
}

/// The words that could name a file, but for those that stand for one of the step's own `files`.
fn mentions(step: &Step) -> Vec<String> {
    let listed: Vec<_> = step.files.iter().map(|file| normalized(&file.path)).collect();
    let texts = step.findings.iter().map(|finding| &finding.label).chain([&step.text]);
    let mut names = Vec::new();
    for name in texts.flat_map(|text| names_in(text)) {
        let is_listed = listed.iter().any(|path| path_endings(path).any(|it| it == name));
        if !is_listed && !names.contains(&name) {
            names.push(name);
        }
        if names.len() == MAX_MENTIONS {
            break;
        }
    }
    names
}

fn names_in(text: &str) -> impl Iterator<Item = String> {
    // Scripts that are written without spaces take three bytes a character, and end a name.
    let is_in_name = |c: char| c.is_alphanumeric() && c.len_utf8() < 3 || r"/\._-@+[]".contains(c);
    let words = text.split(move |c| !is_in_name(c)).map(|word| {
        word.trim_end_matches(['.', '-', '[', ']']).trim_start_matches(['-', '@', '[', ']'])
    });
    words.filter(|word| looks_like_a_file(word)).map(normalized)
}

fn looks_like_a_file(word: &str) -> bool {
    let has_extension = word
        .rsplit_once('.')
        .is_some_and(|(_, extension)| extension.starts_with(|c: char| c.is_ascii_alphabetic()));
    // Such as Makefile and Dockerfile.
    let is_known_bare =
        word.starts_with(|c: char| c.is_ascii_uppercase()) && word.ends_with("file");
    has_extension || is_known_bare || word.contains(['/', '\\'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_however_prose_sets_them_off() {
        for (text, name) in [
            ("The lock in src/pool.rs.", "src/pool.rs"),
            ("see `./src/pool.rs:12:3`, then", "src/pool.rs"),
            (r"at C:\app\src\pool.rs (line 4)", "app/src/pool.rs"),
            ("[pool.rs] and 1.5 more", "pool.rs"),
            ("修改了src/pool.rs文件", "src/pool.rs"),
            ("in \"größe.py\"...", "größe.py"),
            ("app/[id]/page.tsx's loader", "app/[id]/page.tsx"),
            ("the Dockerfile is a file", "Dockerfile"),
            ("read @.env first", ".env"),
            ("run scripts/test-all", "scripts/test-all"),
        ] {
            assert_eq!(names_in(text).collect::<Vec<_>>(), [name], "{text}");
        }
    }
}
