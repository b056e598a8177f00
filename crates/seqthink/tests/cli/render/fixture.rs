//! Chains with fixed ids and times, which enter a store by `import`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Sandbox;

pub struct Chain {
    header: Value,
    entries: Vec<Value>,
    steps: usize,
}

impl Chain {
    /// The id starts with `ch_` and the two hex digits of `id`.
    pub fn new(id: u8, name: &str) -> Self {
        let header =
            json!({ "seqthink": 1, "chain": format!("ch_{id:02x}{:014}", 0), "name": name });
        Self { header, entries: Vec::new(), steps: 0 }
    }

    pub fn continuing(mut self, artifact: &str) -> Self {
        self.header["continues"] = artifact.into();
        self
    }

    pub fn entry(mut self, fields: Value) -> Self {
        let position = self.entries.len() + 1;
        let entry = json!({ "position": position, "at": "2020-03-04T05:06:07Z", "author": "ada" });
        self.entries.push(merged(entry, fields));
        self
    }

    pub fn step(mut self, fields: Value) -> Self {
        self.steps += 1;
        let number = self.steps;
        let step =
            json!({ "kind": "step", "number": number, "total": number, "next_needed": true });
        self.entry(merged(merged(step, json!({ "text": format!("Point {number}.") })), fields))
    }

    pub fn plain_steps(self, count: usize) -> Self {
        (0..count).fold(self, |chain, _| chain.step(json!({})))
    }

    /// The artifact's id starts with `aaaa`, the chain's two digits and two for the position.
    pub fn conclusion(self, title: &str, text: &str) -> Self {
        let (chain, position) =
            (&self.header["chain"].as_str().unwrap()[3..5], self.entries.len() + 1);
        let artifact = format!("aaaa{chain}{:02}-0000-4000-8000-000000000000", position % 100);
        let conclusion = json!({
            "kind": "conclusion", "artifact": artifact, "title": title, "text": text,
            "save_as": "plan", "step_count": self.steps,
        });
        self.entry(conclusion)
    }

    pub fn import(&self, sandbox: &Sandbox) {
        self.import_with(sandbox, &[]);
    }

    pub fn import_with(&self, sandbox: &Sandbox, flags: &[&str]) {
        let header = merged(self.header.clone(), json!({ "entries": self.entries.len() }));
        let lines: Vec<_> =
            [&header].into_iter().chain(&self.entries).map(Value::to_string).collect();
        let file = sandbox.write("chain.jsonl", lines.join("\n"));
        sandbox.run(&[&["import", file.to_str().unwrap()], flags].concat());
    }
}

fn merged(mut base: Value, fields: Value) -> Value {
    base.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    base
}

/// A pointer to a step whose number is its position.
pub fn step(number: usize) -> Value {
    json!({ "number": number, "position": number })
}

/// A chain with one of everything.
pub fn story() -> Chain {
    let call =
        |tool| json!({ "tool": tool, "parameters": { "table": "invoices" }, "dispatched": true });
    Chain::new(0x5a, "story")
        .step(json!({ "text": "The export takes 40 s. Find out why." }))
        .step(json!({ "text": "The disk is the limit.", "decided": "Buy a faster disk" }))
        .step(json!({ "text": "A cache goes stale.", "branch": "cache", "branch_from": step(2), "ruled_out": "Caching" }))
        .step(json!({ "text": "An index may help.", "branch": "index", "branch_from": step(2) }))
        .step(json!({ "text": "The disk is idle.", "is_revision": true, "revises": step(2), "author": "bob" }))
        .step(json!({ "text": "Read the plan.", "branch": "index", "tool_call": call("explain") }))
        .entry(json!({
            "kind": "outcome", "step": 6, "number": 6, "success": true, "millis": 12, "mocked": true,
            "content": [{ "type": "text", "text": "Seq Scan" }],
        }))
        .step(json!({ "text": "It is a full scan.", "branch": "index", "decided": "Add an index", "tool_call": call("migrate") }))
        .conclusion("Index the invoices", "Add an index on `customer_id`.")
        .entry(json!({ "kind": "upload", "conclusion": 9, "remote_id": "remote-7" }))
}

pub fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

/// A command that keeps running. Dropping this ends it.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { child, lines }
    }

    /// The limit only keeps a broken test from hanging.
    #[track_caller]
    pub fn line(&self) -> String {
        self.lines.recv_timeout(Duration::from_secs(120)).expect("no further line was printed")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
