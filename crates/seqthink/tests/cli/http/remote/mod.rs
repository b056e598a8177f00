//! Teammates whose `--store` is a `seqthink serve`.

mod operations;
mod outages;
mod parity;
mod proxy;
mod relay;
mod setup;

use std::fs::File;

use serde_json::{Value, json};

use crate::support::{Sandbox, stdout_of};

const CONFIG: &str = "home/.config/seqthink/config.toml";

/// Another machine, whose config file names a server.
fn teammate(url: &str, token: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, format!("store = {url:?}\ntoken = {token:?}\n"));
    sandbox
}

fn url(address: std::net::SocketAddr) -> String {
    format!("http://{address}")
}

/// Claude Code's hook, in one conversation.
fn hook(sandbox: &Sandbox, event: &str, mut fields: Value) -> Value {
    fields["hook_event_name"] = event.into();
    (fields["session_id"], fields["cwd"]) = ("talk".into(), json!(sandbox.project()));
    let input = File::open(sandbox.write("event.json", fields.to_string())).unwrap();
    let output = stdout_of(sandbox.command(&["hook", "claude-code"]).stdin(input));
    serde_json::from_str(&output).unwrap()
}

/// The texts of each chain in an export.
fn texts(export: &str) -> Vec<Vec<String>> {
    let mut chains: Vec<Vec<_>> = Vec::new();
    for line in export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        match line["text"].as_str() {
            Some(text) => chains.last_mut().unwrap().push(text.to_owned()),
            None => chains.push(Vec::new()),
        }
    }
    chains
}
