//! Which chain a call lands in, and which step a number means.

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, content, notices};

fn numbered(client: &mut Client, text: &str, number: u32, total: u32) -> Value {
    client.step(json!({ "thought": text, "thoughtNumber": number, "totalThoughts": total }))
}

#[test]
fn step_one_starts_a_chain_unless_it_points_back() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let first = numbered(client, "Uploads fail.", 1, 3);
    let revised =
        client.step(json!({ "thought": "Large ones.", "thoughtNumber": 1, "revisesThought": 1 }));
    let branched = client.step(json!({ "thought": "Or DNS.", "thoughtNumber": 1, "branchFromThought": 1, "branchId": "dns" }));
    assert_eq!([&revised["chainId"], &branched["chainId"]], [&first["chainId"]; 2]);
    let other = numbered(client, "Logins fail.", 1, 3);
    assert_ne!(other["chainId"], first["chainId"]);
    assert_eq!((&other["branches"], &other["thoughtHistoryLength"]), (&json!([]), &json!(1)));
}

#[test]
fn a_number_reopens_a_finished_chain_and_no_number_starts_another() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let first = client.step(json!({ "thought": "Uploads fail.", "nextThoughtNeeded": false }));
    let second = client.step(json!({ "thought": "One more thing.", "thoughtNumber": 2 }));
    assert_eq!(second["chainId"], first["chainId"]);
    client.conclude(json!({ "conclusion": "Raise the cap." }));
    assert_ne!(client.step(json!({ "thought": "Logins fail." }))["chainId"], first["chainId"]);
}

#[test]
fn sub_agents_that_take_turns_keep_their_own_chains() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let (a, b) = (numbered(client, "Uploads fail.", 1, 3), numbered(client, "Logins fail.", 1, 7));
    for (text, number, total, owner) in
        [("The proxy.", 2, 3, &a), ("The cookie.", 2, 7, &b), ("Its cap.", 3, 3, &a)]
    {
        let reply = numbered(client, text, number, total);
        assert_eq!(
            (&reply["chainId"], notices(&reply)),
            (&owner["chainId"], vec!["guessed_chain"])
        );
    }
    let unlike_either = numbered(client, "A new total.", 3, 9);
    assert_eq!((&unlike_either["chainId"], notices(&unlike_either)), (&a["chainId"], vec![]));
}

#[test]
fn a_step_that_follows_two_chains_goes_to_the_latest_and_says_so() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    numbered(client, "Uploads fail.", 1, 3);
    let latest = numbered(client, "Logins fail.", 1, 3);
    let reply = numbered(client, "The cookie.", 2, 3);
    assert_eq!((&reply["chainId"], notices(&reply)), (&latest["chainId"], vec!["guessed_chain"]));
}

#[test]
fn agents_that_the_host_tells_apart_need_no_guessing() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let mut step = |thread: &str, text: &str, number: u32| {
        let arguments = json!({ "thought": text, "thoughtNumber": number, "totalThoughts": 3 });
        let call = json!({ "name": "sequentialthinking", "arguments": arguments, "_meta": { "threadId": thread } });
        Client::reply_in(&client.request("tools/call", call)).unwrap()
    };
    let first = step("a", "Uploads fail.", 1);
    step("b", "Logins fail.", 1);
    let second = step("a", "The proxy.", 2);
    assert_eq!((&second["chainId"], notices(&second)), (&first["chainId"], vec![]));
}

#[test]
fn after_a_restart_no_step_joins_a_strangers_chain() {
    let sandbox = Sandbox::new();
    let before = numbered(&mut sandbox.server(&[]), "Uploads fail.", 1, 3);
    let after = numbered(&mut sandbox.server(&[]), "The proxy.", 2, 3);
    assert_ne!(after["chainId"], before["chainId"]);
    assert_eq!((&after["thoughtNumber"], notices(&after)), (&json!(2), vec!["guessed_chain"]));
}

#[test]
fn a_retry_is_stored_once_even_across_a_restart_and_another_author() {
    let sandbox = Sandbox::new();
    let step = json!({ "thought": "Uploads fail.", "chainId": "up" });
    sandbox.server(&["--agent", "ann"]).step(step.clone());
    assert_eq!(sandbox.server(&["--agent", "bo"]).step(step.clone())["thoughtNumber"], 2);
    let retry = sandbox.server(&["--agent", "ann"]).step(step);
    assert_eq!((&retry["thoughtNumber"], &retry["thoughtHistoryLength"]), (&json!(1), &json!(2)));
    assert_eq!(notices(&retry), ["repeat"]);

    let client = &mut sandbox.server(&[]);
    let conclusion = json!({ "conclusion": "Raise the cap.", "chain_id": "up" });
    let (first, again) = (client.conclude(conclusion.clone()), client.conclude(conclusion));
    assert_eq!((&again["artifact_id"], notices(&again)), (&first["artifact_id"], vec!["repeat"]));
}

