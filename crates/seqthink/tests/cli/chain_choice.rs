//! Which chain a call lands in, and which step a number means.

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, content, notices};

fn numbered(client: &mut Client, text: &str, number: u32, total: u32) -> Value {
    client.step(json!({ "thought": text, "thoughtNumber": number, "totalThoughts": total }))
}

fn is_guessed(reply: &Value) -> bool {
    notices(reply).contains(&"guessed_chain")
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
    for (text, number, total, owner, is_guess) in [
        ("The proxy.", 2, 3, &a, true),
        ("The cookie.", 2, 7, &b, false),
        ("Its cap.", 3, 3, &a, true),
        ("It fits neither.", 9, 9, &a, true),
    ] {
        let reply = numbered(client, text, number, total);
        assert_eq!(
            (&reply["chainId"], is_guessed(&reply)),
            (&owner["chainId"], is_guess),
            "{text}"
        );
    }
}

#[test]
fn shared_words_count_before_the_total() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    numbered(client, "Logins fail behind the proxy.", 1, 5);
    let export = numbered(client, "The export takes a minute.", 1, 4);
    for (text, number) in [("Exports join on invoices.", 2), ("The export lacks an index.", 3)] {
        let reply = numbered(client, text, number, 5);
        assert_eq!((&reply["chainId"], is_guessed(&reply)), (&export["chainId"], number == 2));
    }
}

#[test]
fn a_revision_or_a_branch_finds_its_own_chain() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let a = numbered(client, "Uploads fail.", 1, 5);
    numbered(client, "It is the proxy.", 2, 5);
    numbered(client, "Logins fail.", 1, 8);
    client.step(json!({ "thought": "A cookie.", "thoughtNumber": 2, "totalThoughts": 8, "decided": "set it" }));
    for step in [
        json!({ "thought": "Not so.", "thoughtNumber": 3, "totalThoughts": 5, "revisesThought": 2 }),
        json!({ "thought": "Or DNS.", "thoughtNumber": 2, "totalThoughts": 5, "branchId": "dns", "branchFromThought": 1 }),
    ] {
        let reply = client.step(step);
        assert_eq!((&reply["chainId"], notices(&reply)), (&a["chainId"], vec!["guessed_chain"]));
    }
}

#[test]
fn one_chain_after_another_needs_no_guess_even_counted_from_zero() {
    let sandbox = Sandbox::new();
    let (client, mut chains) = (&mut sandbox.server(&[]), Vec::new());
    for (first, last) in [(1, 2), (0, 3), (1, 4), (0, 2)] {
        for number in first..=last {
            let (thought, is_open) = (format!("{}", 1000 + chains.len()), number < last);
            let reply = client.step(json!({ "thought": thought, "thoughtNumber": number, "nextThoughtNeeded": is_open }));
            assert!(!is_guessed(&reply), "{reply}");
            assert_eq!(reply["thoughtHistoryLength"], number - first + 1);
            chains.push(reply["chainId"].clone());
        }
    }
    assert!(!is_guessed(&client.conclude(json!({ "conclusion": "Done." }))));
}

#[test]
fn a_typo_an_empty_conclusion_and_a_doubtful_one_are_all_said() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    assert!(is_guessed(&client.conclude(json!({ "conclusion": "Of nothing." }))));
    let typo = json!({ "thought": "Late.", "thoughtNumber": 15, "chainId": "uplaods", "nextThoughtNeeded": false });
    assert!(is_guessed(&client.step(typo)));

    let client = &mut sandbox.server(&[]);
    let finished = client.step(json!({ "thought": "Uploads fail.", "nextThoughtNeeded": false }));
    let open = client.step(json!({ "thought": "Logins fail." }));
    let concluded = client.conclude(json!({ "conclusion": "Uploads need a higher cap." }));
    assert_eq!((&concluded["chain_id"], is_guessed(&concluded)), (&finished["chainId"], true));
    assert_eq!(client.conclude(json!({ "conclusion": "Done." }))["chain_id"], open["chainId"]);
}

