//! Checks that steps could be saved, and saves nothing.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use seqthink_app::{Backend, Location};
use seqthink_core::text::count;

use crate::description::Check;
use seqthink_app::operations::{CheckStore, CurrentProject, ListProjects};

const OTHER_STORE: &str = "seqthink setup HOST --store STORE";

pub fn check_store(location: Location, timeout: Duration) -> Check {
    let name = format!("Store: {location}");
    match &location {
        Location::Memory => return Check::Note(format!("{name}. Steps end with their server.")),
        Location::Sqlite(file) if !file.metadata().is_ok_and(|it| it.is_dir() || it.len() > 0) => {
            return check_new_file(&name, file);
        }
        _ => {}
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(describe(location)));
    match receiver.recv_timeout(timeout) {
        Ok(Ok(description)) => Check::Passed(format!("{name}, {description}")),
        Ok(Err(error)) => {
            Check::fault(error.to_string(), format!("To use another, run: {OTHER_STORE}"))
        }
        Err(_) => Check::fault(
            format!("{name} gave no answer in {} s.", timeout.as_secs()),
            "Check that it can be reached, and that no process is holding its lock.",
        ),
    }
}

fn describe(location: Location) -> seqthink_core::Result<String> {
    let is_remote = matches!(location, Location::Remote(_));
    let backend = Backend::direct(location);
    // A token may be read-only on purpose.
    if is_remote {
        return Ok(format!("in the project {:?}", backend.run(CurrentProject)?.label));
    }
    backend.run(CheckStore)?;
    Ok(format!("with {}", count(backend.run(ListProjects)?.len() as u64, "project")))
}

fn check_new_file(name: &str, file: &Path) -> Check {
    let folder = file.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(file);
    match tempfile::tempfile_in(folder) {
        Ok(_) => Check::Passed(format!("{name}, to be made at the first step")),
        Err(error) => Check::fault(
            format!("{name} cannot be made in {}: {}.", folder.display(), error.kind()),
            format!("Make that a folder that you can write in, or run: {OTHER_STORE}"),
        ),
    }
}

/// Names each other store under AppData: an older seqthink's, or a packaged app's own.
#[cfg(windows)]
pub fn check_old_stores(in_use: &Location) -> impl Iterator<Item = Check> {
    let stores = seqthink_app::settings::app_data::old_stores().into_iter();
    stores.filter(|file| *in_use != Location::Sqlite(file.clone())).map(|file| {
        Check::Note(format!(
            "{} is not in use. To keep its chains, export them with --store and import them.",
            file.display()
        ))
    })
}
