//! Finds the files that changed since a step last relied on them.

use std::collections::HashSet;

use super::layout::{Item, Section, Style};
use crate::context::ProjectFiles;
use crate::model::{FileRef, Mark};

/// How many of the latest steps with files are looked at, and how many files are hashed again.
pub const STEPS: usize = 200;
const FILES: usize = 256;
const SHOWN: usize = 12;

/// `marks` come latest first. `name_step` says which step a mark is from.
pub fn changed<E>(
    files: Option<&dyn ProjectFiles>,
    marks: &[Mark],
    style: Style,
    mut name_step: impl FnMut(&Mark) -> Result<String, E>,
) -> Result<Section, E> {
    let mut seen = HashSet::new();
    let relied_on = marks.iter().flat_map(|mark| {
        let files: Vec<FileRef> = serde_json::from_str(&mark.label).unwrap_or_default();
        files.into_iter().map(move |file| (mark, file))
    });
    let mut items = Vec::new();
    for (mark, then) in relied_on.filter(|(_, file)| seen.insert(file.path.clone())).take(FILES) {
        let Some(files) = files else { break };
        let change = match files.fingerprint(&then.path).and_then(|now| now.hash) {
            None => "is gone",
            now if now != then.hash => "has changed",
            Some(_) => continue,
        };
        let (path, step) = (style.label(&then.path, 160), name_step(mark)?);
        items.push(Item::bare(format!("{path} {change} since {step} relied on it")));
    }
    Ok(Section::new("Files changed since", items).most(SHOWN))
}
