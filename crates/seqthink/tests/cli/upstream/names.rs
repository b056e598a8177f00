//! Learning which tools there are, and naming one.

use super::*;

#[test]
fn the_listing_follows_pages_and_gives_one_schema_on_request() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&[]);
    let all = client.run_tool("list_tools", json!({}));
    assert_eq!(said(&all).lines().count(), 12);
    insta::assert_snapshot!(said(&client.run_tool("list_tools", json!({ "name": "ONCE" }))), @r"
    crash_once(text: string, times?: integer): The crash_once tool.
    crash_once_read_only(text: string, times?: integer): The crash_once_read_only tool.
    ");
    let one = client.run_tool("list_tools", json!({ "name": "grow" }));
    let one: Value = serde_json::from_str(said(&one)).unwrap();
    assert_eq!(one["parameters"]["required"], json!(["text"]));

    client.run_tool("grow", json!({}));
    client.assert_echoes("grown");
}

#[test]
fn a_listing_too_long_for_a_reply_loses_detail_and_no_tool() {
    let sandbox = Sandbox::new();
    let servers = json!({ "a": sandbox.unruly("a", ""), "b": sandbox.unruly("b", "") });
    let mut command = sandbox.with_servers(servers, &["--max-tool-output", "1000"]);
    let listing = Client::start(&mut command).run_tool("list_tools", json!({}));
    assert_eq!(
        (said(&listing).lines().count(), said(&listing).lines().last()),
        (24, Some("b/grow"))
    );
}

#[test]
fn an_unknown_name_gives_the_closest() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.with_unruly(&[]);
    for (name, closest) in [("wait_file", "wait_for_file"), ("b/Echo", "echo")] {
        let reply = client.call(TOOL, tool_step("work", name, json!({}), json!({})));
        assert_has(error(&reply["toolResult"]), &format!("The closest names are {closest},"));
        assert_eq!(notices(&reply), ["not_executed"]);
    }
}

#[test]
fn names_that_clash_need_their_server() {
    let sandbox = Sandbox::new();
    let mut narrow = sandbox.unruly("b", "");
    narrow["allowedTools"] = json!(["echo"]);
    let servers = json!({ "a": sandbox.unruly("a", ""), "b": narrow });
    let mut client = Client::start(&mut sandbox.with_servers(servers, &[]));

    client.assert_echoes("a/echo");
    said(&client.run_tool("environment", json!({})));
    assert!(!sandbox.path("b").exists(), "b was started before it was needed");

    assert_has(error(&client.run_tool("echo", json!({}))), "Send a/echo or b/echo.");
    client.assert_echoes("b/echo");
    assert_eq!(sandbox.logged("b", "echo"), ["echo here"]);
    let listing = client.run_tool("list_tools", json!({}));
    let names: Vec<_> = said(&listing).lines().filter_map(|it| it.split('(').next()).collect();
    assert_eq!((names.len(), names[0], names[1], names[12]), (13, "a/echo", "answer", "b/echo"));
}

#[test]
fn a_tool_outside_the_allow_list_cannot_be_reached() {
    for (key, names) in [
        ("allowedTools", json!(["echo"])),
        ("includeTools", json!(["echo"])),
        ("allowedTools", json!([])),
        ("allowedTools", json!(["ecko"])),
        ("excludeTools", json!(["crash"])),
        ("excludeTools", json!([" Crash"])),
        ("excludeTools", json!(["a/crash"])),
        ("exclude_tools", json!(["cra*"])),
    ] {
        let sandbox = Sandbox::new();
        let mut server = sandbox.unruly("a", "");
        let allows_none = names == json!([]) || names == json!(["ecko"]);
        server[key] = names;
        let mut client = Client::start(&mut sandbox.with_servers(json!({ "a": server }), &[]));
        for name in ["crash", "a/crash"] {
            assert_has(error(&client.run_tool(name, json!({}))), "There is no tool");
        }
        assert_eq!(sandbox.logged("a", "crash").len(), 0);
        let listing = client.run_tool("list_tools", json!({}));
        assert_eq!(said(&listing).contains("no tool that its entry allows"), allows_none);
    }
}

#[test]
fn seqthink_is_never_its_own_server() {
    let sandbox = Sandbox::new();
    let itself = json!({ "command": BINARY, "args": ["--upstream", sandbox.path("servers.json")] });
    let servers = json!({ "me": itself, "alias": sandbox.unruly("alias", "seqthink") });
    let mut client = Client::start(&mut sandbox.with_servers(servers, &[]));
    let inner = tool_step("inner", "echo", json!({}), json!({}));
    error(&client.run_tool(&format!("me/{TOOL}"), inner));
    assert_has(error(&client.run_tool("alias/echo", json!({}))), "is seqthink itself");
    assert_eq!(sandbox.logged("alias", "echo").len(), 0);
}
