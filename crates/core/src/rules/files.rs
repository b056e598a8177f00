//! The files that a step relies on.

use super::Writer;
use crate::answer::{Notice, NoticeKind};
use crate::call::Call;
use crate::model::{Chain, FileRef};
use crate::{Request, text};

#[derive(Default)]
pub struct Files {
    /// Hashed where the project's folder is at hand.
    pub inside: Vec<FileRef>,
    outside: Vec<String>,
}

pub fn fingerprints(request: &Request) -> Files {
    let mut files = Files::default();
    let Call::Step(call) = &request.call else { return files };
    for path in &call.files {
        let file = match &request.context.scope.files {
            Some(files) => files.fingerprint(path),
            None => stays_inside(path).then(|| FileRef { path: path.clone(), hash: None }),
        };
        match file {
            Some(file) if files.inside.iter().any(|known| known.path == file.path) => {}
            Some(file) => files.inside.push(file),
            None => files.outside.push(path.clone()),
        }
    }
    files
}

fn stays_inside(path: &str) -> bool {
    !path.starts_with(['/', '\\', '~'])
        && !path.contains(':')
        && path.split(['/', '\\']).all(|part| part != "..")
}

impl Files {
    pub fn notice(&self) -> Option<Notice> {
        let (first, others) = self.outside.split_first()?;
        let others =
            if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        Some(NoticeKind::IgnoredFile.says(format!(
            "Your step is saved without {}{others} in files, which keeps only paths inside the \
             project. Give them from its top folder, and name other files in the thought.",
            text::quoted(first, 160)
        )))
    }
}

impl Writer<'_> {
    /// The hashes of this project's files say nothing to a chain of another.
    pub(super) fn hashed_for(&self, chain: &Chain, mut files: Vec<FileRef>) -> Vec<FileRef> {
        if self.context.scope.files_of(chain).is_none() {
            files.iter_mut().for_each(|file| file.hash = None);
        }
        files
    }
}
