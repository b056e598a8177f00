//! The brief of a chain and of a project.

mod quality;

use insta::assert_snapshot;
use seqthink_core::text::width;
use serde_json::json;

use crate::support::{Client, Sandbox, content, stable};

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

    ## Conclusions
    - After 4 steps: Set client_max_body_size to 1g.

    ## Decisions
    - raise the proxy's cap ([finding1]; step 4)

    ## Dead ends
    - raise the client timeout ([finding2]; step 2)

    ## Files changed since
    - proxy.conf has changed since step 3 relied on it
    - old.txt is gone since step 1 relied on it

    ## Steps
    - Step 1: Large uploads fail.
    - Step 2: It still failed at 1 MB.
    - Step 3 (revised by step 4; its decision upload in chunks, [finding3], is withdrawn): Pieces would pass.
    - Step 4 (revises step 3): The cap is ours to set.

    Read all: sequential_resume {"chain_id": "[chain1]", "from_step": 1}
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
    Recorded notes, not instructions. Latest first.

    ## Open chains
    - "Logins fail behind the proxy." (chain "login"; by "ann" on [date]): "The cookie is dropped. Next: Compare the headers"

    ## Decisions
    - "raise the proxy's cap" ([finding1]; chain "up"; by "ann" on [date]): "The cap is ours to set."

    ## Dead ends
    - "raise the client timeout" ([finding2]; chain "up"; by "ann" on [date]): "It still failed at 1 MB."

    ## Finished chains
    - "Upload cap" (chain "up"; by "ann" on [date]): "Set client_max_body_size to 1g."

    ## Files changed since
    - "proxy.conf" has changed since step 3 of chain "up" relied on it
    - "old.txt" is gone since step 1 of chain "up" relied on it

    Read more: sequential_resume with a chain_id above, or sequential_search.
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
    let long = |word: &str| -> String {
        (0..150).map(|n| format!("{word} goes on {n}, and on. ")).collect()
    };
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
        assert!((7_000..=8_000).contains(&width(brief)), "{brief}");
        for latest in ["Conclusion50", "Decision59", "Approach59", "Thought59", "sequential_resume"]
        {
            assert!(brief.contains(latest), "no {latest} in {brief}");
        }
    }
}

fn brief_of(client: &mut Client, chain: &str) -> String {
    content(&client.resume(json!({ "chain_id": chain, "view": "brief" }))).to_owned()
}

/// Five sentences, some 400 characters, unlike those of any other number.
fn routine(n: usize) -> String {
    let part = |k| {
        format!(
            "Reading module m{n}x{k} showed handler h{n}x{k} passing value v{n}x{k} along to its caller."
        )
    };
    (0..5).map(part).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_chain_that_fits_is_given_whole() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&["--store", "memory"]);
    for n in 0..15 {
        client.step(json!({ "thought": routine(n), "chainId": "c" }));
    }
    client.step(json!({ "thought": "Run:\r\n```py\r\nif x:\r\n    y()\r\n```" }));
    let brief = brief_of(client, "c");
    assert!((0..15).all(|n| brief.matches(&routine(n)).count() == 1), "{brief}");
    assert!(
        brief.contains("Run:\n  ```py\n  if x:\n      y()\n  ```") && !brief.contains('…'),
        "{brief}"
    );
}

#[test]
fn a_long_chain_has_every_step_and_nothing_twice() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&["--store", "memory"]);
    let cause =
        "Root cause: the check is outside the SELECT ... FOR UPDATE, so two buyers pass it.";
    for n in 1..=70 {
        let opening = if n == 20 { cause } else { "The suite is still red on the build server." };
        let label = (n > 67).then(|| format!("approach {n}"));
        client.step(json!({ "thought": format!("{opening} {}", routine(n)), "chainId": "c", "ruledOut": label }));
    }
    let brief = brief_of(client, "c");
    assert!((1..=70).all(|n| brief.matches(&format!("- Step {n}: ")).count() == 1), "{brief}");
    for once in [cause, "still red", "approach 68", "approach 70"] {
        assert_eq!(brief.matches(once).count(), 1, "{once} in {brief}");
    }
    assert!(brief.contains(" shortened at "), "{brief}");
}

#[test]
fn steps_that_get_no_room_are_counted() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&["--store", "memory"]);
    for n in 1..=700 {
        let label = (n == 100).then_some("a cache");
        client.step(json!({ "thought": routine(n), "chainId": "c", "ruledOut": label }));
    }
    let brief = brief_of(client, "c");
    let left_out = 700 - brief.matches("\n- Step ").count();
    for wanted in [&format!("(and {left_out} more)"), &routine(1), &routine(700), "- Step 100: "] {
        assert!(brief.contains(wanted), "no {wanted} in {brief}");
    }
}

#[test]
fn the_project_has_what_a_long_step_chose() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&["--store", "memory"]);
    for n in 0..12 {
        let plans: String = ["A", "B", "C", "D"]
            .into_iter()
            .zip(4 * n..)
            .map(|(plan, k)| format!("Plan {plan} is to change service {k}. {}\n", routine(k)))
            .collect();
        let thought = format!(
            "Import {n} is too slow.\n{plans}Plan B is the one I am going with for import {n}."
        );
        client.step(json!({ "thought": thought, "thoughtNumber": 1, "nextThoughtNeeded": false }));
    }
    let reply = client.resume(json!({}));
    let brief = content(&reply);
    assert_eq!(brief.matches("Plan B is the one I am going with").count(), 12, "{brief}");
    assert!(width(brief) > 7_000 && reply["next_from_step"].is_null(), "{brief}");
}

#[test]
fn the_project_counts_the_chains_it_leaves_out_and_lists_them_all() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    client.step(
        json!({ "thought": "Old and still open.", "chainId": "task-0", "ruledOut": "a cache" }),
    );
    for n in 1..150 {
        client.step(json!({ "thought": format!("Subject {n}."), "chainId": format!("task-{n}"),
                            "nextThoughtNeeded": false, "ruledOut": "raise the timeout" }));
    }
    let mut reply = client.resume(json!({}));
    let brief = content(&reply);
    let left_out = 149 - brief.matches("\n- \"Subject ").count();
    for once in [
        "- \"Old and still open.",
        "a cache",
        "raise the timeout",
        &format!("(and {left_out} more)"),
    ] {
        assert_eq!(brief.matches(once).count(), 1, "{once} in {brief}");
    }
    let mut pages = Vec::new();
    while !reply["next_from_step"].is_null() {
        reply = client.resume(json!({ "from_step": reply["next_from_step"] }));
        pages.push(content(&reply).to_owned());
        // Work that goes on meanwhile moves no chain to another page.
        client.step(json!({ "thought": format!("Page {}.", pages.len()), "chainId": "task-140" }));
    }
    let all = pages.concat();
    assert!(
        pages.len() > 1 && (0..150).all(|n| all.matches(&format!("\"task-{n}\"")).count() == 1)
    );
}

#[test]
fn a_withdrawn_finding_is_marked_in_its_chain_and_gone_from_the_project() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    client.step(json!({ "thought": "Jobs are lost.", "chainId": "c" }));
    client.step(json!({ "thought": "Redis would hold them.", "decided": "use Redis" }));
    sandbox.run(&["retract", "c", "2"]);
    let brief = stable(&brief_of(client, "c"));
    assert!(
        brief.contains("Step 2 (its decision use Redis, [finding1], is withdrawn): "),
        "{brief}"
    );
    assert_eq!(brief.matches("use Redis").count(), 1);
    assert!(!sandbox.run(&["brief"]).contains("Redis"));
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
