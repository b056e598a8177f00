//! opencode, through the plugin in `integrations/opencode`.

use seqthink_core::gate::Toolset;

use super::{Host, claude_code};

pub const HOST: Host = Host {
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
    // It tells the server its folder as an MCP root, which outranks any variable.
    shares_environment: false,
    ..claude_code::HOST
};
