//! The checks of `seqthink doctor` on the store and on each host.

mod handshake;
mod host;
mod probe;
mod store;

use std::time::Duration;

use anyhow::Result;

use self::probe::Prober;
#[cfg(windows)]
pub use self::store::check_old_stores;
pub use self::store::check_store;
use super::description::{Check, Host};
use seqthink_app::project::Folder;

/// The checks on each host that has seqthink, under its title. `timeout` bounds each handshake.
pub fn check_hosts(
    hosts: &[&'static Host],
    project: &Folder,
    timeout: Duration,
) -> Result<Vec<(&'static str, Vec<Check>)>> {
    let mut prober = Prober::new(timeout)?;
    let checked = hosts.iter().map(|host| (host.title, host::check(host, project, &mut prober)));
    let mut report: Vec<_> = checked.filter(|(_, checks)| !checks.is_empty()).collect();
    if report.is_empty() {
        let names = hosts.iter().map(|host| host.name).collect::<Vec<_>>().join(", ");
        let advice = format!("None is set up. Run seqthink setup with one of: {names}");
        report.push(("Hosts", vec![Check::Note(advice)]));
    }
    Ok(report)
}
