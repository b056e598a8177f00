//! `rm`.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn rm_leaves_no_trace_in_any_file_even_while_a_server_runs() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    for n in 0..30 {
        let text = format!("zanzibar{n} {}", "zanzibar filler ".repeat(n * 20));
        client.step(json!({ "thought": text, "chainId": "zanzibar", "ruledOut": "zanzibar trip", "decided": "zanzibar" }));
        client.step(json!({ "thought": format!("kept{n}"), "chainId": "kept" }));
    }
    let artifact = client.conclude(json!({ "conclusion": "zanzibar!", "chain_id": "zanzibar" }))["artifact_id"].take();
    assert!(sandbox.run(&["search", "zanzibar"]).contains("zanzibar"));

    assert!(sandbox.fail(&["rm", "zanzibar"]).contains("--yes"));
    assert!(sandbox.run(&["rm", "zanzibar", "--yes"]).contains("with 30 steps and 1 artifact."));
    for suffix in ["", "-wal", "-shm"] {
        let bytes = std::fs::read(format!("{}{suffix}", sandbox.store().display())).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("anzib"), "seqthink.db{suffix}");
    }
    assert!(client.try_call("sequential_resume", json!({ "artifact_id": artifact })).is_err());
    assert_eq!(
        client.step(json!({ "thought": "More.", "chainId": "kept" }))["thoughtHistoryLength"],
        31
    );
    assert!(sandbox.run(&["search", "kept7"]).contains("kept step 8"));
}

#[test]
fn reading_an_empty_home_makes_no_store() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["brief"]).contains("Nothing is recorded"));
    assert_eq!(sandbox.run(&["search", "anything", "--json"]), "{\"results\":[]}\n");
    assert!(!sandbox.store().exists());
}
