//! mcp-memory-service, a memory tool with the same embedding model, cut off from the network.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::measure::tool;
use crate::support::{Client, Sandbox};

pub const NAME: &str = "mcp-memory-service";
const RANKINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/recall_peer/rankings.py");
const SETTINGS: [(&str, &str); 8] = [
    ("MCP_MDNS_ENABLED", "false"),
    ("HF_HUB_DISABLE_TELEMETRY", "1"),
    ("ORT_DISABLE_TELEMETRY", "1"),
    ("MCP_MEMORY_ONNX_ALLOW_DOWNLOAD", "0"),
    ("MCP_MEMORY_USE_ONNX", "true"),
    // It would refuse a step that is much like another.
    ("MCP_SEMANTIC_DEDUP_ENABLED", "false"),
    // Chores that could slow its start.
    ("MCP_BACKUP_ENABLED", "false"),
    ("MCP_MEMORY_INTEGRITY_CHECK_ENABLED", "false"),
];

/// Its home folder, with the model in its cache.
pub struct RecallPeer(Sandbox);

impl RecallPeer {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        let cache = sandbox.path("home/.cache/mcp_memory/onnx_models/all-MiniLM-L6-v2");
        std::fs::create_dir_all(&cache).unwrap();
        std::os::unix::fs::symlink(tool("peer-model"), cache.join("onnx")).unwrap();
        Self(sandbox)
    }

    /// Its stdio server, past the handshake.
    pub fn server(&self) -> Client {
        Client::start(self.program("memory").arg("server").stderr(Stdio::null()))
    }

    /// A running tests/recall_peer/rankings.py.
    pub fn ranker(&self) -> Client {
        Client::spawn(self.program("python").arg(RANKINGS))
    }

    fn program(&self, name: &str) -> Command {
        let mut command = self.0.program("unshare");
        command.args(["--map-root-user", "--net"]).arg(tool("peer-recall/bin").join(name));
        command.envs(SETTINGS);
        command
    }
}

/// The text of a tool's answer, which must be no error.
pub fn call(server: &mut Client, name: &str, arguments: Value) -> String {
    let answer = server.request("tools/call", json!({ "name": name, "arguments": arguments }));
    assert!(answer["result"].is_object() && answer["result"]["isError"] != true, "{answer}");
    answer["result"]["content"][0]["text"].as_str().unwrap().to_owned()
}
