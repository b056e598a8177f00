//! The real `zerodb-sequential-thinking-mcp`, which also shows that the stand-in suits it.

use super::*;

fn package(service: &StandIn, machine: &Sandbox, key: &str) -> Client {
    let routes = std::fs::read_to_string("/proc/net/route").unwrap();
    assert!(routes.lines().count() <= 1, "this needs a network with only loopback");
    let tools = std::env::var("TOOLS").unwrap();
    let mut node = machine.program("node");
    node.arg(format!("{tools}/zerodb/node_modules/zerodb-sequential-thinking-mcp/index.js"));
    node.env("ZERODB_BASE_URL", &service.base).env("ZERODB_API_KEY", key);
    Client::start(node.env("ZERODB_PROJECT_ID", "customer"))
}

fn ask(package: &mut Client, tool: &str, arguments: Value) -> Value {
    let answer = package.request("tools/call", json!({ "name": tool, "arguments": arguments }));
    answer["result"]["content"][0]["text"].as_str().unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs the npm package: scripts/test-all zerodb"]
fn artifacts_pass_both_ways() {
    let service = StandIn::start();
    let machine = service.machine(json!({}));
    let (mut theirs, mut ours) = (package(&service, &Sandbox::new(), KEY), service.agent(&machine));

    let chain =
        ask(&mut theirs, "sequential_think", json!({ "thought": "Hm." }))["chain_id"].take();
    let conclusion =
        json!({ "conclusion": "Shard by tenant.", "chain_id": chain, "save_as": "prd" });
    let id = ask(&mut theirs, "sequential_conclude", conclusion)["artifact_id"].take();
    let resumed = ours.resume(json!({ "artifact_id": id }));
    assert_has(&resumed["prior_content"], "Shard by tenant.");
    assert_eq!([&resumed["artifact_id"], &resumed["chain_id"]], [&id, &chain]);
    assert_eq!([&resumed["title"], &resumed["type"]], ["Shard by tenant.", "prd"]);

    ours.step(json!({ "thought": "One tenant is a third of the load." }));
    let id =
        ours.conclude_remotely(json!({ "conclusion": "Give it its own shard." }))["artifact_id"]
            .take();
    let resumed = ask(&mut theirs, "sequential_resume", json!({ "artifact_id": id }));
    let content = resumed["prior_content"].as_str().unwrap();
    assert!(content.starts_with("## Conclusion\nGive it its own shard.\n\n## Chain ID\n"));
    assert_has(&content, "One tenant is a third of the load.");
}

#[test]
#[ignore = "needs the npm package: scripts/test-all zerodb"]
fn the_package_can_use_the_account_that_seqthink_made() {
    let (service, machine) = (StandIn::start(), Sandbox::new());
    let reply = service.agent(&machine).conclude_remotely(json!({ "conclusion": "Ours." }));
    // With no key of its own, it reads the file.
    let mut theirs = package(&service, &machine, "");
    let resumed =
        ask(&mut theirs, "sequential_resume", json!({ "artifact_id": reply["artifact_id"] }));
    assert_has(&resumed["prior_content"], "Ours.");
}
