//! The plugins that hosts install from this repository. They run the `seqthink` that is on `PATH`.
//!
//! Their files are made here from the hosts' descriptions, and checked in.

use anyhow::Result;
use seqthink_app::project::Folder;
use serde_json::{Map, Value, json};

use crate::config::file::ConfigFile;
use crate::description::{HookLayout, Host, HostConfig, Plugin, Subscription};
use crate::setup::hooks;
use crate::setup::servers::NAME;

const DESCRIPTION: &str = "Keeps an agent's reasoning steps, and brings back what was decided or \
    ruled out. Needs the seqthink program on PATH.";
const MISSING: &str = "seqthink: the program is not on PATH, so nothing is recorded or recalled. \
    Install it, restart, and see in /mcp that it is connected.";

/// What the manifests of all hosts have in common.
pub(crate) fn manifest() -> Value {
    json!({
        "name": NAME,
        "version": env!("CARGO_PKG_VERSION"),
        "description": DESCRIPTION,
        "mcpServers": { NAME: { "command": NAME } },
    })
}

/// The file of hooks. Only the first event tells of a missing program, so that it is said once.
pub(crate) fn hooks(host: &Host, events: &[Subscription]) -> Value {
    let events = events.iter().enumerate().map(|(index, hook)| {
        let answer = if index == 0 { json!({ "systemMessage": MISSING }) } else { json!({}) };
        let group = hooks::group(hook, HookLayout::Grouped, command(host, &answer));
        (hook.event.to_owned(), json!([group]))
    });
    json!({ "hooks": events.collect::<Map<_, _>>() })
}

/// One file serves every system, so the line is both sh and PowerShell. What lies between `<#` and
/// `#>` is a comment to PowerShell, and what follows is one to sh.
fn command(host: &Host, if_missing: &Value) -> String {
    let (run, answer) =
        (format!("{NAME} hook {} --plugin", host.name), format!("echo '{if_missing}'"));
    let sh = format!("command -v {NAME} >/dev/null && exec {run}; {answer}");
    let powershell =
        format!("if (Get-Command {NAME} -ErrorAction Ignore) {{ {run} }} else {{ {answer} }}");
    format!("echo `# <#` >/dev/null; {sh} #> | Out-Null; {powershell}")
}

/// The host's plugin, if it is installed and turned on under these configs.
pub(crate) fn enabled(configs: &[HostConfig]) -> Result<Option<&'static Plugin>> {
    for config in configs.iter().rev() {
        if let Some(plugin) = &config.host.plugin
            && let Some(is_enabled) = (plugin.is_enabled)(config)?
        {
            return Ok(is_enabled.then_some(plugin));
        }
    }
    Ok(None)
}

/// Whether `setup` has registered hooks too. The plugin's then stay silent, so that none fires twice.
pub fn is_superseded(host: &'static Host, project: &Folder) -> bool {
    let configs = HostConfig::find_all(host, project);
    configs.iter().filter_map(|config| config.hooks.as_ref()).any(|file| {
        let registered =
            ConfigFile::read(&file.file).and_then(|it| hooks::registered(&it, file, host));
        registered.is_ok_and(|hooks| !hooks.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn the_checked_in_files_are_current() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let plugins = crate::ALL.iter().filter_map(|host| host.plugin.as_ref());
        for (path, content) in plugins.flat_map(|plugin| (plugin.files)()) {
            let (file, text) = (root.join(&path), format!("{content:#}\n"));
            if std::env::var_os("UPDATE_PLUGINS").is_some() {
                std::fs::create_dir_all(file.parent().unwrap()).unwrap();
                std::fs::write(&file, &text).unwrap();
            }
            let found = std::fs::read_to_string(&file).unwrap_or_default().replace("\r\n", "\n");
            assert_eq!(found, text, "{path} has drifted; run this with UPDATE_PLUGINS=1");
        }
    }
}
