//! Sorts a host's tools into the kinds that the gate tells apart.

use crate::dialect::Tool;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// One of our tools, or one that the host needs to load tools or to finish.
    Exempt,
    /// Known to be read-only.
    Read,
    /// The `toolCall` of an interleaved step.
    CallInStep,
    Other,
}

/// A host's own tools, by their exact names.
#[derive(Debug, Clone, Copy)]
pub struct Toolset {
    pub exempt: &'static [&'static str],
    pub read_only: &'static [&'static str],
}

impl Toolset {
    pub fn action(&self, name: &str) -> Action {
        if self.exempt.contains(&name) || our_tool(name).is_some() {
            Action::Exempt
        } else if self.read_only.contains(&name) {
            Action::Read
        } else {
            Action::Other
        }
    }

    /// For the tool that an interleaved step asks to run, which no name exempts.
    pub fn action_in_step(&self, name: &str) -> Action {
        if self.read_only.contains(&name) { Action::Read } else { Action::CallInStep }
    }
}

/// The tool of ours that a host's name stands for, whatever the server is called. Hosts put the
/// server's name in front, and some turn hyphens into underscores.
pub fn our_tool(name: &str) -> Option<Tool> {
    let name = name.replace('-', "_");
    Tool::all().find(|tool| {
        let server = name.strip_suffix(&tool.name().replace('-', "_"));
        server.is_some_and(|server| match server.strip_prefix("mcp__") {
            Some(server) if server.contains("__") => server.ends_with("__"),
            _ => !server.ends_with(char::is_alphanumeric),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::Dialect;

    #[test]
    fn our_tools_are_known_under_any_server_name() {
        for tool in Tool::all() {
            for server in ["", "mcp__sequential-thinking__", "mcp__a__b__", "mcp_x_", "x_", "MCP:"]
            {
                assert_eq!(our_tool(&format!("{server}{}", tool.name())), Some(tool), "{server}");
            }
        }
        let interleaved = Some(Tool::Step(Dialect::Interleaved));
        assert_eq!(our_tool("mcp__seqthink__interleaved_thinking"), interleaved);
        for other in [
            "Bash",
            "mcp__sequential-thinking__write_file",
            "mcp__index__run_sequential_search",
            "nonsequential_search",
            "sequential_search_all",
        ] {
            assert_eq!(our_tool(other), None, "{other}");
        }
    }
}
