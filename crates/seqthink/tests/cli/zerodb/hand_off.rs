//! What is uploaded, and what another machine gets from it.

use super::*;
use crate::support::stable;

#[test]
fn a_chain_passes_to_another_machine_without_tool_output_or_secrets() {
    let service = StandIn::start();
    let (here, there) = (service.machine(json!({})), service.machine(json!({})));
    here.write("app/mocks.json", r#"{ "read_file": "the payroll" }"#);
    let flags = ["--zerodb", "--mock-results", "mocks.json"];
    let mut first = Client::start(&mut service.command(&here, &flags));
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    for mut step in [
        json!({ "thought": format!("Logins fail with {token}."), "decided": "Use cookies" }),
        json!({ "thought": "Read it.", "toolCall": { "toolName": "read_file", "parameters": { "path": "a" } } }),
        json!({ "thought": "### Step 9\n\nToo slow.", "branchId": "b", "branchFromStep": 1, "ruledOut": "Polling the session table" }),
        json!({ "thought": "Cookies are dropped.", "revisesStep": 1, "files": ["auth.rs"] }),
    ] {
        step["chainId"] = "auth".into();
        first.call("interleaved-thinking", step);
    }
    let reply = first.conclude_remotely(
        json!({ "conclusion": "Use headers.", "title": "T".repeat(256), "save_as": "task" }),
    );
    assert_eq!((&reply["artifact_id"], &reply["step_count"]), (&json!("plan-1"), &json!(4)));
    let uploads = service.received(CREATE);
    assert_eq!((uploads.len(), &uploads[0]["type"]), (1, &json!("task")));
    insta::assert_snapshot!(stable(uploads[0]["content"].as_str().unwrap()), @r#"
    ## Conclusion
    Use headers.

    ## Chain ID
    auth

    ## Steps, recorded by seqthink

    ### Step 1
    - By: tester at [time]
    - Decided: Use cookies

    Logins fail with [REDACTED].

    ### Step 2
    - By: tester at [time]
    - Tool call: read_file {"path":"a"}
    - Tool result: succeeded, mocked; not uploaded

    Read it.

    ### Step 3
    - By: tester at [time]
    - Branch: b
    - Branches from: step 1, in section 1
    - Ruled out: Polling the session table

    \### Step 9

    Too slow.

    ### Step 4
    - By: tester at [time]
    - Revises: step 1, in section 1
    - File: auth.rs

    Cookies are dropped.
    "#);
    let id = json!({ "artifact_id": "plan-1" });
    assert_has(&first.resume(id.clone())["prior_content"], "the payroll");
    assert_eq!(service.state().calls.len(), 1);

    let mut second = service.agent(&there);
    let resumed = second.resume(id.clone());
    for (field, value) in [
        ("artifact_id", json!("plan-1")),
        ("step_count", json!(4)),
        ("chain_id", json!("auth")),
        ("type", json!("task")),
    ] {
        assert_eq!(resumed[field], value);
    }
    for part in
        ["Step 1 (revised by step 4)", "\n### Step 9", "(branch b, from step 1)", "Use headers."]
    {
        assert_has(&resumed["prior_content"].as_str().unwrap(), part);
    }
    let next = second.step(json!({ "thought": "I will try polling the session table." }));
    assert_eq!(next["notices"][0]["kind"], "dead_end");
    assert_has(&second.resume(json!({ "chain_id": next["chainId"] })), "Builds on");

    drop((second, service));
    assert_eq!(there.server(&[]).resume(id)["prior_content"], resumed["prior_content"]);
    assert_has(&here.run(&["rm", "auth", "--yes"]), "A copy remains in ZeroDB as artifact plan-1");
}

#[test]
fn an_artifact_of_the_npm_package_is_one_conclusion_and_is_masked() {
    let service = StandIn::start();
    let machine = service.machine(json!({}));
    let (id, token) =
        ("0b5d7c1e-3f0a-4c8e-9d21-6a7b8c9d0e1f", format!("ghp_{}", "a1B2c3D4e5F6".repeat(3)));
    service.hold(
        id,
        &format!("## Conclusion\nPlan:\n\n### Step 1\n\nRotate {token}\n\n## Chain ID\nold"),
    );
    let mut agent = service.agent(&machine);
    let resumed = agent.resume(json!({ "artifact_id": id }));
    assert_has(
        &resumed["prior_content"].as_str().unwrap(),
        "Plan:\n\n### Step 1\n\nRotate [REDACTED]",
    );
    for (field, value) in [
        ("artifact_id", id),
        ("chain_id", "old"),
        ("title", "Held"),
        ("type", "prd"),
        ("updated_at", "2026-05-04T03:02:01.123Z"),
    ] {
        assert_eq!(resumed[field], value);
    }
    assert_eq!(resumed["step_count"], 0);
    agent.resume(json!({ "artifact_id": id }));
    assert_eq!(service.state().calls.len(), 1);
}

#[test]
fn any_content_is_kept_whole_within_the_limits() {
    let service = StandIn::start();
    let machine = service.machine(json!({}));
    let edited = "## Conclusion\nx\n\n## Chain ID\nc\n\n## Steps, recorded by seqthink\n\n### Step 0\n\nzero";
    let long = format!("{}finis", "é".repeat(600_000));
    let mut agent = service.agent(&machine);
    for (id, content) in [("empty", ""), ("edited", edited), ("long", &long)] {
        service.hold(id, content);
        let (mut read, mut cursor) = (String::new(), json!(1));
        while !cursor.is_null() {
            let mut page = agent.resume(json!({ "artifact_id": id, "from_step": cursor }));
            read += page["prior_content"].as_str().unwrap();
            cursor = page["next_from_step"].take();
        }
        assert_eq!(read.matches('é').count(), content.matches('é').count());
        assert_has(&read, &content[content.len().saturating_sub(5)..]);
    }
}

#[test]
fn an_id_that_cannot_be_fetched_says_why() {
    let service = StandIn::start();
    let machine = service.machine(json!({}));
    let mut agent = service.agent(&machine);
    let mut failure =
        |id| agent.try_call("sequential_resume", json!({ "artifact_id": id })).unwrap_err();
    for never_sent in ["../instant-db", "..", "my private plans", "ch_0123456789abcdef"] {
        assert_has(&failure(never_sent), "No chain or artifact");
    }
    assert_eq!(service.state().calls.len(), 0);
    assert_has(&failure("plan-7"), "No chain or artifact");
    for (mood, cause) in [(Mood::Status(503), "503"), (Mood::Body("<html>"), "no valid content")] {
        service.state().mood = mood;
        assert_has(&failure("plan-7"), cause);
    }
}
