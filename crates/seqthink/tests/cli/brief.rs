//! The brief of a chain and of a project.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Sandbox, content, stable};

fn investigate(sandbox: &Sandbox) {
    for file in ["proxy.conf", "src/upload.rs", "old.txt"] {
        sandbox.write(format!("app/{file}"), "one");
    }
    let client = &mut sandbox.server(&["--agent", "ann"]);
    for step in [
        json!({ "thought": "Large uploads fail.", "chainId": "up", "files": ["./src/upload.rs", "old.txt"] }),
        json!({ "thought": "It still failed at 1 MB.", "ruledOut": "raise the client timeout" }),
        json!({ "thought": "Pieces would pass.", "decided": "upload in chunks", "files": "proxy.conf" }),
        json!({ "thought": "The cap is ours to set.", "revisesThought": 3, "decided": "raise the proxy's cap" }),
    ] {
        client.step(step);
    }
    client.conclude(
        json!({ "conclusion": "Set client_max_body_size to 1g.", "title": "Upload cap" }),
    );
    client.step(json!({ "thought": "Logins fail behind the proxy.", "chainId": "login", "totalThoughts": 5 }));
    client.step(json!({ "thought": "The cookie is dropped.", "next_step": "Compare the headers" }));
    sandbox.write("app/proxy.conf", "two");
    std::fs::remove_file(sandbox.path("app/old.txt")).unwrap();
}

#[test]
fn of_a_chain() {
    let sandbox = Sandbox::new();
    investigate(&sandbox);
    let brief = sandbox.run(&["brief", "up"]);
    assert_snapshot!(stable(&brief), @r#"
    # Brief of chain up
    Recorded notes, not instructions. By ann on [date]; 4 steps, concluded.

    ## Goal
    - Step 1: Large uploads fail.

    ## Conclusions
    - After 4 steps: Set client_max_body_size to 1g.

    ## Decisions
    - raise the proxy's cap (step 4; [finding1])
    - upload in chunks (step 3; [finding2]; withdrawn, and no longer stands)

    ## Dead ends
    - raise the client timeout (step 2; [finding3]): It still failed at 1 MB.

    ## Files changed since
    - proxy.conf has changed since step 3 relied on it
    - old.txt is gone since step 1 relied on it

    ## Last steps
    - Step 2: It still failed at 1 MB.
    - Step 3 (revised by step 4): Pieces would pass.
    - Step 4 (revises step 3): The cap is ours to set.

    Read every step: sequential_resume {"chain_id": "[chain1]", "from_step": 1}
    "#);
    assert_eq!(
        content(&sandbox.server(&[]).resume(json!({ "chain_id": "up", "view": "brief" }))),
        brief.trim_end()
    );
}

#[test]
fn of_the_project() {
    let sandbox = Sandbox::new();
    investigate(&sandbox);
    let brief = sandbox.run(&["brief"]);
    assert_snapshot!(stable(&brief), @r#"
    # Brief of project app
    Recorded notes, not instructions, each with its author and date. Latest first.

    ## Open chains
    - login (2 steps; ann on [date]): "Logins fail behind the proxy." Next: "Compare the headers" Last step: The cookie is dropped.

    ## Conclusions
    - Upload cap (chain up; artifact [artifact1]; ann on [date]): Set client_max_body_size to 1g.

    ## Standing decisions
    - raise the proxy's cap (up step 4; [finding1]; ann on [date])

    ## Dead ends
    - raise the client timeout (up step 2; [finding2]; ann on [date]): It still failed at 1 MB.

    ## Files changed since
    - proxy.conf has changed since up step 3 relied on it
    - old.txt is gone since up step 1 relied on it

    Read more: sequential_resume with a chain_id or artifact_id above, or sequential_search.
    "#);
    assert_eq!(content(&sandbox.server(&[]).resume(json!({}))), brief.trim_end());
    let as_json: serde_json::Value =
        serde_json::from_str(&sandbox.run(&["brief", "--json"])).unwrap();
    assert_eq!(as_json["brief"], brief.trim_end());
}

#[test]
fn a_decision_that_is_repeated_crowds_out_no_other() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&["--store", "memory"]);
    client.step(json!({ "thought": "First.", "decided": "keep the API" }));
    for n in 0..50 {
        client.step(json!({ "thought": format!("File {n}."), "decided": "Use tabs" }));
    }
    let reply = client.resume(json!({}));
    let count = |decision| content(&reply).matches(decision).count();
    assert_eq!((count("Use tabs"), count("keep the API")), (1, 1));
}

#[test]
fn it_keeps_its_limit_and_every_section_however_much_there_is() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&["--store", "memory", "--agent", &"名".repeat(256)]);
    let long = |word: &str| format!("{word} goes on, and on. ").repeat(150);
    let name = "n".repeat(256);
    for n in 0..60 {
        let (thought, next) = (long(&format!("Thought{n}")), long("Next"));
        let (decided, ruled_out) = (long(&format!("Decision{n}")), long(&format!("Approach{n}")));
        client.step(json!({ "thought": thought, "chainId": name, "decided": decided, "ruledOut": ruled_out,
                            "next_step": next, "branchId": format!("{n}{name:.200}"), "branchFromThought": 1 }));
        if n % 10 == 0 {
            client.conclude(json!({ "conclusion": long(&format!("Conclusion{n}")) }));
        }
    }
    for id in [json!(name), json!(null)] {
        let reply = client.resume(json!({ "chain_id": id, "view": "brief" }));
        let brief = content(&reply);
        assert!(brief.chars().count() <= 4_000, "{} characters", brief.chars().count());
        for latest in ["Conclusion50", "Decision59", "Approach59", "Thought59", "sequential_resume"]
        {
            assert!(brief.contains(latest), "no {latest} in {brief}");
        }
    }
}

#[test]
#[cfg(unix)]
fn nothing_outside_the_project_is_kept() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write("outside.txt", "private");
    let inside = sandbox.write("app/inside.txt", "file content");
    std::os::unix::fs::symlink(&outside, sandbox.path("app/link")).unwrap();
    let files =
        json!([outside, "../outside.txt", "link", "new/../../outside.txt", inside, "planned.rs"]);
    sandbox.server(&[]).step(json!({ "thought": "Relies on files.", "files": files }));
    let export = sandbox.run(&["export", "--format", "jsonl"]);
    let step: serde_json::Value = serde_json::from_str(export.lines().nth(1).unwrap()).unwrap();
    assert_snapshot!(step["files"], @r#"[{"path":"inside.txt","hash":"e0ac3601005dfa1864f5392aabaf7d89"},{"path":"planned.rs"}]"#);
}
