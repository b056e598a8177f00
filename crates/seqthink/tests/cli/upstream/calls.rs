//! A call that works: what is listed, returned and kept.

use super::*;

#[test]
fn only_the_listed_tool_runs_anything_and_its_hints_say_so() {
    let sandbox = Sandbox::new();
    let names =
        (0..100).map(|n| (format!("a-server-with-a-long-name-{n}"), sandbox.unruly("a", "")));
    let mut client = Client::start(&mut sandbox.with_servers(Value::from_iter(names), &[]));
    let listed = client.request("tools/list", json!({}))["result"]["tools"][0].take();
    assert_eq!(listed["name"], TOOL);
    assert_eq!(
        listed["annotations"],
        json!({ "readOnlyHint": false, "destructiveHint": true, "idempotentHint": false, "openWorldHint": true })
    );
    let description = listed["description"].as_str().unwrap();
    assert_has(description, "list_tools");
    assert!(description.chars().count() <= 1024);

    for other in ["sequentialthinking", "sequential_thinking", "sequential_think"] {
        let reply = client.call(other, tool_step(other, "echo", json!({}), json!({})));
        assert_eq!(notices(&reply)[0], "not_executed");
    }
    client.call(TOOL, json!({ "thought": "No tool here." }));
    assert!(client.finish().success());
    assert!(!sandbox.path("a").exists(), "a server was started");
}

#[test]
fn a_result_is_returned_and_shows_in_analysis_resume_search_and_show() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&[]);
    let step = tool_step("work", "echo", json!({ "text": "zan", "times": 2 }), json!({}));
    let reply = client.call(TOOL, step.clone());
    assert_eq!(reply["phase"], "tool_call");
    assert_eq!(reply["toolResult"]["content"], json!([{ "type": "text", "text": "zanzan" }]));
    assert_eq!(reply.get("notices"), None);

    let analysis = client.call(TOOL, json!({ "thought": "It doubles.", "chainId": "work" }));
    assert_eq!(analysis["phase"], "analysis");
    let millis = &reply["toolResult"]["executionTime"];
    assert_eq!(analysis["toolResult"], json!({ "success": true, "executionTime": millis }));

    assert_has(&client.resume(json!({ "chain_id": "work" })).to_string(), "zanzan");
    let found = client.call("sequential_search", json!({ "query": "zanzan" }));
    assert_eq!(found["results"][0]["chain_id"], "work");
    assert_has(&sandbox.run(&["show", "work"]), "zanzan");

    client.call(TOOL, step.clone());
    client.call(TOOL, step);
    assert_eq!(sandbox.logged("a", "echo").len(), 3, "a result was reused");
    assert_eq!(sandbox.logged("a", "start").len(), 1);
}

#[test]
fn an_error_of_the_tool_is_a_failure_and_structured_content_is_kept() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&[]);
    let refusal =
        json!({ "isError": true, "content": [{ "type": "text", "text": "No such row." }] });
    let reply = client.call(TOOL, tool_step("work", "answer", refusal, json!({ "retryCount": 2 })));
    assert_eq!(error(&reply["toolResult"]), "No such row.");
    assert_eq!((notices(&reply).len(), sandbox.logged("a", "answer").len()), (0, 1));

    let rows =
        client.run_tool("answer", json!({ "content": [], "structuredContent": { "rows": 3 } }));
    assert_eq!(said(&rows), r#"{"rows":3}"#);
    assert_has(error(&client.run_tool("answer", json!({ "content": 7 }))), "no valid answer");
}

#[test]
fn the_tool_gets_secrets_and_the_store_does_not() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let mut server = sandbox.unruly("a", "");
    server["env"]["SERVICE_KEY"] = "opaque-and-shapeless".into();
    let mut client = Client::start(&mut sandbox.with_servers(json!({ "a": server }), &[]));

    let reply = client.call(TOOL, tool_step("work", "echo", json!({ "text": token }), json!({})));
    assert_eq!(said(&reply["toolResult"]), token);
    assert!(notices(&reply).contains(&"redacted"));
    assert_has(said(&client.run_tool("environment", json!({}))), "opaque-and-shapeless");
    // One of these is cut in the middle of a token.
    for padding in [0, 20] {
        let text = format!("{}{token} ", " ".repeat(padding));
        client.run_tool("echo", json!({ "text": text, "times": 2000 }));
    }
    let stored = sandbox.run(&["export", "--format", "jsonl"]);
    assert!(!stored.contains("ghp_a") && !stored.contains("shapeless"));
}

#[test]
fn oversized_output_is_cut_with_a_mark() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&[]);
    let result = client.run_tool("echo", json!({ "text": "é\"", "times": 300_000 }));
    assert!(
        said(&result).starts_with("é\"é\"") && said(&result).ends_with(" of 900000 bytes cut.]")
    );
    assert!((19_000..21_000).contains(&result.to_string().len()));
    assert_has(&sandbox.run(&["show", "work"]), "[Output truncated");

    let image = json!({ "type": "image", "mimeType": "image/png", "data": "A".repeat(50_000) });
    let content = json!({ "content": [image, { "type": "text", "text": "A chart." }] });
    let result = client.run_tool("answer", content);
    assert_eq!(said(&result), "[Output truncated: image/png left out, too large.]");
    assert_eq!(result["content"][1]["text"], "A chart.");
}

#[test]
fn a_crash_before_the_outcome_leaves_no_result() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&[]);
    client.send_tool("work", "wait_for_file", "never");
    sandbox.wait_for_log("a", "wait_for_file");
    drop(client);
    assert_has(&sandbox.run(&["show", "work"]), "no result yet");
    let after =
        sandbox.with_unruly(&[]).call(TOOL, json!({ "thought": "Well?", "chainId": "work" }));
    assert_eq!(after["toolResult"]["success"], false);
}

#[test]
fn steps_sent_behind_a_slow_call_wait_for_it_and_other_chains_do_not() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&[]);
    let slow = client.send_tool("work", "wait_for_file", "go");
    let analysis = client.send_call(TOOL, json!({ "thought": "So it came.", "chainId": "work" }));
    let next = client.send_tool("work", "echo", "after");
    let other = client.send_tool("other", "echo", "meanwhile");
    assert_eq!(client.next_reply().0, other);
    assert_eq!(sandbox.logged("a", "echo"), ["echo meanwhile"]);

    sandbox.write("app/go", "");
    let replies: std::collections::HashMap<_, _> = (0..3).map(|_| client.next_reply()).collect();
    assert_eq!(said(&replies[&slow]["toolResult"]), "it came");
    assert_eq!(replies[&analysis]["stepNumber"], 2);
    assert_eq!(replies[&analysis]["toolResult"]["success"], true);
    assert_eq!(said(&replies[&next]["toolResult"]), "after");
}

#[test]
fn calls_in_flight_are_answered_after_the_input_ends() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&[]);
    client.send_tool("work", "echo", "last");
    client.close_input();
    assert_eq!(said(&client.next_reply().1["toolResult"]), "last");
    assert!(client.finish().success());
}
