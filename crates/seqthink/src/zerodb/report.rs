//! What `doctor` says about ZeroDB.

use anyhow::Result;
use seqthink_core::text;

use super::credentials::{Account, Source};
use seqthink_app::Backend;
use seqthink_app::operations::PendingUploads;
use seqthink_app::settings::Settings;

const LISTED: usize = 10;

/// Lines for `doctor`; none where ZeroDB is not in use. Contacts nothing.
pub fn report(settings: &Settings) -> Result<Vec<String>> {
    let is_on = settings.zerodb();
    let account = match Source::from_environment().and_then(|source| source.account()) {
        Err(_) if !is_on => None,
        account => account?,
    };
    // A store that cannot be read has a finding of its own.
    let waiting =
        Backend::open(settings).and_then(|it| Ok(it.run(PendingUploads)?)).unwrap_or_default();
    let mut lines = Vec::new();
    match &account {
        Some(account) => lines.extend(describe(account)),
        None if is_on => lines.push("ZeroDB has no account yet; the next start makes one.".into()),
        None => {}
    }
    if !waiting.is_empty() {
        let artifacts = text::count(waiting.len() as u64, "artifact");
        lines.push(format!("Waiting for upload to ZeroDB, and local only for now: {artifacts}."));
        lines.extend(waiting.iter().take(LISTED).map(|artifact| {
            let conclusion = &artifact.conclusion;
            format!("Waiting: {} {}", conclusion.artifact, text::line(&conclusion.title, 60))
        }));
    } else if is_on {
        lines.push("Nothing is waiting for upload to ZeroDB.".into());
    }
    if !is_on && !lines.is_empty() {
        lines.push("ZeroDB is off here. Only a server started with --zerodb uses it.".into());
    }
    Ok(lines)
}

fn describe(account: &Account) -> Vec<String> {
    let project = account.project_id.as_deref().unwrap_or("unknown");
    let base = account.base_url.origin().ascii_serialization();
    let term = match account.expiry() {
        _ if account.claimed => "permanent".into(),
        None => "temporary".into(),
        Some(at) if account.has_expired() => format!("expired at {at}, unless it was claimed"),
        Some(at) => format!("expires at {at}, unless it is claimed"),
    };
    let link = account.claim_url.as_ref().filter(|_| !account.claimed);
    let claim = link.map(|link| format!("Claim the ZeroDB account, to keep it: {link}"));
    [format!("ZeroDB account: project {project} at {base}; {term}.")]
        .into_iter()
        .chain(claim)
        .collect()
}
