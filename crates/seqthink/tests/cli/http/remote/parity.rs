//! One day's work reads the same through a server as on a store of one's own.

use serde_json::json;

use super::{CONFIG, hook, teammate, url};
use crate::http::Agent;
use crate::http::replica::{Replica, token};
use crate::render::fixture::Running;
use crate::support::{Sandbox, stable};

fn transcript(sandbox: &Sandbox) -> String {
    let mut said = Vec::new();
    let mut client = sandbox.server(&[]);
    sandbox.write("app/src/cart.rs", "before");
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    for step in [
        json!({ "thought": "The cart empties after login", "chainId": "cart", "ruledOut": "session cookie lifetime", "files": ["src/cart.rs", "../outside"] }),
        json!({ "thought": format!("The key is {secret}"), "decided": "merge carts at login" }),
        json!({ "thought": "Or a queue", "branchId": "queue", "branchFromThought": 1 }),
    ] {
        let reply = client.step(step.clone());
        let tool = "mcp__seqthink__sequentialthinking";
        let event =
            json!({ "tool_name": tool, "tool_input": step, "tool_response": reply.to_string() });
        said.extend([hook(sandbox, "PostToolUse", event).to_string(), reply.to_string()]);
    }
    sandbox.write("app/src/cart.rs", "after");
    let compacted = hook(sandbox, "SessionStart", json!({ "source": "compact" })).to_string();
    assert!(compacted.contains("src/cart.rs") && compacted.contains("has changed"), "{compacted}");
    said.push(compacted);
    for (tool, arguments) in [
        ("sequential_conclude", json!({ "conclusion": "Merge the carts at login." })),
        ("sequential_resume", json!({ "chain_id": "cart", "view": "brief" })),
        ("sequential_resume", json!({ "chain_id": "missing" })),
        ("sequential_search", json!({ "query": "login" })),
        (
            "sequentialthinking",
            json!({ "thought": "Try a longer session cookie lifetime", "thoughtNumber": 1 }),
        ),
    ] {
        said.push(format!("{:?}", client.try_call(tool, arguments).map(|it| it.to_string())));
    }
    let tail = Running::start(&mut sandbox.command(&["tail", "--json", "cart"]));
    said.extend([(); 4].map(|()| tail.line()));
    sandbox.write("app/cart.jsonl", sandbox.run(&["export", "cart"]));
    for command in [
        "list --json",
        "show cart --json",
        "search login --json",
        "brief",
        "why src/cart.rs",
        "brief cart",
        "retract cart 1 --reason wrong",
        "export cart --format md",
        "rm cart --yes",
        "import cart.jsonl",
        "import cart.jsonl",
        "export",
    ] {
        said.push(sandbox.run(&Vec::from_iter(command.split(' '))));
    }
    let viewer = Running::start(&mut sandbox.command(&["view"]));
    let address = viewer.line();
    let (host, path) = address.trim_start_matches("http://").split_once('/').unwrap();
    let page = Agent::new(host.parse().unwrap(), "", "").send(&format!("GET /{path}"), b"");
    assert!(page.unwrap().body.contains("Merge the carts at login."));

    let said = stable(&said.join("\n"));
    assert!(!said.contains(&secret));
    // These follow from the caller's identity, and from the clock.
    let is_stable = |part: &&str| !part.contains("\"conversation") && !part.contains("\"recency\"");
    Vec::from_iter(said.split(',').filter(is_stable)).join(",")
}

#[test]
fn tools_hooks_commands_and_the_viewer_say_the_same() {
    let (site, alone) = (Sandbox::new(), Sandbox::new());
    alone.write(CONFIG, "project = \"shop\"");
    let replica = Replica::start(&site, &[]);
    let teammate = teammate(&url(replica.address), &token(&site, "shop", &["--admin"]));
    let (remote, local) = (transcript(&teammate), transcript(&alone));
    for (remote, local) in remote.lines().zip(local.lines()) {
        assert_eq!(remote, local);
    }
    assert_eq!(remote.lines().count(), local.lines().count());
    assert!(!teammate.store().exists());
}
