//! The limits on calls, time and slots.

use super::*;

#[test]
fn a_chain_makes_fifty_calls_even_across_a_restart() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&[]);
    (0..50).for_each(|_| client.assert_echoes("echo"));

    let mut client = sandbox.with_unruly(&[]);
    assert_has(error(&client.run_tool("echo", json!({}))), "limit of 50 tool calls");
    assert_eq!(sandbox.logged("a", "echo").len(), 50);
    said(&client.call(TOOL, tool_step("other", "echo", json!({}), json!({})))["toolResult"]);
    sandbox.with_unruly(&["--max-tool-calls", "51"]).assert_echoes("echo");
}

#[test]
fn a_call_can_lower_the_time_limit_and_not_raise_it() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.with_servers(json!({ "a": sandbox.unruly("a", "") }), &[]);
    let mut client = Client::start(command.env("SEQTHINK_TOOL_TIMEOUT", "0.3"));
    eventually("the server", || client.run_tool("echo", json!({})).get("content").map(drop));
    for (timeout, limit) in [(3_600_000, "after 300ms"), (40, "after 40ms")] {
        let (never, metadata) = (json!({ "text": "never" }), json!({ "timeout": timeout }));
        assert_has(error(&client.run_tool_with("wait_for_file", never, metadata)), limit);
    }
    sandbox.wait_for_log("a", "cancelled");
}

#[test]
fn a_cancellation_is_passed_on_and_saved_and_the_server_stays() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&[]);
    let id = client.send_tool("work", "wait_for_file", "never");
    sandbox.wait_for_log("a", "wait_for_file");
    let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } });
    client.write(format!("{cancel}\n").as_bytes());
    sandbox.wait_for_log("a", "cancelled");
    client.assert_echoes("echo");
    assert_has(
        &sandbox.run(&["show", "work"]),
        "The client cancelled the call. The tool may have run",
    );
    assert_eq!(sandbox.logged("a", "start").len(), 1);
}

#[test]
fn priority_orders_the_calls_that_wait_for_a_slot() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&["--tool-slots", "1"]);
    client.send_tool("holder", "wait_for_file", "go");
    sandbox.wait_for_log("a", "wait_for_file");
    for (name, priority) in [("l", "low"), ("n1", "normal"), ("h", "high"), ("n2", "normal")] {
        let (text, metadata) = (json!({ "text": name }), json!({ "priority": priority }));
        client.send_call(TOOL, tool_step(name, "echo", text, metadata));
    }
    client.call(TOOL, json!({ "thought": "All four are waiting now.", "chainId": "onlooker" }));
    sandbox.write("app/go", "");
    (0..5).for_each(|_| drop(client.next_reply()));
    assert_eq!(sandbox.logged("a", "echo"), ["echo h", "echo n1", "echo n2", "echo l"]);
}

#[test]
fn a_limit_that_is_no_number_is_refused_and_an_empty_one_is_unset() {
    let sandbox = Sandbox::new();
    let refusal = sandbox.with_servers(json!({}), &["--tool-timeout", "soon"]).output().unwrap();
    assert_has(&String::from_utf8_lossy(&refusal.stderr), "--tool-timeout must be a number");

    let mut command = sandbox.with_servers(json!({ "a": sandbox.unruly("a", "") }), &[]);
    command.env("SEQTHINK_TOOL_SLOTS", "").env("SEQTHINK_MOCK_RESULTS", "${user_config.mocks}");
    Client::start(&mut command).assert_echoes("echo");
}