#[test]
fn a_restart_does_not_split_the_chain_of_a_named_conversation() {
    let sandbox = Sandbox::new();
    let call = |tool: &str, caller: &str, mut arguments: Value| {
        arguments["seqthink_caller"] = caller.into();
        sandbox.server(&[]).call(tool, arguments)
    };
    let step = |caller, text: &str, number: u32| {
        call("sequentialthinking", caller, json!({ "thought": text, "thoughtNumber": number }))
    };
    let first = step("a", "Uploads fail.", 1);
    step("b", "Logins fail.", 1);
    let second = step("a", "The proxy.", 2);
    assert_eq!((&second["chainId"], is_guessed(&second)), (&first["chainId"], false));
    assert_eq!(call("sequential_conclude", "a", json!({ "conclusion": "Done." }))["step_count"], 2);
}

#[test]
fn an_equal_call_is_stored_if_it_would_change_anything() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let step =
        json!({ "thought": "Slow.", "chainId": "up", "ruledOut": "polling", "files": ["a.rs"] });
    let mut length = |step: &Value| client.step(step.clone())["thoughtHistoryLength"].take();
    assert_eq!([length(&step), length(&step)], [1, 1]);
    sandbox.run(&["retract", "up", "1"]);
    assert_eq!([length(&step), length(&step)], [2, 2]);
    sandbox.write("app/a.rs", "changed");
    assert_eq!([length(&step), length(&step)], [3, 3]);
}

#[test]
fn a_path_outside_the_project_is_said_to_be_left_out() {
    let sandbox = Sandbox::new();
    let reply =
        sandbox.server(&[]).step(json!({ "thought": "See.", "files": ["a.rs", "../b.rs"] }));
    assert_eq!(notices(&reply), ["ignored_file"]);
    assert!(reply["notices"][0]["message"].as_str().unwrap().contains("../b.rs"));
}

#[test]
fn the_start_of_an_id_means_only_this_project() {
    let sandbox = Sandbox::new();
    let theirs = &mut sandbox.server(&["--project", "other"]);
    theirs.step(json!({ "thought": "Theirs." }));
    let concluded = theirs.conclude(json!({ "conclusion": "Done." }));
    let [chain, artifact] = ["chain_id", "artifact_id"].map(|it| concluded[it].as_str().unwrap());
    for prefix in [&chain[..9], &chain[3..7], &artifact[..8]] {
        assert!(sandbox.fail(&["rm", prefix, "--yes"]).contains("was found"));
        assert!(
            sandbox
                .server(&[])
                .try_call("sequential_resume", json!({ "chain_id": prefix }))
                .is_err()
        );
        assert!(content(&theirs.resume(json!({ "chain_id": prefix }))).contains("Theirs."));
    }
    assert_eq!(
        theirs.step(json!({ "thought": "More.", "chainId": &chain[..9] }))["chainId"],
        chain
    );
    assert!(sandbox.run(&["show", chain]).contains("Theirs."));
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
fn a_chain_takes_its_name_as_it_is_concluded_and_never_loses_it() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    for (text, name) in
        [("Uploads fail.", "plan"), ("Logins hang.", "plan-2"), ("Exports crash.", "plan-3")]
    {
        client.step(json!({ "thought": text }));
        let conclusion = json!({ "conclusion": "Done.", "chain_id": "plan" });
        let concluded = client.conclude(conclusion.clone());
        assert_eq!((&concluded["chain_id"], &concluded["step_count"]), (&json!(name), &json!(1)));
        assert_eq!(notices(&concluded).contains(&"renamed"), name != "plan");
        assert_eq!(client.conclude(conclusion)["artifact_id"], concluded["artifact_id"]);
        assert!(content(&client.resume(json!({ "chain_id": name }))).contains(text));
    }
    assert!(content(&client.resume(json!({ "chain_id": "plan" }))).contains("Uploads fail."));
}

#[test]
fn a_strangers_chain_is_concluded_by_name_only_by_one_who_knows_it_or_has_none() {
    for (has_own, has_read, concluded) in
        [(true, false, "debug-2"), (true, true, "debug"), (false, false, "debug")]
    {
        let sandbox = Sandbox::new();
        sandbox.server(&[]).step(json!({ "thought": "Uploads fail.", "chainId": "debug" }));
        let client = &mut sandbox.server(&[]);
        if has_own {
            client.step(json!({ "thought": "Logins hang." }));
        }
        if has_read {
            client.resume(json!({ "chain_id": "debug" }));
        }
        assert_eq!(
            client.conclude(json!({ "conclusion": "Done.", "chain_id": "debug" }))["chain_id"],
            concluded
        );
    }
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
