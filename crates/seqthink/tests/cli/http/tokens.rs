//! Making tokens, and what they reach.

use serde_json::{Value, json};

use super::agent::Agent;
use super::replica::{Replica, token};
use crate::support::{Sandbox, stable};

fn listed(sandbox: &Sandbox, arguments: &[&str]) -> Vec<Value> {
    serde_json::from_str(&sandbox.run(&[&["token", "list", "--json"], arguments].concat())).unwrap()
}

#[test]
fn a_token_is_printed_once_and_never_stored() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.config/seqthink/config.toml", "agent = 'the admin'");
    let printed = sandbox.run(&["token", "create", "--project", "shop"]);
    let secret = printed.strip_prefix("sqt_").unwrap().strip_suffix('\n').unwrap();
    assert_eq!(hex::decode(secret).unwrap().len(), 32);
    token(&sandbox, "warehouse", &["--agent", "auditor", "--read-only"]);

    for file in std::fs::read_dir(sandbox.store().parent().unwrap()).unwrap() {
        let stored = std::fs::read(file.unwrap().path()).unwrap();
        assert_eq!(memchr::memmem::find(&stored, secret.as_bytes()), None);
        assert_eq!(memchr::memmem::find(&stored, &hex::decode(secret).unwrap()), None);
    }
    let mut table = stable(&sandbox.run(&["token", "list"]));
    for token in listed(&sandbox, &[]) {
        table = table.replace(token["id"].as_str().unwrap(), "[id]");
    }
    insta::assert_snapshot!(table, @r"
    ID               CREATED     ACCESS      PROJECT    AGENT
    [id]  [date]  read-write  shop       -
    [id]  [date]  read-only   warehouse  auditor
    ");
    assert_eq!(listed(&sandbox, &["--project", "shop"]).len(), 1);
    assert!(sandbox.fail(&["token", "create"]).contains("--project"));
    let in_memory = ["token", "create", "--project", "shop", "--store", "memory"];
    assert!(sandbox.fail(&in_memory).contains("memory"));
}

#[test]
fn every_request_needs_a_token() {
    let sandbox = Sandbox::new();
    let real = token(&sandbox, "shop", &[]);
    let id = listed(&sandbox, &[])[0]["id"].take();
    let replica = Replica::start(&sandbox, &[]);
    let mut agent = Agent::new(replica.address, "ada", &real).with_session();
    let unknown = format!("Bearer sqt_{}", "0".repeat(64));
    let by_id = format!("Bearer {}", id.as_str().unwrap());
    for sent in ["", "Bearer", &unknown, &by_id, &real, &format!("Basic {real}")] {
        agent.headers.insert("authorization", sent.into());
        let refused = agent.request("tools/list", json!({})).unwrap();
        assert_eq!(refused.status, 401, "{sent}");
        assert!(refused.headers["www-authenticate"].starts_with("Bearer"));
    }
    agent.headers.remove("authorization");
    for target in ["POST /mcp", "GET /mcp", "DELETE /mcp"] {
        assert_eq!(agent.send(target, b"").unwrap().status, 401);
    }
    agent.headers.insert("authorization", format!("bearer  {real}"));
    assert_eq!(agent.request("tools/list", json!({})).unwrap().status, 200);
}

#[test]
fn revoking_takes_effect_on_every_replica_at_once() {
    let sandbox = Sandbox::new();
    let replicas = [(); 2].map(|()| Replica::start(&sandbox, &[]));
    let tokens = [(); 3].map(|()| token(&sandbox, "shop", &[]));
    let mut agents = tokens.each_ref().map(|token| {
        replicas.each_ref().map(|it| Agent::new(it.address, "ada", token).with_session())
    });
    let mut statuses = || {
        let status = |agent: &mut Agent| agent.request("ping", json!({})).unwrap().status;
        agents.each_mut().map(|agents| agents.each_mut().map(status))
    };
    assert_eq!(statuses(), [[200; 2]; 3]);
    sandbox.run(&["token", "revoke", listed(&sandbox, &[])[0]["id"].as_str().unwrap()]);
    sandbox.run(&["token", "revoke", &tokens[1]]);
    assert_eq!(statuses(), [[401; 2], [401; 2], [200; 2]]);
    let again = sandbox.fail(&["token", "revoke", &tokens[1]]);
    assert!(again.contains("no such token") && !again.contains(&tokens[1]), "{again}");
}

