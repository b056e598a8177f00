//! A server that misbehaves fails one step, and is started again.

use super::*;

#[test]
fn each_fault_is_named_and_the_next_call_works() {
    let notification = "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/progress\"}\n";
    for (tool, text, cause) in [
        ("crash", "", "exited (exit status: 3); its last words were \"out of cheese\""),
        ("flood", "no line break", "flooded its output with a line over 32 MiB"),
        ("flood", "\n", "flooded its output with lines"),
        ("flood", notification, "flooded its output with lines"),
    ] {
        let sandbox = Sandbox::new();
        let mut client = sandbox.with_unruly(&["--tool-timeout", "120"]);
        let result = client.run_tool(tool, json!({ "text": text }));
        assert_has(error(&result), cause);
        assert_has(error(&result), "may have run");
        client.assert_echoes("echo");
        assert_eq!(sandbox.logged("a", "start").len(), 2, "{tool}");
        assert_has(&sandbox.run(&["show", "work"]), cause);
    }
}

#[test]
fn stray_output_ends_no_server_and_is_quoted_if_no_answer_follows() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&[]);
    client.assert_echoes("junk");
    let result = client.run_tool_with("junk", json!({}), json!({ "timeout": 3000 }));
    assert_has(error(&result), "timed out after 3s");
    assert_has(error(&result), "printed \"<html>502 Bad Gateway</html>\"");
    client.assert_echoes("echo");
    assert_eq!(sandbox.logged("a", "start").len(), 1);
}

#[test]
fn a_hung_server_is_replaced() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&[]);
    client.assert_echoes("echo");
    let result = client.run_tool_with("hang", json!({}), json!({ "timeout": 200 }));
    assert_has(error(&result), "timed out after 200ms");
    client.assert_echoes("echo");
    assert_eq!(sandbox.logged("a", "start").len(), 2);
}

#[test]
fn a_crash_is_seen_while_a_child_of_the_server_holds_its_output() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&[]);
    said(&client.run_tool("start_child", json!({})));
    assert_has(error(&client.run_tool("crash", json!({}))), "exited");
}

#[test]
fn a_server_that_cannot_start_says_why_and_spoils_no_other() {
    let sandbox = Sandbox::new();
    let mut broken = sandbox.unruly("broken", "broken");
    broken["env"]["SERVICE_KEY"] = "opaque-and-shapeless".into();
    let servers = json!({
        "broken": broken,
        "missing": { "command": "no-such-program" },
        "mute": sandbox.unruly("mute", "mute"),
        "a": sandbox.unruly("a", ""),
    });
    let mut client = Client::start(&mut sandbox.with_servers(servers, &[]));
    client.assert_echoes("echo");
    for (server, cause) in [("broken", "left-pad"), ("missing", "no-such-program")] {
        let reply =
            client.call(TOOL, tool_step("work", &format!("{server}/echo"), json!({}), json!({})));
        assert_has(error(&reply["toolResult"]), cause);
        assert_eq!(notices(&reply), ["not_executed"]);
        assert!(!reply.to_string().contains("shapeless"));
    }
    let result = client.run_tool_with("mute/echo", json!({}), json!({ "timeout": 50 }));
    assert_has(error(&result), "Server \"mute\"");
}

#[test]
fn a_server_that_exits_over_the_newer_handshake_gets_the_older() {
    let sandbox = Sandbox::new();
    let servers = json!({ "a": sandbox.unruly("a", "strict") });
    Client::start(&mut sandbox.with_servers(servers, &[])).assert_echoes("echo");
}

#[test]
fn a_retry_repeats_only_what_is_safe() {
    let sandbox = Sandbox::new();
    let servers = json!({ "a": sandbox.unruly("a", ""), "b": { "command": "no-such-program" } });
    let mut client = Client::start(&mut sandbox.with_servers(servers, &[]));
    let eager = || json!({ "retryCount": 1_000_000 });

    error(&client.run_tool_with("crash_once", json!({}), eager()));
    assert_eq!(sandbox.logged("a", "crash_once").len(), 1);

    let result = client.run_tool_with("crash_once_read_only", json!({ "text": "read" }), eager());
    assert_eq!((said(&result), &result["attempts"]), ("read", &json!(2)));

    assert_eq!(client.run_tool_with("b/echo", json!({}), eager())["attempts"], 4);
}
