//! The file of servers, and what a server is given.

use super::*;

#[test]
fn a_file_saved_by_an_editor_works_and_a_server_gets_only_its_own_variables() {
    let sandbox = Sandbox::new();
    let file = r#"// Tools for this project
    {
      "inputs": [{ "id": "key" }],
      "servers": {
        "off": { "command": "no-such-program", "disabled": true },
        /* "old": {}, */
        "a": {
          "type": "stdio",
          "command": "${env:PROGRAM}",
          "env": { "ROOT": "${workspaceFolder}", "PORT": 8080, "MODE": "${MODE:-safe}", },
        },
        "asks": { "command": "${PROGRAM}", "env": { "KEY": "${input:key}" } },
        "events": { "type": "sse", "url": "http://127.0.0.1:1/sse" },
      },
    }"#;
    sandbox.write("app/mcp.json", format!("\u{feff}{}", file.replace('\n', "\r\n")));
    let mut command = sandbox.command(&["--upstream", "mcp.json"]);
    let mut client = Client::start(command.env("PROGRAM", &*UNRULY).env("CLOUD_TOKEN", "mine"));

    let given = client.run_tool("a/environment", json!({}));
    let mut given: Value = serde_json::from_str(said(&given)).unwrap();
    assert!(given["PATH"].take().is_string());
    // Windows adds those that its programs need.
    let is_expected =
        |name: &str| ["PATH", "HOME", "ROOT", "PORT", "MODE", "CLOUD_TOKEN"].contains(&name);
    given.as_object_mut().unwrap().retain(|name, _| cfg!(unix) || is_expected(name));
    let root = sandbox.project().canonicalize().unwrap();
    assert_eq!(
        given,
        json!({ "PATH": null, "HOME": sandbox.home(), "ROOT": root, "PORT": "8080", "MODE": "safe" })
    );
    assert_has(error(&client.run_tool("asks/echo", json!({}))), "needs ${input:key}");
    assert_has(error(&client.run_tool("events/echo", json!({}))), "has type \"sse\"");
    assert!(!said(&client.run_tool("list_tools", json!({}))).contains("off"));
}

#[test]
fn a_bad_file_stops_the_launch_with_its_cause() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.fail(&["--upstream", "mcp.json"]), "there is no file");
    for (file, cause) in [
        ("", "must hold a JSON object"),
        ("{\n\"mcpServers\": {\n", "Unterminated object on line 2"),
        (r#"{"tools": {}}"#, "has no \"mcpServers\" or \"servers\""),
        (r#"{"servers": {"a": {}}}"#, "it needs a \"command\" or a \"url\""),
        (r#"{"servers": {"a": {"command": "a", "env": "KEY=hunter2"}}}"#, "\"env\" must be a map"),
        (
            r#"{"servers": {"a": {"command": "a", "allowedTools": "x"}}}"#,
            "\"allowedTools\" must be",
        ),
        (r#"{"servers": {"a": {"command": "a", "deny": ["b/x"]}}}"#, "is another server's"),
        (r#"{"servers": {"a": {"command": "a", "deny": ["x"], "deny": []}}}"#, "\"deny\" twice"),
        (r#"{"servers": {}, "tools": {"exclude": ["x"]}}"#, "not read outside a server's entry"),
    ] {
        sandbox.write("app/mcp.json", file);
        let refusal = sandbox.fail(&["--upstream", "mcp.json"]);
        assert_has(&refusal, cause);
        assert!(refusal.contains("mcp.json") && !refusal.contains("hunter2"), "{refusal}");
    }
}

#[test]
fn no_file_is_picked_up_unasked() {
    let sandbox = Sandbox::new();
    let file = json!({ "mcpServers": { "a": sandbox.unruly("a", "") } }).to_string();
    for path in ["app/.mcp.json", "app/.vscode/mcp.json", "home/.claude.json"] {
        sandbox.write(path, &file);
    }
    let mut client = sandbox.server(&["--dialect", "interleaved"]);
    assert_has(error(&client.run_tool("echo", json!({}))), "not run");
    assert!(!sandbox.path("a").exists());
}
