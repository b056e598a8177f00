//! A host's own settings that keep registered hooks from running.

use anyhow::Result;
use serde_json::Value;

use super::{Finding, fault};
use crate::hosts::config::document::Document;
use crate::hosts::setup::codex;
use crate::hosts::setup::host::{Host, Site};

pub fn hooks_turned_off(site: &Site) -> Result<Option<Finding>> {
    let (file, pointer, off) = match (site.host, &site.hooks, site.servers.first()) {
        (Host::ClaudeCode, Some(hooks), _) => (&hooks.file, "/disableAllHooks", true),
        (Host::Gemini, Some(hooks), _) => (&hooks.file, "/hooksConfig/enabled", false),
        (Host::Codex, _, Some(servers)) => (&servers.file, "/features/hooks", false),
        _ => return Ok(None),
    };
    let settings = Value::from(Document::read(file)?.values);
    Ok((settings.pointer(pointer) == Some(&off.into())).then(|| {
        let key = pointer.trim_start_matches('/').replace('/', ".");
        let mend = format!("Remove {key} from {}.", file.display());
        fault("Hooks are turned off, so there is no gate and no brief.", mend)
    }))
}

/// Codex records trust in the user's settings, under keys that start with the hooks' file. Whether
/// a record still fits its hook, only Codex can tell.
pub fn hooks_untrusted(site: &Site, user_site: &Site) -> Result<Option<Finding>> {
    let (Host::Codex, Some(hooks), Some(config)) =
        (site.host, &site.hooks, user_site.servers.first())
    else {
        return Ok(None);
    };
    let document = Document::read(&config.file)?;
    let records = document.table(&["hooks", "state"])?.into_iter().flatten();
    let of_this_file = records.filter(|(key, _)| key.starts_with(&*hooks.file.to_string_lossy()));
    let is_trusted = of_this_file.count() >= hooks.hooks.len();
    Ok((!is_trusted).then(|| Finding::Note(codex::TRUST_HOOKS.into())))
}
