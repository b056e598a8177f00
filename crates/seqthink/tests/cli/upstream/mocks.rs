//! `--mock-results`.

use super::*;

#[test]
fn canned_results_are_marked_in_the_reply_and_the_chain() {
    let sandbox = Sandbox::new();
    let mocks = json!({
        "plain": "It is sunny.",
        "data": { "content": "a file", "size": 6 },
        "mcp": { "content": [{ "type": "text", "text": "A block." }] },
        "wrapped": { "success": true, "result": { "rows": 2 } },
        "failed": { "success": false, "error": "No route." },
        "refused": { "isError": true, "content": [{ "type": "text", "text": "Denied." }] },
    });
    sandbox.write("app/mocks.json", format!("// For the demo\n{mocks}"));
    let mut client = sandbox.server(&["--mock-results", "mocks.json"]);
    for (tool, expected) in [
        ("plain", Ok("It is sunny.")),
        ("data", Ok(r#"{"content":"a file","size":6}"#)),
        ("mcp", Ok("A block.")),
        ("wrapped", Ok(r#"{"rows":2}"#)),
        ("failed", Err("No route.")),
        ("refused", Err("Denied.")),
    ] {
        let result = client.run_tool(tool, json!({}));
        assert_eq!(
            if expected.is_ok() { Ok(said(&result)) } else { Err(error(&result)) },
            expected
        );
        assert_eq!(result["mocked"], true);
    }
    let analysis = client.call(TOOL, json!({ "thought": "Denied, then.", "chainId": "work" }));
    assert_eq!(analysis["toolResult"]["mocked"], true);
    assert_eq!(sandbox.run(&["show", "work"]).matches(" · mocked").count(), 6);
    assert_has(error(&client.run_tool("plane", json!({}))), "The closest names are plain");
}

#[test]
fn a_mocked_tool_is_never_run_under_any_spelling() {
    let sandbox = Sandbox::new();
    sandbox.write("app/mocks.json", r#"{ "crash": "spared", "a/hang": "spared" }"#);
    let mut client = sandbox.with_unruly(&["--mock-results", "mocks.json"]);
    for name in ["crash", "a/crash", "hang", "a/hang"] {
        assert_eq!(said(&client.run_tool(name, json!({}))), "spared");
    }
    assert_eq!(client.run_tool("echo", json!({})).get("mocked"), None);
}
