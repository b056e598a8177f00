//! Codex. It reads files through its shell, so few of its tools are known to be read-only.

use seqthink_core::gate::Toolset;

use super::{Host, claude_code};

pub const HOST: Host = Host {
    tools: Toolset {
        exempt: &["tool_search"],
        read_only: &[
            "list_mcp_resource_templates",
            "list_mcp_resources",
            "read_mcp_resource",
            "request_user_input",
            "view_image",
            "web_search",
        ],
    },
    // Its calls name their thread. Changing their arguments would mean approving them too.
    needs_caller: false,
    shares_environment: false,
    ..claude_code::HOST
};
