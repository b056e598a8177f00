//! Hooks remember the chains that a conversation resumed.

use serde_json::json;

use super::{Agent, gated};

#[test]
fn a_resumed_chain_is_briefed_after_a_compaction_and_is_no_step() {
    let sandbox = gated(&["1"]);
    let other = &mut sandbox.server(&[]);
    other.step(json!({ "thought": "The export is slow.", "chainId": "export" }));
    other.step(json!({ "thought": "The build is red.", "chainId": "build" }));
    let (agent, server) = (Agent::new(&sandbox, "s"), &mut sandbox.server(&[]));
    agent.call(server, "sequential_resume", json!({})).unwrap();
    agent.call(server, "sequential_search", json!({ "query": "build" })).unwrap();
    agent.call(server, "sequential_resume", json!({ "chain_id": "missing" })).unwrap_err();
    agent.call(server, "sequential_resume", json!({ "chain_id": "export" })).unwrap();
    assert!(agent.is_denied("Bash"));
    let brief = agent.context("SessionStart", json!({ "source": "compact" })).unwrap();
    assert!(brief.contains("The export is slow") && !brief.contains("build"), "{brief}");
}
