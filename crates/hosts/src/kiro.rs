//! Kiro, which gets a server and no hooks.

use anyhow::Result;

use super::description::{Host, HostConfig};

pub const HOST: Host = Host::new("kiro", "Kiro", configure);

fn configure(config: &mut HostConfig) -> Result<()> {
    let folder = config.path(config.home.join(".kiro"), ".kiro");
    config.add_server_table(folder.join("settings").join("mcp.json"), "mcpServers");
    if config.is_in_project() {
        config.project_argument = Some(config.root.display().to_string());
    } else {
        config.next_steps.push(
            "Kiro may not tell a user-wide server its folder. To keep a project's chains apart, \
             run there: seqthink setup kiro --scope project"
                .into(),
        );
    }
    Ok(())
}
