//! Interleaved steps that run tools, mostly on `examples/unruly_server.rs`.

mod calls;
mod failures;
mod file;
mod http;
#[cfg(windows)]
mod jobs;
mod limits;
mod mocks;
mod names;
#[cfg(target_os = "linux")]
mod processes;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::{BINARY, Client, Sandbox, eventually, stdout_of};

const TOOL: &str = "interleaved-thinking";

/// A plain `cargo test` builds the example, but one that names this test program does not.
static UNRULY: LazyLock<PathBuf> = LazyLock::new(|| {
    let built = Path::new(BINARY).with_file_name("examples").join("unruly_server");
    let built = built.with_extension(std::env::consts::EXE_EXTENSION);
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/unruly_server.rs");
    let changed = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    if changed(&built) < changed(&source) {
        let release = (!cfg!(debug_assertions)).then_some("--release");
        let build = ["build", "-p", "seqthink", "--example", "unruly_server"];
        let mut cargo = Command::new(env!("CARGO"));
        // Build scripts watch what cargo sets for a test, and would all run again.
        for (name, _) in std::env::vars_os() {
            let set_by_cargo = ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"];
            if set_by_cargo.iter().any(|it| name.to_string_lossy().starts_with(it)) {
                cargo.env_remove(name);
            }
        }
        stdout_of(cargo.args(build).args(release));
    }
    built
});

impl Sandbox {
    /// An entry for the file of servers, which logs under the same name.
    fn unruly(&self, name: &str, mode: &str) -> Value {
        json!({ "command": *UNRULY, "args": [mode], "env": { "LOG": self.path(name) } })
    }

    fn with_servers(&self, servers: Value, flags: &[&str]) -> Command {
        let file = self.write("servers.json", json!({ "mcpServers": servers }).to_string());
        let mut command = self.command(flags);
        command.arg("--upstream").arg(file);
        command
    }

    /// seqthink with one server, named `a`.
    fn with_unruly(&self, flags: &[&str]) -> Client {
        Client::start(&mut self.with_servers(json!({ "a": self.unruly("a", "") }), flags))
    }

    /// The lines of a server's log that start with a word.
    fn logged(&self, name: &str, word: &str) -> Vec<String> {
        let log = std::fs::read_to_string(self.path(name)).unwrap_or_default();
        log.lines().filter(|line| line.split(' ').next() == Some(word)).map(Into::into).collect()
    }

    #[track_caller]
    fn wait_for_log(&self, name: &str, word: &str) {
        eventually(word, || self.logged(name, word).pop());
    }
}

fn tool_step(chain: &str, tool: &str, parameters: Value, metadata: Value) -> Value {
    let call = json!({ "toolName": tool, "parameters": parameters, "metadata": metadata });
    json!({ "thought": format!("Try {tool}."), "chainId": chain, "toolCall": call })
}

impl Client {
    /// The `toolResult` of a step on the chain `work`.
    #[track_caller]
    fn run_tool(&mut self, tool: &str, parameters: Value) -> Value {
        self.run_tool_with(tool, parameters, json!({}))
    }

    #[track_caller]
    fn run_tool_with(&mut self, tool: &str, parameters: Value, metadata: Value) -> Value {
        self.call(TOOL, tool_step("work", tool, parameters, metadata))["toolResult"].take()
    }

    fn send_tool(&mut self, chain: &str, tool: &str, text: &str) -> u64 {
        self.send_call(TOOL, tool_step(chain, tool, json!({ "text": text }), json!({})))
    }

    #[track_caller]
    fn next_reply(&mut self) -> (u64, Value) {
        let answer = self.receive().unwrap();
        (answer["id"].as_u64().unwrap(), Client::reply_in(&answer).unwrap())
    }

    #[track_caller]
    fn assert_echoes(&mut self, tool: &str) {
        assert_eq!(said(&self.run_tool(tool, json!({ "text": "here" }))), "here");
    }
}

/// The text of a result that must be a success.
#[track_caller]
fn said(result: &Value) -> &str {
    assert_eq!(result["success"], true, "{result}");
    result["content"][0]["text"].as_str().unwrap()
}

/// The error of a result that must be a failure.
#[track_caller]
fn error(result: &Value) -> &str {
    assert_eq!(result["success"], false, "{result}");
    result["error"].as_str().unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text}");
}

fn notices(reply: &Value) -> Vec<&str> {
    let notices = reply["notices"].as_array().into_iter().flatten();
    notices.map(|notice| notice["kind"].as_str().unwrap()).collect()
}