#[test]
fn lookups_that_share_a_query_each_get_their_own_token() {
    let sandbox = Sandbox::new();
    let replica = Replica::start(&sandbox, &[]);
    let projects = ["north", "south", "east", "west"].map(|it| (it, token(&sandbox, it, &[])));
    std::thread::scope(|scope| {
        for (project, token) in projects.iter().cycle().take(16) {
            let mut agent = Agent::new(replica.address, "ada", token);
            scope.spawn(move || {
                for _ in 0..10 {
                    agent.step(json!({ "thought": format!("In {project}") }));
                }
            });
        }
    });
    for (project, _) in projects {
        let export = sandbox.run(&["export", "--project", project]);
        assert_eq!(export.matches(&format!(r#""text":"In {project}""#)).count(), 40);
    }
}

#[test]
fn a_token_reaches_nothing_of_another_project() {
    let sandbox = Sandbox::new();
    let replica = Replica::start(&sandbox, &[]);
    let [mut owner, mut other] = ["shop", "blog"]
        .map(|it| Agent::new(replica.address, "ada", &token(&sandbox, it, &[])).with_session());
    let chain =
        owner.step(json!({ "thought": "Zebra pricing", "ruledOut": "zebra coupons" }))["chainId"]
            .take();
    let concluded = owner.call("sequential_conclude", json!({ "conclusion": "Zebra wins" }));
    let artifact = concluded.unwrap()["artifact_id"].take();
    let before = sandbox.run(&["export", "--project", "shop"]);

    other.headers.insert("mcp-session-id", owner.headers["mcp-session-id"].clone());
    let mut seen = Vec::new();
    for id in [&chain, &artifact] {
        let refused = other.call("sequential_resume", json!({ "chain_id": id })).unwrap_err();
        assert!(refused.starts_with("No chain or artifact"), "{refused}");
        let uri = format!("seqthink://chain/{}", id.as_str().unwrap());
        seen.push(other.request("resources/read", json!({ "uri": uri })).unwrap().body);
        for (tool, field) in
            [("sequential_think", "thought"), ("sequential_conclude", "conclusion")]
        {
            seen.push(format!("{:?}", other.call(tool, json!({ field: "Mine", "chain_id": id }))));
        }
    }
    seen.push(other.request("resources/list", json!({})).unwrap().body);
    seen.push(other.call("sequential_resume", json!({})).unwrap().to_string());
    seen.push(other.call("sequential_search", json!({ "query": "zebra" })).unwrap().to_string());
    seen.push(other.step(json!({ "thought": "Let's try zebra coupons" })).to_string());
    assert!(!seen.concat().to_lowercase().contains("zebra"), "{seen:#?}");
    assert_eq!(sandbox.run(&["export", "--project", "shop"]), before);
}

#[test]
fn a_session_id_means_nothing_under_another_token() {
    let sandbox = Sandbox::new();
    let replica = Replica::start(&sandbox, &[]);
    let [mut ada, mut bob] = ["ada", "bob"]
        .map(|it| Agent::new(replica.address, it, &token(&sandbox, "shop", &[])).with_session());
    let chain = ada.step(json!({ "thought": "First" }))["chainId"].take();
    bob.headers.insert("mcp-session-id", ada.headers["mcp-session-id"].clone());
    assert_ne!(bob.step(json!({ "thought": "Second", "thoughtNumber": 2 }))["chainId"], chain);
}

#[test]
fn a_token_fixes_the_author_or_only_reads() {
    let sandbox = Sandbox::new();
    let replica = Replica::start(&sandbox, &["--agent", "the-server"]);
    let agent =
        |arguments| Agent::new(replica.address, "client", &token(&sandbox, "shop", arguments));
    agent(&["--agent", "planner"]).step(json!({ "thought": "Plan it", "chainId": "plan" }));
    agent(&[]).step(json!({ "thought": "Do it", "chainId": "plan" }));

    let mut reader = agent(&["--read-only"]);
    for (tool, field) in [("sequentialthinking", "thought"), ("sequential_conclude", "conclusion")]
    {
        let refused = reader.call(tool, json!({ field: "More", "chainId": "plan" })).unwrap_err();
        assert!(refused.contains("read-only"), "{refused}");
    }
    assert_eq!(
        reader.call("sequential_resume", json!({ "chain_id": "plan" })).unwrap()["step_count"],
        2
    );
    let export = sandbox.run(&["export", "--project", "shop"]);
    let entries = export.lines().skip(1).map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert_eq!(
        entries.map(|mut it| it["author"].take()).collect::<Vec<_>>(),
        ["planner", "client"]
    );
}

#[test]
fn a_project_is_known_by_the_label_that_lists_show() {
    let sandbox = Sandbox::new();
    sandbox.server(&[]).step(json!({ "thought": "Begun in the folder" }));
    let (by_label, by_folder) = (token(&sandbox, "app", &[]), token(&sandbox, ".", &[]));
    let replica = Replica::start(&sandbox, &[]);
    for token in [by_label, by_folder] {
        let brief = Agent::new(replica.address, "ada", &token).call("sequential_resume", json!({}));
        assert!(brief.unwrap().to_string().contains("Begun in the folder"));
    }
    assert_eq!(listed(&sandbox, &["--project", "app"]).len(), 2);

    let namesake = sandbox.write("elsewhere/app/file", "").with_file_name("");
    token(&sandbox, namesake.to_str().unwrap(), &[]);
    let refused = sandbox.fail(&["token", "create", "--project", "app"]);
    assert!(refused.contains("fits several projects"), "{refused}");
    let id = refused.trim_end().rsplit(' ').next().unwrap();
    assert!(sandbox.run(&["token", "list"]).contains(&format!("app ({id})")));
}
