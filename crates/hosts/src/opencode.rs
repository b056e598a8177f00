//! opencode, through the plugin in `integrations/opencode`.

use anyhow::Result;
use seqthink_core::gate::Toolset;

use super::claude_code;
use super::config::entry::EntryFormat;
use super::description::{Adapter, Argument, Host, HostConfig, Protocol, path_variable};

pub const HOST: Host = Host {
    entry_format: EntryFormat {
        type_name: "local",
        needs_type: true,
        is_command_a_list: true,
        env_key: "environment",
    },
    protocol: Some(PROTOCOL),
    ..Host::new("opencode", "opencode", configure)
};

const PROTOCOL: Protocol = Protocol {
    tools: Toolset {
        exempt: &["StructuredOutput", "invalid", "plan_exit"],
        read_only: &[
            "codesearch",
            "glob",
            "grep",
            "list",
            "list_mcp_resource_templates",
            "list_mcp_resources",
            "lsp",
            "question",
            "read",
            "read_mcp_resource",
            "todoread",
            "webfetch",
            "websearch",
        ],
    },
    subjects: &[
        ("read", Argument::Read("filePath")),
        ("edit", Argument::Edited("filePath")),
        ("write", Argument::Edited("filePath")),
        ("apply_patch", Argument::Patch("patchText")),
        ("bash", Argument::Command("command")),
    ],
    has_context_before_tool: false,
    // It tells the server its folder as an MCP root, which outranks any variable.
    shares_environment: false,
    ..claude_code::PROTOCOL
};

fn configure(config: &mut HostConfig) -> Result<()> {
    // opencode follows XDG on every system.
    let base = path_variable("XDG_CONFIG_HOME").unwrap_or(config.home.join(".config"));
    let folder = config.path(base.join("opencode"), ".opencode");
    let root = config.is_in_project().then(|| config.root.clone());
    for parent in root.iter().chain([&folder]) {
        config.add_server_table(parent.join("opencode.json"), "mcp");
        config.add_server_table(parent.join("opencode.jsonc"), "mcp");
    }
    config.servers.sort_by_key(|table| !table.file.exists());
    config.adapter = Some(Adapter {
        title: "the plugin",
        folder: folder.join("plugins"),
        owns_folder: false,
        sources: &[("seqthink.ts", include_str!("../integrations/opencode/seqthink.ts"))],
        rival: None,
    });
    Ok(())
}
