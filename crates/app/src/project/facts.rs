//! Gathers what a folder is known by, for core's rules and for the config file's sections.

use std::path::Path;

use seqthink_core::project::FolderFacts;
use seqthink_core::{limits, text};

use super::git::Repository;
use super::released;
use super::remote::Remote;
use super::stamp::stamp;
use super::survey::{Survey, working_copy_at};

/// How far a clone of a clone is followed. Two may also name each other.
const MAX_LOCAL_CLONES: usize = 4;

/// Also gives the ids that head the folder's sections in the config file.
pub fn gather(root: &Path, repository: Option<&Repository>) -> (FolderFacts, Vec<String>) {
    let main = repository.and_then(Repository::main_folder).unwrap_or(root);
    let label = main.file_name().unwrap_or(main.as_os_str()).to_string_lossy();
    let mut facts = FolderFacts {
        label: text::line(&label, limits::NAME_CHARS),
        path: printable(main),
        folder_stamp: stamp(main),
        repository_stamp: repository.map(|repository| stamp(&repository.common)),
        ..FolderFacts::default()
    };
    let mut ids = Vec::new();
    if let Some(repository) = repository {
        let mut survey = Survey::of(repository, main);
        add_origin(&mut facts, &survey, main, MAX_LOCAL_CLONES);
        if survey.ids.insert(facts.preferred_id().0) {
            survey.save(repository);
        }
        ids.extend(survey.ids);
    }
    facts.released_ids = released::ids(&facts, main, repository.map(|it| it.common.as_path()));
    ids.insert(0, facts.preferred_id().0);
    ids.extend(facts.released_ids.iter().map(|released| released.id.0.clone()));
    (facts, ids)
}

/// A clone of a working copy is known by what that is known by. A bare repository on this machine
/// is a remote like any other.
fn add_origin(facts: &mut FolderFacts, survey: &Survey, root: &Path, clones_left: usize) {
    if facts.first_commits.is_empty() {
        facts.first_commits.clone_from(&survey.first_commits);
    }
    match &survey.remote {
        None => {}
        Some(Remote::Hosted(name)) => facts.remote = Some(name.clone()),
        Some(Remote::Local(path)) if survey.is_clone_of_working_copy => {
            let source = working_copy_at(&root.join(path)).filter(|_| clones_left > 0);
            if let Some((root, repository)) = source {
                add_origin(facts, &Survey::of(&repository, &root), &root, clones_left - 1);
            }
        }
        Some(Remote::Local(path)) => {
            // Git finds `app.git` when it is asked for `app`.
            let spellings = [root.join(path), root.join(format!("{path}.git"))];
            let real = spellings.iter().find_map(|path| path.canonicalize().ok());
            facts.remote = Some(printable(real.as_ref().unwrap_or(&spellings[0])));
        }
    }
}

fn printable(path: &Path) -> String {
    path.to_string_lossy().replace(char::is_control, "\u{fffd}")
}
