//! Health, logs and stopping.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::agent::Agent;
use super::replica::{Replica, address_in, token};
use crate::support::{Client, Sandbox, eventually};

#[test]
fn health_needs_no_token_and_no_name() {
    let sandbox = Sandbox::new();
    for arguments in [&[][..], &["--no-auth", "--store", "memory"]] {
        let replica = Replica::start(&sandbox, arguments);
        let mut probe = Agent::new(replica.address, "probe", "");
        probe.headers.insert("host", "pod-7".into());
        let health = probe.send("GET /health", b"").unwrap();
        assert_eq!((health.status, health.json()), (200, json!({ "status": "ok" })));
    }
}

#[test]
fn the_log_holds_nothing_that_a_client_wrote() {
    let sandbox = Sandbox::new();
    let token = token(&sandbox, "shop", &[]);
    let replica = Replica::start(&sandbox, &["--log", "trace"]);
    let mut agent = Agent::new(replica.address, "zebra", &token).with_session();
    agent.step(json!({ "thought": "A zebra", "chainId": "zebra", "decided": "zebra" }));
    agent
        .call("sequentialthinking", json!({ "thought": "B", "thoughtNumber": "zebra" }))
        .unwrap_err();
    agent.call("zebra", json!({})).unwrap_err();
    agent.request("zebra", json!({})).unwrap();
    agent.post("{zebra");

    let log = eventually("the last line", || {
        Some(replica.log()).filter(|it| it.contains("WARN") && it.ends_with('\n'))
    });
    assert!(!log.contains("zebra") && !log.contains(&token), "{log}");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let summary = |it: &Value| format!("{} {} {}\n", it["status"], it["project"], it["call"]);
    insta::assert_snapshot!(lines[1..].iter().map(summary).collect::<String>(), @r#"
    200 "shop" "initialize"
    202 "shop" "notification"
    200 "shop" "sequentialthinking"
    200 "shop" "sequentialthinking"
    200 "shop" "unknown"
    200 "shop" "unknown"
    400 "shop" null
    "#);
}

#[test]
fn a_log_that_nobody_reads_stalls_nothing() {
    let sandbox = Sandbox::new();
    let mut serve = sandbox.command(&["serve", "--listen", "0"]);
    let mut server = Client::spawn(serve.stderr(Stdio::piped()));
    let (mut log, mut line) = (BufReader::new(server.child.stderr.take().unwrap()), String::new());
    log.read_line(&mut line).unwrap();
    let mut agent = Agent::new(address_in(&serde_json::from_str(&line).unwrap()), "ada", "");
    // Twice what a pipe holds.
    for _ in 0..1000 {
        assert_eq!(agent.post("").status, 401);
    }
}

#[cfg(unix)]
#[test]
fn more_clients_connect_than_the_shell_allowed_open_files() {
    let sandbox = Sandbox::new();
    let serve = "ulimit -Sn 32; exec \"$0\" serve --listen 0 --no-auth --store memory";
    let replica = Replica::spawn(sandbox.program("sh").args(["-c", serve, crate::support::BINARY]));
    let mut agents: Vec<_> =
        (0..64).map(|_| Agent::new(replica.address, "ada", "").with_session()).collect();
    assert_eq!(agents[0].request("ping", json!({})).unwrap().status, 200);
}

#[cfg(unix)]
#[test]
fn a_stop_lets_the_request_in_flight_finish() {
    use rustix::process::{Pid, Signal, kill_process};

    let sandbox = Sandbox::new();
    let token = token(&sandbox, "shop", &[]);
    let mut replica = Replica::start(&sandbox, &[]);
    let _idle = Agent::new(replica.address, "bob", &token).with_session();
    let mut agent = Agent::new(replica.address, "ada", &token);
    let step = json!({ "name": "sequentialthinking", "arguments": { "thought": "Just in time" } });
    let body = agent.message("tools/call", step);
    agent.headers.insert("expect", "100-continue".into());
    agent.write(agent.head("POST /mcp", body.len()).as_bytes()).unwrap();
    assert_eq!(agent.read().unwrap().status, 100);

    kill_process(Pid::from_child(&replica.child), Signal::TERM).unwrap();
    replica.logged("stopping");
    agent.write(body.as_bytes()).unwrap();
    assert_eq!(agent.read().unwrap().reply().unwrap()["thoughtNumber"], 1);
    assert!(replica.child.wait().unwrap().success());
    replica.logged("stopped");
    assert!(sandbox.run(&["export", "--project", "shop"]).contains("Just in time"));
}
