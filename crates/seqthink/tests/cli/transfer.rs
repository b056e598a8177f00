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

#[test]
fn a_chain_that_has_grown_is_brought_up_to_date_and_one_that_diverged_is_refused() {
    let ((source, _), target) = (project(), Sandbox::new());
    import(&target, &export(&source));
    source.server(&[]).step(json!({ "thought": "Later.", "chainId": "up" }));
    assert!(import(&target, &export(&source)).starts_with("Imported 1 entry into 1 chain."));
    source.server(&[]).step(json!({ "thought": "Here.", "chainId": "up" }));
    target.server(&[]).step(json!({ "thought": "There.", "chainId": "up" }));
    let error =
        target.fail(&["import", target.write("in.jsonl", export(&source)).to_str().unwrap()]);
    assert!(error.contains("line 8: entry 7 of chain") && error.contains("differs"), "{error}");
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
