//! `seqthink hook` and `seqthink gate`, fed the events that hosts send. tests/hosts runs real hosts.

mod brief;
mod faults;
mod gate;
mod recall;
mod resumed;
mod wording;

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Client, Sandbox};

const STEP: &str = "mcp__seqthink__sequentialthinking";

/// One agent in a host, with a real server behind its steps.
struct Agent<'a> {
    sandbox: &'a Sandbox,
    host: &'static str,
    /// Sent with every event.
    identity: Value,
    variables: Vec<(&'static str, String)>,
}

impl<'a> Agent<'a> {
    fn new(sandbox: &'a Sandbox, session: &str) -> Self {
        let identity = json!({ "session_id": session, "cwd": sandbox.project() });
        Self { sandbox, host: "claude-code", identity, variables: Vec::new() }
    }

    fn with(mut self, field: &str, value: &str) -> Self {
        self.identity[field] = value.into();
        self
    }

    fn send(&self, event: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = event.into();
        fields.as_object_mut().unwrap().extend(self.identity.as_object().unwrap().clone());
        let mut command = self.sandbox.command(&["hook", self.host]);
        // A busy machine must not look like a slow store.
        command.env("SEQTHINK_HOOK_TIMEOUT", "120");
        // Only the event says where the agent works.
        command.current_dir(self.sandbox.home()).envs(self.variables.clone());
        hook(command, fields.to_string())
    }

    fn context(&self, event: &str, fields: Value) -> Option<String> {
        let reply = self.send(event, fields);
        assert_eq!(reply["systemMessage"], Value::Null);
        reply["hookSpecificOutput"]["additionalContext"].as_str().map(str::to_owned)
    }

    fn prompt(&self) -> Option<String> {
        self.context("UserPromptSubmit", json!({ "prompt": "Fix it." }))
    }

    fn before(&self, tool: &str, input: Value) -> Value {
        self.send("PreToolUse", json!({ "tool_name": tool, "tool_input": input }))
    }

    /// The only decision that a hook may give is to deny.
    #[track_caller]
    fn is_denied(&self, tool: &str) -> bool {
        let reply = self.before(tool, json!({}));
        let decision = &reply["hookSpecificOutput"]["permissionDecision"];
        assert!(decision.is_null() || decision == "deny", "{reply}");
        assert_eq!(reply["systemMessage"], Value::Null);
        decision == "deny"
    }

    fn is_sent_back(&self) -> bool {
        self.send("Stop", json!({}))["decision"] == "block"
    }

    /// Calls one of our tools as a host does, between its two hooks.
    fn call(&self, server: &mut Client, tool: &str, input: Value) -> Result<Value, String> {
        let name = format!("mcp__seqthink__{tool}");
        let input = self.before(&name, input)["hookSpecificOutput"]["updatedInput"].take();
        let answer = server.request("tools/call", json!({ "name": tool, "arguments": input }));
        let fields =
            json!({ "tool_name": name, "tool_input": input, "tool_response": answer["result"] });
        assert_eq!(self.send("PostToolUse", fields), json!({}));
        Client::reply_in(&answer)
    }

    fn step(&self, server: &mut Client, input: Value) -> Value {
        self.call(server, "sequentialthinking", input).unwrap()
    }

    fn think(&self, server: &mut Client, thought: &str) -> Value {
        self.step(server, json!({ "thought": thought }))
    }
}

#[track_caller]
fn hook(command: Command, event: impl Into<Vec<u8>>) -> Value {
    let done =
        assert_cmd::Command::from_std(command).write_stdin(event).assert().success().stderr("");
    serde_json::from_slice(&done.get_output().stdout).unwrap()
}

fn gated(arguments: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&[&["gate"], arguments].concat());
    sandbox
}
