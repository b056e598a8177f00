//! Claude Desktop, which has servers but no hooks and no projects.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::description::{Host, HostConfig, desktop_config_folder, path_variable};

pub const HOST: Host = Host::new("claude-desktop", "Claude Desktop", configure);

fn configure(config: &mut HostConfig) -> Result<()> {
    ensure!(
        !config.is_in_project(),
        "Claude Desktop has no settings per project; leave out --scope"
    );
    let folder = packaged_folder().unwrap_or(desktop_config_folder()?.join("Claude"));
    config.add_server_table(folder.join("claude_desktop_config.json"), "mcpServers");
    config.next_steps = vec!["Quit Claude Desktop fully, and start it again.".into()];
    Ok(())
}

/// Installed as a Windows package, the app reads a private copy of its config folder.
fn packaged_folder() -> Option<PathBuf> {
    let local = path_variable("LOCALAPPDATA").filter(|_| cfg!(windows))?;
    let packages = local.join("Packages").read_dir().ok()?.flatten();
    (packages.filter(|it| it.file_name().to_string_lossy().starts_with("Claude_")))
        .map(|it| it.path().join("LocalCache").join("Roaming").join("Claude"))
        .find(|folder| folder.is_dir())
}
