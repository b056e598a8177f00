//! Names, limits and unsafe settings.

use serde_json::json;

use super::agent::Agent;
use super::replica::{Replica, token};
use crate::support::{Sandbox, eventually};

#[test]
fn a_foreign_host_or_origin_is_forbidden() {
    let sandbox = Sandbox::new();
    let token = token(&sandbox, "shop", &[]);
    let replica = Replica::spawn(
        (sandbox.command(&["serve", "--listen", "0", "--allow-origin", "app://desk/"]))
            .env("SEQTHINK_ALLOW_HOST", "MCP.example.com, https://think.example:8443/mcp,"),
    );
    let cases = [
        ("localhost:1", None, 200),
        ("[::1]:1", None, 200),
        ("mcp.example.com", None, 200),
        ("think.example:8443", Some("https://think.example:8443"), 200),
        ("127.0.0.1:1", Some("http://localhost:1"), 200),
        ("127.0.0.1:1", Some("https://mcp.example.com"), 200),
        ("127.0.0.1:1", Some("app://desk"), 200),
        ("other.example", None, 403),
        ("other.example", Some("http://other.example"), 403),
        ("localhost.other.example", None, 403),
        ("mcp.example.com.other.example", None, 403),
        ("192.0.2.1", None, 403),
        ("", None, 403),
        ("localhost:1", Some("https://other.example"), 403),
        ("localhost:1", Some("http://localhost:2"), 403),
        ("localhost:1", Some("https://mcp.example.com:2"), 403),
        ("localhost:1", Some("app://other"), 403),
        ("localhost:1", Some("null"), 403),
    ];
    for (host, origin, status) in cases {
        for token in [&token, ""] {
            let mut agent = Agent::new(replica.address, "ada", token);
            agent.headers.insert("host", host.into());
            agent.headers.extend(origin.map(|it| ("origin", it.to_owned())));
            let status = if token.is_empty() && status == 200 { 401 } else { status };
            let response = agent.request("tools/list", json!({})).unwrap();
            assert_eq!(response.status, status, "{host} {origin:?}");
        }
    }
}

#[test]
fn unsafe_settings_are_refused_at_the_start() {
    let sandbox = Sandbox::new();
    for (arguments, cause) in [
        (&["--no-auth", "--listen", "0.0.0.0:0"][..], "loopback"),
        (&["--no-auth", "--listen", "[::]:0"], "loopback"),
        (&["--store", "memory"], "--no-auth"),
        (&["--upstream", "servers.json"], "--upstream"),
        (&["--zerodb"], "--zerodb"),
        (&["--allow-host", "*"], "--allow-host"),
        (&["--allow-origin", "example.com"], "--allow-origin"),
        (&["--listen", "127.0.0.1"], "port"),
        (&["--store", "."], "app"),
    ] {
        let error = sandbox.fail(&[&["serve"], arguments].concat());
        assert!(error.contains(cause), "{arguments:?}: {error}");
    }
}

#[test]
fn the_config_file_gives_clients_no_tools_and_no_uploads() {
    let sandbox = Sandbox::new();
    let config = "upstream = 'servers.json'\nzerodb = true\ndialect = 'interleaved'";
    sandbox.write("home/.config/seqthink/config.toml", config);
    let replica = Replica::start(&sandbox, &["--no-auth"]);
    let mut agent = Agent::new(replica.address, "ada", "");
    let tools = agent.request("tools/list", json!({})).unwrap().json()["result"]["tools"].take();
    assert_eq!(tools[0]["name"], "interleaved-thinking");
    assert!(tools.as_array().unwrap().iter().all(|it| it["annotations"]["openWorldHint"] == false));
    let step = json!({ "thought": "List it", "toolCall": { "toolName": "ls", "parameters": {} } });
    assert_eq!(
        agent.call("interleaved-thinking", step).unwrap()["notices"][1]["kind"],
        "not_executed"
    );
    assert!(replica.log().contains("do not apply"));
}

#[test]
fn a_body_past_the_limit_is_refused_however_it_is_sent() {
    let sandbox = Sandbox::new();
    let replica = Replica::start(&sandbox, &["--no-auth", "--store", "memory"]);
    let mut agent = Agent::new(replica.address, "ada", "").with_session();
    let ping = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    let at_limit = ping.to_owned() + &" ".repeat((8 << 20) - ping.len());
    assert_eq!(agent.post(&at_limit).status, 200);
    let refused = agent.post(format!("{at_limit} ")).reply().unwrap_err();
    assert!(refused.starts_with("413: The body is over the limit of 8 MiB"), "{refused}");

    agent.write(agent.head("POST /mcp", 1 << 40).as_bytes()).unwrap();
    assert_eq!(agent.read().unwrap().status, 413);

    agent.reconnect();
    agent.headers.insert("transfer-encoding", "chunked".into());
    let chunked = |body: &str| format!("{:x}\r\n{body}\r\n0\r\n\r\n", body.len());
    assert_eq!(agent.post(chunked(ping)).status, 200);
    assert_eq!(agent.post(chunked(&format!("{at_limit} "))).status, 413);
}

#[test]
fn each_token_has_a_rate_of_its_own() {
    let sandbox = Sandbox::new();
    let replica = Replica::start(&sandbox, &["--rate-limit", "1"]);
    let [mut hasty, mut calm] =
        [(); 2].map(|()| Agent::new(replica.address, "ada", &token(&sandbox, "shop", &[])));
    let list = |agent: &mut Agent| agent.request("tools/list", json!({})).unwrap();
    let refused = eventually("a refusal", || Some(list(&mut hasty)).filter(|it| it.status != 200));
    assert_eq!((refused.status, &*refused.headers["retry-after"]), (429, "1"));
    assert_eq!(list(&mut calm).status, 200);
    eventually("the limit to lift", || (list(&mut hasty).status == 200).then_some(()));
}
