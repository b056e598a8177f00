//! What a released version stored opens whole in every later one. The files in `released/` are never
//! edited; a release that changes a format adds a folder.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::http::{Agent, Replica};
use crate::support::{Sandbox, content, notices};

fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/released/0.1.0").join(name)
}

fn text(name: &str) -> String {
    std::fs::read_to_string(file(name)).unwrap()
}

fn values(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn sandbox_with(store: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("home/.config/seqthink/config.toml", format!("project = 'shop'\n{store}"));
    sandbox
}

/// Reads through the entries, and through each thing that is derived from them.
fn assert_whole(sandbox: &Sandbox) {
    assert_eq!(values(&sandbox.run(&["export"])), values(&text("shop.jsonl")));
    let client = &mut sandbox.server(&[]);
    let artifact = client.resume(json!({ "artifact_id": "remote-1" }));
    assert_eq!((&artifact["chain_id"], &artifact["step_count"]), (&json!("uploads"), &json!(6)));
    assert!(content(&artifact).contains("revised by step 3"), "{artifact}");
    let brief = client.resume(json!({}));
    assert!(content(&brief).contains("raise the nginx body limit"), "{brief}");
    for (query, step) in [("chunks", 4), ("接続", 2)] {
        let found = client.call("sequential_search", json!({ "query": query }));
        assert_eq!(found["results"][0]["step"], step, "{found}");
    }
    let retry = json!({ "thought": "I will raise the client timeout.", "chainId": "uploads" });
    let reply = client.step(retry);
    assert_eq!((notices(&reply), &reply["branches"]), (vec!["dead_end"], &json!(["chunks"])));
    assert_eq!((&reply["thoughtNumber"], &reply["thoughtHistoryLength"]), (&json!(6), &json!(7)));
}

fn assert_token_works(sandbox: &Sandbox) {
    let replica = Replica::start(sandbox, &[]);
    let mut agent = Agent::new(replica.address, "later", &format!("sqt_{}", "0".repeat(64)));
    let resumed = agent.call("sequential_resume", json!({ "chain_id": "uploads" })).unwrap();
    assert!(content(&resumed).contains("nginx answers 413"));
}

#[test]
fn a_sqlite_store_opens_whole() {
    let sandbox = sandbox_with("");
    sandbox.write(sandbox.store(), std::fs::read(file("seqthink.db")).unwrap());
    assert_whole(&sandbox);
    assert_token_works(&sandbox);
}

#[test]
fn an_export_imports_whole() {
    let sandbox = sandbox_with("");
    sandbox.run(&["import", file("shop.jsonl").to_str().unwrap()]);
    assert_whole(&sandbox);
}

#[test]
#[ignore = "run by tests/postgres/run, which restores postgres.sql"]
fn a_postgres_store_opens_whole() {
    let sandbox = sandbox_with(&format!("store = '{}'", std::env::var("RESTORED_URL").unwrap()));
    assert_whole(&sandbox);
    assert_token_works(&sandbox);
}
