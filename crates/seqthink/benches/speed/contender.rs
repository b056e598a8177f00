//! seqthink and its peers, each driven as a whole process over stdio.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::measure::{time, tool};
use crate::support::{Client, Sandbox};

/// About the mean length of real agents' steps.
pub const STEP_CHARS: usize = 800;
/// An agent does other things between its steps, so a paced server is woken from idle.
pub const PACE: Duration = Duration::from_millis(2);
/// Every peer takes a chain of this length.
const CHAIN_STEPS: u64 = 1000;

/// An earlier seqthink binary to compare with.
pub fn previous() -> Option<PathBuf> {
    std::env::var_os("PREVIOUS").map(PathBuf::from)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Seqthink,
    SeqthinkInMemory,
    Previous,
    PreviousInMemory,
    Reference,
    Durable,
    Native,
    /// A bare rmcp server with one synced insert: this program, run with `FLOOR` set.
    Floor,
    /// What the pipes and the scheduler cost any server: this program, run with `ECHO` set.
    Echo,
}

pub struct Contender {
    pub client: Client,
    kind: Kind,
    steps: u64,
    session: Value,
}

impl Contender {
    /// Returns once the tools are listed.
    pub fn launch(kind: Kind, sandbox: &Sandbox) -> Self {
        let mut command = match kind {
            Kind::Seqthink | Kind::SeqthinkInMemory => sandbox.command(&[]),
            Kind::Previous | Kind::PreviousInMemory => sandbox.program(previous().unwrap()),
            Kind::Reference => sandbox.program(tool("node/bin/node")),
            Kind::Durable => sandbox.program(tool("peer-durable/bin/mcp-sequential-thinking")),
            Kind::Native => sandbox.program(tool("peer-native/bin/sequential-thinking-server")),
            Kind::Floor | Kind::Echo => sandbox.program(std::env::current_exe().unwrap()),
        };
        let reference = "peer-reference/node_modules/@modelcontextprotocol/server-sequential-thinking/dist/index.js";
        match kind {
            Kind::Seqthink | Kind::Previous => &mut command,
            Kind::SeqthinkInMemory | Kind::PreviousInMemory => command.args(["--store", "memory"]),
            Kind::Reference => command.arg(tool(reference)),
            Kind::Durable => command.env("MCP_STORAGE_DIR", sandbox.path("durable")),
            Kind::Native => {
                command.args(["--transport", "stdio", "--disable-logging", "--log-level", "error"])
            }
            Kind::Floor => command.env("FLOOR", sandbox.path("floor.db")),
            Kind::Echo => command.env("ECHO", "1"),
        };
        command.env("DISABLE_THOUGHT_LOGGING", "true").stderr(Stdio::null());
        let mut client = Client::start(&mut command);
        assert!(client.request("tools/list", json!({}))["result"]["tools"].is_array(), "{kind:?}");
        Self { client, kind, steps: 0, session: Value::Null }
    }

    /// Makes the next step the first of a chain.
    pub fn end_chain(&mut self) {
        self.steps = self.steps.next_multiple_of(CHAIN_STEPS);
    }

    /// Microseconds from writing the request to reading the reply.
    pub fn step(&mut self, text: &str) -> f64 {
        let number = self.steps % CHAIN_STEPS + 1;
        self.steps += 1;
        let step = json!({ "thought": text, "thoughtNumber": number, "totalThoughts": CHAIN_STEPS, "nextThoughtNeeded": true });
        let (name, arguments) = match self.kind {
            Kind::Native => ("sequential_thinking", step),
            Kind::Durable => {
                if number == 1 {
                    let create =
                        json!({ "name": "create_session", "arguments": { "title": "Benchmark" } });
                    self.session = self.client.request("tools/call", create)["result"]["structuredContent"]["session_id"].take();
                }
                (
                    "add_step",
                    json!({ "session_id": self.session, "content": text, "request_id": format!("r{number}") }),
                )
            }
            _ => ("sequentialthinking", step),
        };
        round_trip(&mut self.client, name, arguments)
    }
}

/// Times one tool call, leaving out the client's own JSON work, and checks that it succeeded.
pub fn round_trip(client: &mut Client, name: &str, arguments: Value) -> f64 {
    let params = json!({ "name": name, "arguments": arguments });
    let id = fastrand::u32(1000..);
    let request = format!(
        "{}\n",
        json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params })
    );
    let mut line = None;
    let micros = time(|| {
        client.write(request.as_bytes());
        line = client.receive_line();
    });
    let answer: Value = serde_json::from_str(&line.unwrap()).unwrap();
    assert!(
        answer["id"] == id && answer["result"].is_object() && answer["result"]["isError"] != true,
        "{answer}"
    );
    micros
}
