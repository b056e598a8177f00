//! The loop brake, masked secrets and search, as an agent meets them.

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, content, notices, stable};

#[test]
fn a_loop_is_warned_at_three_and_braked_at_six_and_loses_no_step() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let text = "I need to check the proxy configuration once more before I can go on.";
    let seen: Vec<_> = (1..=7)
        .map(|number| {
            client.step(
                json!({ "thought": text, "thoughtNumber": number, "nextThoughtNeeded": true }),
            )
        })
        .map(|reply| (notices(&reply) == ["repeat"], reply["nextThoughtNeeded"] == true))
        .collect();
    let (quiet, warned, braked) = ((false, true), (true, true), (true, false));
    assert_eq!(seen, [quiet, quiet, warned, warned, warned, braked, braked]);
    let fresh = client.step(json!({ "thought": "The cap is 1 MB, which explains the 413." }));
    assert_eq!((&fresh["thoughtHistoryLength"], notices(&fresh)), (&json!(8), vec![]));
}

#[test]
fn exact_retries_and_new_chains_count_towards_the_brake() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let replies: Vec<Value> = (0..6)
        .map(|n| json!({ "thought": "Let me think about this again.", "chain_id": format!("c{}", n / 2) }))
        .map(|step| client.call("sequential_think", step))
        .collect();
    assert_eq!([&replies[4]["is_final"], &replies[5]["is_final"]], [false, true]);
}

#[test]
fn a_secret_is_never_stored_logged_or_echoed() {
    let sandbox = Sandbox::new();
    let secret = format!("ghp_{}", "Zq7Xk2Lm9Rt4".repeat(3));
    let log = std::fs::File::create(sandbox.path("log")).unwrap();
    let mut client =
        Client::start(sandbox.command(&[]).env("DISABLE_THOUGHT_LOGGING", "false").stderr(log));
    let step = client.call("sequential_think", json!({
        "thought": format!("The token {secret} works."), "decided": secret, "ruled_out": secret, "next_step": secret,
        "chain_id": secret, "toolCall": { "toolName": "curl", "parameters": { "headers": [secret] } },
    }));
    let concluded = client.conclude(json!({ "conclusion": format!("{:>40} {secret}", "Use") }));
    assert!(notices(&step).contains(&"redacted") && notices(&concluded) == ["redacted"]);
    let refusal = client
        .try_call("sequential_think", json!({ "thought": "x", "step_number": secret }))
        .unwrap_err();
    let resumed = client.resume(json!({ "artifact_id": concluded["artifact_id"] }));
    assert!(content(&resumed).contains(" works."));
    assert!(client.finish().success());
    let files = [sandbox.store(), sandbox.path("log")]
        .map(|path| String::from_utf8_lossy(&std::fs::read(path).unwrap()).into());
    for text in
        [step.to_string(), concluded.to_string(), resumed.to_string(), refusal].iter().chain(&files)
    {
        assert!(!text.contains("Zq7Xk2"));
    }
}

#[test]
fn a_step_is_found_from_any_process_as_soon_as_it_is_answered() {
    let sandbox = Sandbox::new();
    let (writer, reader) = (&mut sandbox.server(&[]), &mut sandbox.server(&[]));
    writer.step(json!({ "thought": "Large uploads fail.", "chainId": "up" }));
    writer.step(json!({ "thought": "nginx answers 413 because of client_max_body_size.", "thoughtNumber": 5 }));
    sandbox.server(&["--project", "other"]).step(json!({ "thought": "nginx is fine here." }));
    let found =
        reader.call("sequential_search", json!({ "query": "what did nginx answer?", "limit": 1 }));
    insta::assert_snapshot!(stable(&found.to_string()), @r#"{"results":[{"chain_id":"up","step":5,"title":"Large uploads fail.","snippet":"nginx answers 413 because of client_max_body_size.","kind":"step","status":"standing","date":"[date]"}]}"#);
    for query in ["", "\"", "NEAR(a b) OR *", "none"] {
        assert_eq!(
            reader.call("sequential_search", json!({ "query": query }))["results"],
            json!([])
        );
    }
    assert!(!sandbox.run(&["search", "nginx"]).contains("fine here"));
    assert!(
        sandbox
            .run(&["search", "nginx", "--all-projects"])
            .contains(" in other: nginx is fine here.")
    );
}
