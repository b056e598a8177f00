//! Both eras of MCP, on any replica.

use serde_json::{Value, json};

use super::agent::Agent;
use super::replica::{Replica, token};
use crate::support::Sandbox;

fn content(agent: &mut Agent, chain: &Value) -> String {
    let resumed = agent.call("sequential_resume", json!({ "chain_id": chain })).unwrap();
    resumed["prior_content"].as_str().unwrap().to_owned()
}

#[test]
fn a_session_needs_no_chain_id_and_a_stateless_client_does() {
    let sandbox = Sandbox::new();
    let replica = Replica::start(&sandbox, &["--no-auth", "--store", "memory"]);
    let step =
        |number: u32| json!({ "thought": format!("Point {number}"), "thoughtNumber": number });
    let [mut ada, mut bob] =
        ["ada", "bob"].map(|it| Agent::new(replica.address, it, "").with_session());
    let chains = [&mut ada, &mut bob].map(|agent| agent.step(step(1))["chainId"].take());
    assert_ne!(chains[0], chains[1]);
    assert_eq!([&mut ada, &mut bob].map(|agent| agent.step(step(2))["chainId"].take()), chains);

    let mut stateless = Agent::new(replica.address, "cyd", "");
    let (first, second) = (stateless.step(step(1)), stateless.step(step(2)));
    assert_ne!(first["chainId"], second["chainId"]);
    assert_eq!(second["notices"][0]["kind"], "guessed_chain");
    let joined = stateless.step(json!({ "thought": "Agreed", "chainId": chains[0] }));
    assert_eq!(joined["thoughtHistoryLength"], 3);
    let content = content(&mut stateless, &chains[0]);
    assert!(content.contains("ada") && content.contains("cyd"), "{content}");
}

#[test]
fn a_session_goes_on_at_a_replica_that_never_saw_it() {
    let sandbox = Sandbox::new();
    let token = token(&sandbox, "shop", &[]);
    let first = Replica::start(&sandbox, &[]);
    let mut agent = Agent::new(first.address, "Zoë's agent", &token).with_session();
    let step = json!({ "thought": "The cart is empty after login", "chainId": "cart" });
    agent.step(step.clone());
    drop(first);

    let second = Replica::start(&sandbox, &[]);
    agent.move_to(second.address);
    assert_eq!(agent.step(step)["notices"][0]["kind"], "repeat");
    let next = agent.step(json!({ "thought": "Its cookie is per host" }));
    assert_eq!((&next["chainId"], &next["thoughtNumber"]), (&json!("cart"), &json!(2)));
    assert_eq!(sandbox.run(&["export", "--project", "shop"]).matches("Zoë's agent").count(), 2);

    agent.headers.insert("mcp-session-id", "from-another-server".into());
    assert_eq!(agent.request("tools/list", json!({})).unwrap().status, 404);
}

#[test]
fn bodies_are_read_as_tolerantly_as_lines() {
    let sandbox = Sandbox::new();
    let replica = Replica::start(&sandbox, &["--no-auth", "--store", "memory"]);
    let mut agent = Agent::new(replica.address, "ada", "").with_session();
    let call = |tool: &str, arguments: &str| {
        let params = format!(r#"{{"name":"{tool}","arguments":{arguments}}}"#);
        format!(r#"{{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{params}}}"#)
    };
    let mut thought = |body: String| agent.post(body).reply().unwrap()["thought"].take();
    assert_eq!(thought(call("sequential_think", r#"{"thought":"Cut \ud83d"}"#)), "Cut \u{fffd}");
    assert_eq!(thought(call("sequential_think", r#""{\"thought\":\"Quoted\"}""#)), "Quoted");
    let saved_on_windows =
        format!("\u{feff}{}\r\n", call("sequential_think", r#"{"thought":"B"}"#));
    assert_eq!(thought(saved_on_windows), "B");
    assert!(agent.post(call("sequential_resume", "null")).reply().is_ok());

    let batch = format!("[{}]", call("sequential_resume", "{}"));
    for (body, code) in [("{", -32700), ("", -32700), (&batch, -32600)] {
        let response = agent.post(body);
        assert_eq!((response.status, &response.json()["error"]["code"]), (400, &json!(code)));
    }
    assert_eq!(agent.post(call("sequential_think", "[1]")).json()["id"], 7);
}

#[test]
fn a_batch_is_answered_in_the_revision_that_has_them() {
    let sandbox = Sandbox::new();
    let replica = Replica::start(&sandbox, &["--no-auth", "--store", "memory"]);
    let mut agent = Agent::new(replica.address, "ada", "").with_session();
    let step = |id: Value, thought: &str| {
        let params = json!({ "name": "sequentialthinking", "arguments": { "thought": thought } });
        json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params })
    };
    let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let unknown = json!({ "jsonrpc": "2.0", "id": 3, "method": "zebra" });
    let batch = json!([step(json!(1), "One"), ready, 7, step(json!("b"), "Two"), unknown]);
    agent.headers.remove("mcp-protocol-version");
    let answers = agent.post(batch.to_string()).json();
    let summary = |it: &Value| {
        json!([it["id"], it["result"]["structuredContent"]["thoughtNumber"], it["error"]["code"]])
    };
    assert_eq!(
        Value::from_iter(answers.as_array().unwrap().iter().map(summary)),
        json!([[1, 1, null], [null, null, -32600], ["b", 2, null], [3, null, -32601]])
    );
    agent.headers.insert("mcp-protocol-version", "2025-03-26".into());
    assert_eq!(agent.post(json!([ready]).to_string()).status, 202);
    assert_eq!(agent.post("[]").status, 400);
}

#[test]
fn a_chain_never_reads_the_servers_files() {
    let sandbox = Sandbox::new();
    sandbox.write("app/notes.txt", "before");
    let token = token(&sandbox, ".", &[]);
    let step = |chain| json!({ "thought": "See the notes", "chainId": chain, "files": ["notes.txt", "/etc/hostname"] });
    sandbox.server(&[]).step(step("local"));
    sandbox.write("app/notes.txt", "after");
    let brief = json!({ "chain_id": "local", "view": "brief" });
    let is_change_told = |reply: Value| reply.to_string().to_lowercase().contains("changed");
    assert!(is_change_told(sandbox.server(&[]).resume(brief.clone())));

    for (arguments, token, chain) in [(&[][..], &*token, "token"), (&["--no-auth"], "", "open")] {
        let replica = Replica::start(&sandbox, arguments);
        let mut agent = Agent::new(replica.address, "ada", token);
        agent.step(step(chain));
        let export = sandbox.run(&["export", chain]);
        assert!(export.contains(r#""files":[{"path":"notes.txt"}]"#), "{export}");
        assert!(!is_change_told(agent.call("sequential_resume", brief.clone()).unwrap()));
    }
}
