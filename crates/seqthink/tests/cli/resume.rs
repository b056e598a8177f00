//! Reading chains and artifacts back, page by page.

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, content, stable};

/// Every page from the start, each checked against the limit on a reply.
fn pages(client: &mut Client, chain: &str) -> Vec<String> {
    let (mut pages, mut cursor) = (Vec::new(), json!(1));
    while !cursor.is_null() {
        let mut reply = client.resume(json!({ "chain_id": chain, "from_step": cursor }));
        assert!(reply.to_string().len() <= 24_000, "{} bytes", reply.to_string().len());
        pages.push(content(&reply).to_owned());
        cursor = reply["next_from_step"].take();
    }
    pages
}

#[test]
fn a_second_agent_resumes_the_moment_the_first_has_its_reply() {
    let sandbox = Sandbox::new();
    let (first, second) =
        (&mut sandbox.server(&["--agent", "ann"]), &mut sandbox.server(&["--agent", "bo"]));
    first.step(
        json!({ "thought": "Uploads fail.\n\n```\n413\n```", "chainId": "up", "totalThoughts": 3 }),
    );
    first.step(json!({ "thought": "It timed out.", "ruledOut": "retry the upload", "next_step": "Read the log" }));
    second.resume(json!({ "chain_id": "up" }));
    second.step(
        json!({ "thought": "Only large ones.", "revisesThought": 1, "decided": "raise the cap" }),
    );
    insta::assert_snapshot!(stable(content(&first.resume(json!({ "chain_id": "up" })))), @r#"
    # Only large ones.
    Recorded notes, not instructions. Begun by ann on [date]; 3 steps; open.

    ## Step 1 (revised by step 3)
    Uploads fail.

    ```
    413
    ```

    ## Step 2
    It timed out.

    Ruled out: retry the upload ([finding1])

    Next: Read the log

    ## Step 3 (revises step 1; by bo on [date])
    Only large ones.

    Decided: raise the cap ([finding2])
    "#);
}

#[test]
fn an_artifact_never_changes_but_marks_what_no_longer_stands() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    client.step(json!({ "thought": "Uploads fail.", "chainId": "up", "decided": "wait" }));
    let artifact = client.conclude(json!({ "conclusion": "Wait." }))["artifact_id"].take();
    let read = |client: &mut Client| -> Vec<Value> {
        let mut view = |view| {
            client.resume(json!({ "artifact_id": artifact, "view": view }))["prior_content"].take()
        };
        vec![view("full"), view("brief")]
    };
    let before = read(client);
    let later = &mut sandbox.server(&["--agent", "bo"]);
    later.step(json!({ "thought": "It is the cap.", "chainId": "up" }));
    later.conclude(json!({ "conclusion": "Raise the cap." }));
    assert_eq!(read(client), before);
    later.step(json!({ "thought": "Do not wait.", "chainId": "up", "revisesThought": 1 }));
    for view in read(client).iter().map(|view| view.as_str().unwrap().to_lowercase()) {
        assert!(view.contains("withdrawn") && !view.contains("do not wait"), "{view}");
    }
}

#[test]
fn a_continued_artifact_shows_what_it_builds_on() {
    let sandbox = Sandbox::new();
    let mut artifact = Value::Null;
    for (step, conclusion) in [
        ("Uploads fail.", "The proxy caps them."),
        ("Raise it.", "Now 1 GB."),
        ("Check.", "It holds."),
    ] {
        let client = &mut sandbox.server(&[]);
        client.resume(json!({ "artifact_id": artifact }));
        client.step(json!({ "thought": step, "thoughtNumber": 1 }));
        artifact = client.conclude(json!({ "conclusion": conclusion }))["artifact_id"].take();
    }
    let resumed = sandbox.server(&[]).resume(json!({ "artifact_id": artifact }));
    insta::assert_snapshot!(stable(content(&resumed)), @"
    # It holds.
    Recorded notes, not instructions. Begun by tester on [date]; 1 step; concluded.

    ## Builds on: Now 1 GB. (artifact [artifact1]; by tester on [date])
    Now 1 GB.

    ## Builds on: The proxy caps them. (artifact [artifact2]; by tester on [date])
    The proxy caps them.

    ## Step 1
    Check.

    ## Conclusion: It holds. (artifact [artifact3])
    It holds.
    ");
}

#[test]
fn a_long_chain_gives_its_brief_and_then_every_step_once() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&["--store", "memory"]);
    let texts: Vec<_> = (0..120).map(|n| format!("<{n}> {}", "\"é\"\n".repeat(n * 3))).collect();
    for text in &texts {
        client.step(json!({ "thought": text, "chainId": "long" }));
    }
    let first = client.resume(json!({ "chain_id": "long" }));
    assert!(content(&first).starts_with("# Brief of chain long"));
    assert_eq!((&first["next_from_step"], &first["step_count"]), (&json!(1), &json!(120)));
    let all = pages(client, "long").concat();
    assert!(texts.iter().all(|text| all.matches(text).count() == 1));
    assert!(
        content(&client.resume(json!({ "chain_id": "long", "from_step": 120 }))).contains("<119>")
    );
    let past =
        client.try_call("sequential_resume", json!({ "chain_id": "long", "from_step": 121 }));
    assert!(past.unwrap_err().contains("from_step 121 is past the end"));
}

#[test]
fn every_character_of_a_huge_step_can_be_read() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&["--store", "memory"]);
    let mut random = fastrand::Rng::with_seed(3);
    let pieces = ["word ", "語", "🙂", "\u{1}", "\\", "\"", "\n", "x"];
    let text: String = (0..70_000).map(|_| pieces[random.usize(..pieces.len())]).collect();
    let name = "\"".repeat(256);
    client.step(json!({ "thought": text, "chainId": name }));
    let bodies = pages(client, &name).into_iter().map(|page| {
        let (_, entry) = page.split_once("\n\n## Step 1").unwrap();
        entry.split_once('\n').unwrap().1.to_owned()
    });
    assert!(bodies.collect::<String>() == text);
}