#[test]
fn a_chain_takes_its_name_as_it_is_concluded() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let mut artifacts = Vec::new();
    for text in ["Uploads fail.", "Logins fail."] {
        client.step(json!({ "thought": text }));
        let concluded = client.conclude(json!({ "conclusion": "Done.", "chain_id": "debug" }));
        assert_eq!(
            (&concluded["chain_id"], &concluded["step_count"]),
            (&json!("debug"), &json!(1))
        );
        artifacts.push(concluded["artifact_id"].clone());
    }
    assert!(content(&client.resume(json!({ "chain_id": "debug" }))).contains("Logins fail."));
    assert!(
        content(&client.resume(json!({ "artifact_id": artifacts[0] }))).contains("Uploads fail.")
    );
    assert_eq!(
        client.conclude(json!({ "conclusion": "No steps.", "chain_id": "bare" }))["step_count"],
        0
    );
}

#[test]
fn a_name_in_use_is_not_taken_away() {
    let sandbox = Sandbox::new();
    sandbox.server(&[]).step(json!({ "thought": "Uploads fail.", "chainId": "debug" }));
    let client = &mut sandbox.server(&[]);
    client.step(json!({ "thought": "Logins fail." }));
    let artifact =
        client.conclude(json!({ "conclusion": "Done.", "chain_id": "debug" }))["artifact_id"]
            .take();
    assert!(content(&client.resume(json!({ "artifact_id": artifact }))).contains("Uploads fail."));
}

#[test]
fn reading_diverts_only_a_caller_with_nothing_unfinished() {
    let sandbox = Sandbox::new();
    let theirs =
        sandbox.server(&[]).step(json!({ "thought": "Uploads fail.", "nextThoughtNeeded": false }));
    let resume = json!({ "chain_id": theirs["chainId"] });

    let busy = &mut sandbox.server(&[]);
    let own = busy.step(json!({ "thought": "Logins fail." }));
    busy.resume(resume.clone());
    assert_eq!(busy.step(json!({ "thought": "The cookie." }))["chainId"], own["chainId"]);

    let free = &mut sandbox.server(&[]);
    free.resume(json!({ "chain_id": own["chainId"] }));
    free.resume(resume);
    assert_eq!(free.step(json!({ "thought": "The proxy." }))["chainId"], theirs["chainId"]);
}

#[test]
fn a_pointer_means_the_latest_such_step_on_the_callers_line() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    for step in [
        json!({ "thought": "Root.", "thoughtNumber": 1 }),
        json!({ "thought": "Main two.", "thoughtNumber": 2 }),
        json!({ "thought": "Alpha.", "thoughtNumber": 2, "branchId": "a", "branchFromThought": 1 }),
        json!({ "thought": "Beta.", "thoughtNumber": 2, "branchId": "b", "branchFromThought": 1 }),
        json!({ "thought": "Not alpha.", "thoughtNumber": 3, "branchId": "a", "revisesThought": 2 }),
        json!({ "thought": "Not the main one.", "thoughtNumber": 4, "revisesThought": 2 }),
    ] {
        assert_eq!(notices(&client.step(step)), [""; 0]);
    }
    let lost = client
        .step(json!({ "thought": "From nowhere.", "branchId": "c", "branchFromThought": 99 }));
    assert_eq!(
        (&lost["branches"], notices(&lost)),
        (&json!(["a", "b", "c"]), vec!["unknown_step"])
    );
    let resumed = client.resume(json!({ "chain_id": lost["chainId"] }));
    let headings: Vec<_> =
        content(&resumed).lines().filter(|line| line.starts_with("##")).collect();
    insta::assert_snapshot!(headings.join("\n"), @"
    ## Step 1
    ## Step 2 (revised by step 4)
    ## Step 2 (branch a, from step 1; revised by step 3)
    ## Step 2 (branch b, from step 1)
    ## Step 3 (branch a; revises step 2)
    ## Step 4 (revises step 2)
    ## Step 5 (branch c, from step 99)
    ");
}
