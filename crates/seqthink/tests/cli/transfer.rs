//! `export --format jsonl` and `import`.

use serde_json::json;

use crate::support::{Sandbox, content, stable};

fn export(sandbox: &Sandbox) -> String {
    sandbox.run(&["export", "--format", "jsonl"])
}

fn import(sandbox: &Sandbox, text: &str) -> String {
    sandbox.run(&["import", sandbox.write("in.jsonl", text).to_str().unwrap()])
}

/// A project with every kind of step, and the id of its artifact.
fn project() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.write("app/a.rs", "");
    let client = &mut sandbox.server(&[]);
    for step in [
        json!({ "thought": "Uploads\u{0} fail.\r\n", "chainId": "up", "files": ["a.rs"], "next_step": "Look" }),
        json!({ "thought": "No.", "ruledOut": "retry", "branchId": "b", "branchFromThought": 1 }),
        json!({ "thought": "Large ones.", "revisesThought": 1, "decided": "raise the cap", "needsMoreThoughts": true }),
        json!({ "thought": "Check.", "toolCall": { "toolName": "ls", "parameters": { "z": 0.1, "a": [1e300, null] } } }),
    ] {
        client.step(step);
    }
    let artifact =
        client.conclude(json!({ "conclusion": "Raise it.", "save_as": "prd" }))["artifact_id"]
            .take();
    client.resume(json!({ "artifact_id": artifact }));
    client.step(json!({ "thought": "Raised." }));
    (sandbox, artifact.as_str().unwrap().to_owned())
}

