//! A bare MCP client on a server's standard streams.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};

use serde_json::{Value, json};

/// Dropping it kills the server, with SIGKILL.
pub struct Client {
    pub child: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    last_id: u64,
}

impl Client {
    /// Starts a server and sends nothing.
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (child.stdin.take(), BufReader::new(child.stdout.take().unwrap()));
        Self { child, input, output, last_id: 0 }
    }

    pub fn start(command: &mut Command) -> Self {
        let mut client = Self::spawn(command);
        client.initialize(json!({}));
        client
    }

    pub fn initialize(&mut self, capabilities: Value) -> Value {
        let client = json!({ "name": "tester", "version": "1" });
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client });
        let answer = self.request("initialize", hello);
        self.write(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n");
        answer
    }

    /// A server that is gone shows at the next read.
    pub fn write(&mut self, bytes: &[u8]) {
        let _ = self.input.as_mut().unwrap().write_all(bytes);
    }

    /// Sends a request without waiting, and gives its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let request =
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        self.write(format!("{request}\n").as_bytes());
        self.last_id
    }

    pub fn send_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    /// The next whole line, or `None` once the server's output has closed.
    pub fn receive_line(&mut self) -> Option<String> {
        let mut line = String::new();
        self.output.read_line(&mut line).ok()?;
        line.ends_with('\n').then_some(line)
    }

    pub fn receive(&mut self) -> Option<Value> {
        self.receive_line().map(|line| serde_json::from_str(&line).unwrap())
    }

    /// The whole JSON-RPC answer.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut messages = std::iter::from_fn(|| self.receive());
        messages.find(|it| it["id"] == id && it.get("method").is_none()).expect("the server ended")
    }

    /// The reply object, or the text of a tool error.
    #[track_caller]
    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Result<Value, String> {
        Self::reply_in(&self.request("tools/call", json!({ "name": tool, "arguments": arguments })))
    }

    #[track_caller]
    pub fn reply_in(answer: &Value) -> Result<Value, String> {
        let result = &answer["result"];
        let text =
            result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {answer}"));
        if result["isError"] == true {
            return Err(text.to_owned());
        }
        let reply: Value = serde_json::from_str(text).unwrap();
        assert_eq!(reply, result["structuredContent"]);
        Ok(reply)
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.try_call(tool, arguments).unwrap()
    }

    #[track_caller]
    pub fn step(&mut self, arguments: Value) -> Value {
        self.call("sequentialthinking", arguments)
    }

    #[track_caller]
    pub fn conclude(&mut self, arguments: Value) -> Value {
        self.call("sequential_conclude", arguments)
    }

    #[track_caller]
    pub fn resume(&mut self, arguments: Value) -> Value {
        self.call("sequential_resume", arguments)
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Closes the server's input, and waits for it to exit.
    pub fn finish(mut self) -> ExitStatus {
        self.close_input();
        self.child.wait().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The kinds of a reply's notices, in order.
pub fn notices(reply: &Value) -> Vec<&str> {
    let notices = reply["notices"].as_array().into_iter().flatten();
    notices.filter_map(|notice| notice["kind"].as_str()).collect()
}

/// The Markdown of a resume.
pub fn content(reply: &Value) -> &str {
    reply["prior_content"].as_str().unwrap()
}
