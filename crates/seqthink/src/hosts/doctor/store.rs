//! Checks that steps could be saved, and saves nothing.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use seqthink_core::store::{Access, StoreResult};
use seqthink_core::text::count;
use seqthink_store::Location;

use super::{Finding, fault};

const OTHER_STORE: &str = "seqthink setup HOST --store STORE";

pub fn examine(location: Location, patience: Duration) -> Finding {
    let name = format!("Store: {location}");
    match &location {
        Location::Memory => return Finding::Note(format!("{name}. Steps end with their server.")),
        Location::Sqlite(file) if !file.metadata().is_ok_and(|it| it.is_dir() || it.len() > 0) => {
            return examine_unmade(&name, file);
        }
        _ => {}
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(count_projects(&location)));
    match receiver.recv_timeout(patience) {
        Ok(Ok(projects)) => Finding::Fine(format!("{name}, with {}", count(projects, "project"))),
        Ok(Err(error)) => fault(error.to_string(), format!("To use another, run: {OTHER_STORE}")),
        Err(_) => fault(
            format!("{name} gave no answer in {} s.", patience.as_secs()),
            "Check that it can be reached, and that no process is holding its lock.",
        ),
    }
}

fn count_projects(location: &Location) -> StoreResult<u64> {
    // A transaction that is dropped writes nothing, but needs the right to.
    Ok(location.open_existing()?.begin(Access::Write)?.projects()?.len() as u64)
}

fn examine_unmade(name: &str, file: &Path) -> Finding {
    let folder = file.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(file);
    match tempfile::tempfile_in(folder) {
        Ok(_) => Finding::Fine(format!("{name}, to be made at the first step")),
        Err(error) => fault(
            format!("{name} cannot be made in {}: {}.", folder.display(), error.kind()),
            format!("Make that a folder that you can write in, or run: {OTHER_STORE}"),
        ),
    }
}