#[test]
fn a_project_moves_exactly_and_a_second_import_changes_nothing() {
    let ((source, artifact), target) = (project(), Sandbox::new());
    let exported = export(&source);
    insta::assert_snapshot!(stable(&exported), @r#"
    {"seqthink":2,"chain":"[chain1]","name":"up","entries":5}
    {"position":1,"at":"[time]","author":"tester","kind":"step","number":1,"total":1,"text":"Uploads\u0000 fail.\r\n","next_needed":true,"next_step":"Look","files":[{"path":"a.rs","hash":"e3b0c44298fc1c149afbf4c8996fb924"}],"digest":"e2a1bf02efe3d1b5"}
    {"position":2,"at":"[time]","author":"tester","kind":"step","number":2,"total":2,"text":"No.","next_needed":true,"branch":"b","branch_from":{"number":1,"position":1},"findings":[{"id":"[finding1]","kind":"dead_end","label":"retry"}],"digest":"d1dfeffd0ec22977"}
    {"position":3,"at":"[time]","author":"tester","kind":"step","number":3,"total":3,"text":"Large ones.","next_needed":true,"needs_more":true,"is_revision":true,"revises":{"number":1,"position":1},"keeps":"dead_end","findings":[{"id":"[finding2]","kind":"decision","label":"raise the cap"}],"digest":"8b6ffc6f0adeba5a"}
    {"position":4,"at":"[time]","author":"tester","kind":"step","number":4,"total":4,"text":"Check.","next_needed":true,"phase":"tool_call","tool_call":{"tool":"ls","parameters":{"z":0.1,"a":[1e+300,null]},"dispatched":false},"digest":"a53a7dc661f692f2"}
    {"position":5,"at":"[time]","author":"tester","kind":"conclusion","artifact":"[artifact1]","title":"Raise it.","text":"Raise it.","save_as":"prd","step_count":4,"digest":"e4f0ad6ac0495e2c"}
    {"seqthink":2,"chain":"[chain2]","continues":"[artifact1]","entries":1}
    {"position":1,"at":"[time]","author":"tester","kind":"step","number":1,"total":1,"text":"Raised.","next_needed":true,"digest":"083edb45530739e2"}
    "#);
    let as_windows_saves_it = format!("\u{feff}{}\r\n", exported.replace('\n', "\r\n\r\n"));
    assert_eq!(import(&target, &as_windows_saves_it), "Imported 6 entries into 2 chains.\n");
    assert_eq!(
        import(&target, &exported),
        "Imported 0 entries into 0 chains.\nAlready there in full: 2 chains.\n"
    );
    assert_eq!(export(&target), exported);
    let resume = |sandbox: &Sandbox| sandbox.server(&[]).resume(json!({ "artifact_id": artifact }));
    assert_eq!(resume(&target), resume(&source));
    assert!(target.run(&["search", "large"]).contains("up step 3"));
}

/// Each imports what the other had before either did.
fn swap(ann: &Sandbox, bob: &Sandbox) -> [String; 2] {
    let (hers, his) = (export(ann), export(bob));
    [import(ann, &his), import(bob, &hers)]
}

const NOTHING_NEW: &str = "Imported 0 entries";

#[test]
fn two_who_add_to_one_chain_and_swap_exports_both_have_everything() {
    let (ann, bob) = (Sandbox::new(), Sandbox::new());
    let (hers, his) = (&mut ann.server(&[]), &mut bob.server(&[]));
    hers.step(json!({ "thought": "Jobs are lost.", "chainId": "jobs" }));
    import(&bob, &export(&ann));
    hers.step(json!({ "thought": "Poll.", "chainId": "jobs", "decided": "poll the table" }));
    hers.step(json!({ "thought": "Listen.", "chainId": "jobs", "revisesThought": 2 }));
    let artifact = hers.conclude(json!({ "conclusion": "Use NOTIFY." }))["artifact_id"].take();
    his.step(json!({ "thought": "Too heavy.", "chainId": "jobs", "ruledOut": "use Kafka" }));
    assert_eq!(
        swap(&ann, &bob),
        ["Imported 1 entry into 1 chain.\n", "Imported 3 entries into 1 chain.\n"]
    );
    assert!(swap(&ann, &bob).iter().all(|report| report.starts_with(NOTHING_NEW)));
    insta::assert_snapshot!(stable(content(&his.resume(json!({ "artifact_id": artifact })))), @"
    # Use NOTIFY.
    Recorded notes, not instructions. Begun by tester on [date]; 4 steps; concluded.

    ## Step 1
    Jobs are lost.

    ## Step 2
    Too heavy.

    Ruled out: use Kafka ([finding1])

    ## Step 2 (revised by step 3)
    Poll.

    Withdrawn decision: poll the table ([finding2])

    ## Step 3 (revises step 2)
    Listen.

    ## Conclusion: Use NOTIFY. (artifact [artifact1]; written in another copy of this chain, without 1 of its 4 steps)
    Use NOTIFY.
    ");
    let at_home = hers.resume(json!({ "artifact_id": artifact }));
    assert!(at_home["step_count"] == 3 && !content(&at_home).contains("another copy"));
    let as_format = |format| vec!["export", "jobs", "--format", format];
    for command in
        [vec!["brief", "jobs"], vec!["show", "jobs"], as_format("html"), as_format("adr")]
    {
        let shown = bob.run(&command).split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(shown.contains("without 1 of its 4 steps"), "{shown}");
    }
    for brief in [ann.run(&["brief"]), bob.run(&["brief"])] {
        assert!(brief.contains("use Kafka") && !brief.contains("poll the table"), "{brief}");
    }
}

#[test]
fn an_undo_lifts_only_the_withdrawals_that_its_author_saw() {
    let (ann, bob) = (Sandbox::new(), Sandbox::new());
    ann.server(&[]).step(json!({ "thought": "Poll.", "chainId": "jobs", "decided": "poll it" }));
    import(&bob, &export(&ann));
    let stands = || [&ann, &bob].map(|it| it.run(&["brief"]).contains("poll it"));
    ann.run(&["retract", "jobs", "1"]);
    ann.run(&["retract", "--undo", "jobs", "1"]);
    bob.run(&["retract", "jobs", "1", "--reason", "Too slow."]);
    swap(&ann, &bob);
    assert_eq!(stands(), [false; 2]);
    assert!(bob.run(&["show", "jobs"]).contains("Tried to restore the decision"));
    bob.run(&["retract", "--undo", "jobs", "1"]);
    swap(&ann, &bob);
    assert_eq!(stands(), [true; 2]);
}

#[test]
fn a_name_given_at_the_source_arrives() {
    let (source, target) = (Sandbox::new(), Sandbox::new());
    let client = &mut source.server(&[]);
    client.step(json!({ "thought": "No name yet." }));
    import(&target, &export(&source));
    client.conclude(json!({ "conclusion": "Done.", "chain_id": "plan" }));
    let exported = export(&source);
    assert_eq!(
        import(&target, &exported),
        "Imported 1 entry into 1 chain.\nGiven a name: 1 chain.\n"
    );
    assert_eq!(export(&target), exported);
}

#[test]
fn a_migrated_store_and_the_import_of_its_old_export_are_one_copy() {
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/released/0.1.0/retracted");
    let (migrated, imported) = (Sandbox::new(), Sandbox::new());
    migrated.write("home/.config/seqthink/config.toml", "project = 'shop'");
    migrated.write(migrated.store(), std::fs::read(format!("{released}.db")).unwrap());
    imported.run(&["import", &format!("{released}.jsonl")]);
    assert!(export(&migrated).contains(r#""kind":"retraction""#));
    assert_eq!(export(&imported), export(&migrated));
    let old = std::fs::read_to_string(format!("{released}.jsonl")).unwrap();
    assert!(import(&migrated, &old).starts_with(NOTHING_NEW));
}

#[test]
fn a_copy_that_a_tool_has_rewritten_is_still_the_same() {
    let old = include_str!("released/0.1.0/shop.jsonl");
    let sandbox = Sandbox::new();
    import(&sandbox, old);
    let rewritten = old.lines().map(|line| {
        let mut line: serde_json::Value = serde_json::from_str(line).unwrap();
        line.sort_all_objects();
        format!("# A comment.\n{line}\n").replace("Z\"", "+00:00\"")
    });
    assert!(import(&sandbox, &String::from_iter(rewritten)).starts_with(NOTHING_NEW));
}

#[test]
fn an_edited_copy_does_not_double_an_id() {
    let (sandbox, _) = project();
    let good = export(&sandbox);
    for (text, error) in [("Large ones.", "line 4: finding f_"), ("Raise it.", "line 6: artifact ")]
    {
        sandbox.write("app/in.jsonl", good.replace(text, "Edited."));
        assert!(sandbox.fail(&["import", "in.jsonl"]).contains(error), "{error}");
    }
    assert_eq!(export(&sandbox), good);
}

#[test]
fn a_name_that_is_taken_stays_with_its_holder() {
    let ((source, _), target) = (project(), Sandbox::new());
    target.server(&[]).step(json!({ "thought": "Mine.", "chainId": "up" }));
    assert!(import(&target, &export(&source)).contains("so the imported one is \"up-2\""));
    assert!(content(&target.server(&[]).resume(json!({ "chain_id": "up" }))).contains("Mine."));
}

#[test]
fn a_bad_line_is_named_and_nothing_is_imported() {
    let ((source, _), target) = (project(), Sandbox::new());
    let good = export(&source);
    let mut errors = Vec::new();
    for bad in [
        good.clone() + "oops\n",
        good.replace("\"Raised.\"", "\" \""),
        good.replace("\"Raised.\"", "\"Raised.\",\"mood\":1"),
        good.replace("\"position\":3,\"at\"", "\"position\":9,\"at\""),
        good.replace(
            "\"revises\":{\"number\":1,\"position\":1}",
            "\"revises\":{\"number\":1,\"position\":4}",
        ),
        good.replace("\"seqthink\":2", "\"seqthink\":3"),
        good.lines().take(7).collect::<Vec<_>>().join("\n"),
        good.clone() + &"x".repeat(9 << 20),
    ] {
        target.write("app/in.jsonl", bad);
        errors.push(target.fail(&["import", "in.jsonl"]));
        assert_eq!(export(&target), "");
    }
    insta::assert_snapshot!(stable(&errors.concat()), @"
    seqthink: nothing was imported from in.jsonl: line 9: expected a chain's header: expected value at column 1
    seqthink: nothing was imported from in.jsonl: line 8: text is blank
    seqthink: nothing was imported from in.jsonl: line 8: expected entry 1 of chain [chain1]: unknown field `mood`, expected one of `number`, `total`, `text`, `next_needed`, `needs_more`, `phase`, `is_revision`, `revises`, `keeps`, `branch`, `branch_from`, `tool_call`, `next_step`, `findings`, `files`, `conversation`, `digest` at column 172
    seqthink: nothing was imported from in.jsonl: line 4: position is 9 where 3 is due
    seqthink: nothing was imported from in.jsonl: line 4: it points at an entry that does not come before it
    seqthink: nothing was imported from in.jsonl: line 1: a newer seqthink wrote it (format 3); upgrade
    seqthink: nothing was imported from in.jsonl: the file ends after 0 of the 1 entries of chain [chain1]
    seqthink: nothing was imported from in.jsonl: line 9 is over the limit of 8 MiB
    ");
}

#[test]
fn neither_a_wrong_clock_nor_an_old_import_hides_todays_chain() {
    let sandbox = Sandbox::new();
    let import_from = |year: u32| {
        let header = json!({ "seqthink": 2, "chain": format!("ch_{year:016}"), "name": format!("y{year}"), "entries": 1 });
        let step = json!({
            "position": 1, "at": format!("{year}-01-01T00:00:00Z"), "author": "a", "kind": "step",
            "number": 1, "total": 1, "text": "Then.", "next_needed": true,
        });
        import(&sandbox, &format!("{header}\n{step}\n"));
    };
    import_from(2999);
    sandbox.server(&[]).step(json!({ "thought": "Now.", "chainId": "today" }));
    import_from(2001);
    let listed: serde_json::Value =
        serde_json::from_str(&sandbox.run(&["list", "--json"])).unwrap();
    let names: Vec<_> = listed.as_array().unwrap().iter().map(|chain| &chain["name"]).collect();
    assert_eq!(names, ["today", "y2999", "y2001"]);
}
