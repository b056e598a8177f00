//! What `doctor` finds in the settings, the store and each host.

mod handshake;
mod host;
mod runner;
mod store;
mod switches;

use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;

use self::runner::Runner;
use crate::hosts::setup::Host;
use crate::mcp::Toolbox;
use crate::project::Folder;
use crate::settings::{Config, Settings, given};
use crate::{upstream, zerodb};

pub enum Finding {
    Fine(String),
    /// Worth knowing, but it may be what the user wants.
    Note(String),
    Fault {
        what: String,
        mend: String,
    },
}

fn fault(what: impl Into<String>, mend: impl Into<String>) -> Finding {
    Finding::Fault { what: what.into(), mend: mend.into() }
}

/// Findings under a heading.
pub type Section = (String, Vec<Finding>);

/// Waits no longer than `patience` for the store, or for any one server.
pub fn examine(settings: &Result<Settings>, patience: Duration) -> Result<Vec<Section>> {
    let here = Folder::around(&std::env::current_dir()?);
    let project = settings.as_ref().map_or(&here, |settings| settings.folder());
    let mut sections =
        vec![(format!("seqthink {}", env!("CARGO_PKG_VERSION")), own(settings, patience))];
    let mut runner = Runner::new(patience)?;
    for &host in Host::value_variants() {
        let findings = host::examine(host, project, &mut runner);
        if !findings.is_empty() {
            sections.push((host.title().to_owned(), findings));
        }
    }
    if sections.len() == 1 {
        let hosts: Vec<String> = Host::value_variants().iter().map(|host| host.name()).collect();
        let advice =
            format!("None is set up. Run seqthink setup with one of: {}", hosts.join(", "));
        sections.push(("Hosts".into(), vec![Finding::Note(advice)]));
    }
    Ok(sections)
}

fn own(settings: &Result<Settings>, patience: Duration) -> Vec<Finding> {
    let file = Config::path().unwrap_or_default();
    let mend =
        format!("Correct it in {}, or in the flag or variable that sets it.", file.display());
    let broken = |error: &anyhow::Error| fault(format!("Settings: {error:#}"), &mend);
    let settings = match settings {
        Ok(settings) => settings,
        Err(error) => return vec![broken(error)],
    };
    let source = if file.exists() { file.display().to_string() } else { "no config file".into() };
    let mut findings = vec![match Toolbox::load(settings, &upstream::Options::default()) {
        Ok(tools) => Finding::Fine(format!("Settings: {source}; dialect {}", tools.dialect.name())),
        Err(error) => broken(&error),
    }];
    findings.push(match settings.store() {
        Ok(location) => store::examine(location, patience),
        Err(error) => broken(&error),
    });
    let chosen = given(settings.flags.store.as_deref());
    if chosen.is_some() && chosen != settings.configured(|section| section.store.as_deref()) {
        findings.push(Finding::Note(
            "A flag or variable chose this store, and hosts may not see that. To save it, give \
             the same one to seqthink setup."
                .into(),
        ));
    }
    match zerodb::report(settings) {
        Ok(lines) => findings.extend(lines.into_iter().map(Finding::Note)),
        Err(error) => findings.push(fault(
            format!("ZeroDB: {error:#}"),
            "Correct that, or turn ZeroDB off: seqthink setup HOST --zerodb=false",
        )),
    }
    findings
}
