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

fn in_first_format(mut line: Value) -> Value {
    if line["seqthink"] == 2 {
        line["seqthink"] = 1.into();
    }
    let findings = line.as_object_mut().unwrap().remove("findings").unwrap_or(json!([]));
    for finding in findings.as_array().unwrap() {
        let field = if finding["kind"] == "decision" { "decided" } else { "ruled_out" };
        line[field] = finding["label"].clone();
    }
    line
}

fn sandbox_with(store: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("home/.config/seqthink/config.toml", format!("project = 'shop'\n{store}"));
    sandbox
}

/// Reads through the entries, and through each thing that is derived from them.
fn assert_whole(sandbox: &Sandbox) {
    let exported = values(&sandbox.run(&["export"])).into_iter().map(in_first_format);
    assert_eq!(exported.collect::<Vec<_>>(), values(&text("shop.jsonl")));
    let again = sandbox.run(&["import", file("shop.jsonl").to_str().unwrap()]);
    assert!(again.starts_with("Imported 0 entries"), "{again}");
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

#[test]
fn what_was_retracted_stays_retracted() {
    let (stored, imported) = (sandbox_with(""), sandbox_with(""));
    stored.write(stored.store(), std::fs::read(file("retracted.db")).unwrap());
    imported.run(&["import", file("retracted.jsonl").to_str().unwrap()]);
    for sandbox in [stored, imported] {
        let brief = sandbox.run(&["brief"]);
        let ids = |label: &str| {
            let lines = values(&sandbox.run(&["export"]));
            let findings = lines.iter().filter_map(|line| line["findings"].as_array()).flatten();
            let found = findings.filter(|finding| finding["label"] == label);
            found.map(|finding| brief.contains(finding["id"].as_str().unwrap())).collect::<Vec<_>>()
        };
        assert_eq!(ids("use Kafka"), [false], "retracted");
        assert_eq!(ids("poll the table"), [false], "revised by a step with a decision");
        assert_eq!(ids("use NOTIFY"), [true]);
        assert_eq!(ids("keep jobs in SQLite"), [false, true], "decided, then ruled out");
    }
}
