//! VS Code, which gets a server and no hooks.

use anyhow::Result;

use super::config::entry::EntryFormat;
use super::description::{Host, HostConfig, desktop_config_folder};

pub const HOST: Host =
    Host { entry_format: EntryFormat::TYPED, ..Host::new("vscode", "VS Code", configure) };

fn configure(config: &mut HostConfig) -> Result<()> {
    let folder = config.path(desktop_config_folder()?.join("Code").join("User"), ".vscode");
    config.add_server_table(folder.join("mcp.json"), "servers");
    // VS Code refuses to start a user-wide server that names this variable, unless exactly one
    // folder is open. It tells such a server its folders as MCP roots instead.
    config.project_argument = config.is_in_project().then(|| "${workspaceFolder}".into());
    config.next_steps = vec!["In VS Code, run MCP: List Servers, then start and trust it.".into()];
    Ok(())
}
