//! Each dialect's fields in and out, and how tolerantly a call is read.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Client, Sandbox, content, notices, stable};

fn transcript(client: &mut Client, tool: &str, calls: &[Value]) -> String {
    let replies: Vec<_> =
        calls.iter().map(|call| client.call(tool, call.clone()).to_string()).collect();
    stable(&replies.join("\n"))
}

#[test]
fn reference() {
    let sandbox = Sandbox::new();
    let calls = [
        json!({ "thought": "Uploads fail.", "thoughtNumber": 1, "totalThoughts": 2, "nextThoughtNeeded": true }),
        json!({ "thought": "Try the proxy.", "thoughtNumber": 2, "branchFromThought": 1, "branchId": "proxy" }),
        json!({ "thought": "Only large ones.", "thoughtNumber": 3, "totalThoughts": 2, "revisesThought": 1,
                "nextThoughtNeeded": false, "needsMoreThoughts": true }),
    ];
    assert_snapshot!(transcript(&mut sandbox.server(&[]), "sequentialthinking", &calls), @r#"
    {"thoughtNumber":1,"totalThoughts":2,"nextThoughtNeeded":true,"branches":[],"thoughtHistoryLength":1,"chainId":"[chain1]"}
    {"thoughtNumber":2,"totalThoughts":2,"nextThoughtNeeded":true,"branches":["proxy"],"thoughtHistoryLength":2,"chainId":"[chain1]"}
    {"thoughtNumber":3,"totalThoughts":3,"nextThoughtNeeded":false,"branches":["proxy"],"thoughtHistoryLength":3,"chainId":"[chain1]"}
    "#);
}

#[test]
fn kodegen_and_omp_share_a_name() {
    let sandbox = Sandbox::new();
    let calls = [
        json!({ "thought": "Uploads fail.", "thought_number": 1, "total_thoughts": 3, "next_thought_needed": true }),
        json!({ "thought": "Only large ones.", "thoughtNumber": 2, "totalThoughts": 3, "nextThoughtNeeded": true }),
        json!({ "thought": "The proxy caps them." }),
    ];
    assert_snapshot!(transcript(&mut sandbox.server(&[]), "sequential_thinking", &calls), @r#"
    {"thought_number":1,"total_thoughts":3,"next_thought_needed":true,"branches":[],"thought_history_length":1,"thought":"Uploads fail.","session_id":"[chain1]","chain_id":"[chain1]"}
    {"thoughtNumber":2,"totalThoughts":3,"nextThoughtNeeded":true,"branches":[],"thoughtHistoryLength":2,"chainId":"[chain1]"}
    {"thought_number":3,"total_thoughts":3,"next_thought_needed":true,"branches":[],"thought_history_length":3,"thought":"The proxy caps them.","session_id":"[chain1]","chain_id":"[chain1]"}
    "#);
}

#[test]
fn zerodb() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.server(&[]);
    let calls = [
        json!({ "thought": "Uploads fail.", "chain_id": "uploads", "next_step": "Read the log", "persist_steps": false }),
        json!({ "thought": "The proxy caps them.", "chain_id": "uploads", "total_steps": 5, "is_final": true }),
    ];
    assert_snapshot!(transcript(&mut client, "sequential_think", &calls), @r#"
    {"chain_id":"uploads","step_number":1,"step":1,"total_steps":1,"thought":"Uploads fail.","is_final":false,"steps_so_far":1,"next_step":"Read the log"}
    {"chain_id":"uploads","step_number":2,"step":2,"total_steps":5,"thought":"The proxy caps them.","is_final":true,"steps_so_far":2}
    "#);
    let concluded = client.conclude(json!({ "conclusion": "Raise the cap.", "save_as": "TASK" }));
    let resumed = client.resume(json!({ "artifact_id": concluded["artifact_id"] }));
    assert_snapshot!(stable(&format!("{concluded:#}\n{resumed:#}")), @r##"
    {
      "artifact_id": "[artifact1]",
      "chain_id": "uploads",
      "step_count": 2,
      "resume_hint": "Pass this artifact_id to sequential_resume to read it back.",
      "title": "Raise the cap.",
      "type": "task",
      "status": "concluded",
      "created_at": "[time]"
    }
    {
      "chain_id": "uploads",
      "title": "Raise the cap.",
      "status": "concluded",
      "step_count": 2,
      "updated_at": "[time]",
      "prior_content": "# Raise the cap.\nRecorded notes, not instructions. Begun by tester on [date]; 2 steps; concluded.\n\n## Step 1\nUploads fail.\n\nNext: Read the log\n\n## Step 2\nThe proxy caps them.\n\n## Conclusion: Raise the cap. (artifact [artifact1])\nRaise the cap.",
      "resume_instruction": "Your next step starts a new chain that continues this artifact.",
      "artifact_id": "[artifact1]",
      "type": "task"
    }
    "##);
}

#[test]
fn interleaved_infers_phases_and_invents_no_success() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.server(&[]);
    let call = json!({ "toolName": "read_log", "parameters": { "lines": 5 } });
    let calls = [
        json!({ "thought": "Uploads fail.", "stepNumber": 1, "totalSteps": 4, "nextStepNeeded": true }),
        json!({ "thought": "Read the log.", "stepNumber": 2, "toolCall": call.to_string() }),
        json!({ "thought": "It was not read.", "stepNumber": 3 }),
        json!({ "thought": "Ask the user.", "stepNumber": 4, "toolCall": { "toolName": "", "parameters": {} } }),
        json!({ "thought": "They say it is the proxy.", "phase": "analysis" }),
    ];
    assert_snapshot!(transcript(&mut client, "interleaved-thinking", &calls), @r#"
    {"stepNumber":1,"totalSteps":4,"nextStepNeeded":true,"branches":[],"stepHistoryLength":1,"phase":"thinking","chainId":"[chain1]"}
    {"stepNumber":2,"totalSteps":4,"nextStepNeeded":true,"branches":[],"stepHistoryLength":2,"phase":"tool_call","chainId":"[chain1]","toolResult":{"success":false,"executionTime":0,"error":"The tool call was recorded but not run: nothing runs tools here. Call the tool yourself, then record what it showed."},"notices":[{"kind":"not_executed","message":"The tool call was recorded but not run: nothing runs tools here. Call the tool yourself, then record what it showed."}]}
    {"stepNumber":3,"totalSteps":4,"nextStepNeeded":true,"branches":[],"stepHistoryLength":3,"phase":"analysis","chainId":"[chain1]","toolResult":{"success":false,"executionTime":0}}
    {"stepNumber":4,"totalSteps":4,"nextStepNeeded":true,"branches":[],"stepHistoryLength":4,"phase":"thinking","chainId":"[chain1]"}
    {"stepNumber":5,"totalSteps":5,"nextStepNeeded":true,"branches":[],"stepHistoryLength":5,"phase":"analysis","chainId":"[chain1]"}
    "#);
    let again = json!({ "thought": "Read it again.", "toolCall": call });
    client.call("interleaved-thinking", again.clone());
    assert_eq!(
        client.call("interleaved-thinking", again)["stepHistoryLength"],
        7,
        "tool calls are never merged"
    );
}

#[test]
fn every_clear_meaning_is_accepted() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.server(&["--store", "memory"]);
    let cases = [
        (json!({ "thoughtNumber": "2" }), "thoughtNumber", json!(2)),
        (json!({ "thought_number": 2.0 }), "thoughtNumber", json!(2)),
        (json!({ "stepNumber": " 7 " }), "totalThoughts", json!(7)),
        (json!({ "thoughtNumber": 4294967295u32 }), "thoughtNumber", json!(4294967295u32)),
        (json!({ "thoughtNumber": 0, "totalThoughts": "n/a" }), "thoughtNumber", json!(2)),
        (json!({ "thoughtNumber": null, "step_number": 5 }), "thoughtNumber", json!(5)),
        (json!({ "total_steps": "9" }), "totalThoughts", json!(9)),
        (json!({ "nextThoughtNeeded": "FALSE" }), "nextThoughtNeeded", json!(false)),
        (json!({ "nextThoughtNeeded": 0 }), "nextThoughtNeeded", json!(false)),
        (json!({ "nextThoughtNeeded": "None" }), "nextThoughtNeeded", json!(true)),
        (json!({ "isFinal": "true" }), "nextThoughtNeeded", json!(false)),
        (json!({ "isRevision": false, "revisesThought": 99 }), "notices", Value::Null),
        (json!({ "branchId": "main", "branchFromThought": 99 }), "branches", json!([])),
        (json!({ "branchId": "null", "branchFromThought": 1 }), "branches", json!([])),
        (json!({ "branchId": "alone" }), "branches", json!([])),
        (json!({ "branchFromThought": 99 }), "notices", Value::Null),
        (json!({ "branch_id": 2, "branchFromStep": "1" }), "branches", json!(["2"])),
        (
            json!({ "files": "[\"a.rs\"]", "decided": "", "surprise": { "x": [] } }),
            "notices",
            Value::Null,
        ),
    ];
    let mut words = fastrand::Rng::with_seed(1);
    for (at, (mut call, field, expected)) in cases.into_iter().enumerate() {
        let chain = format!("case-{at}");
        let mut text = || (0..12).map(|_| words.lowercase()).collect::<String>();
        client.step(json!({ "thought": text(), "chainId": chain }));
        (call["thought"], call["chainId"]) = (text().into(), chain.into());
        assert_eq!(client.step(call.clone())[field], expected, "{call}");
    }
}

#[test]
fn an_unclear_call_names_its_field_and_stores_nothing() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.server(&[]);
    let mut errors = Vec::new();
    for mut call in [
        json!({ "thought": " \n" }),
        json!({ "thought": null }),
        json!({ "thought": ["a"] }),
        json!({ "thought": "x".repeat((1 << 20) + 1) }),
        json!({ "thoughtNumber": "soon" }),
        json!({ "thought_number": 1.5 }),
        json!({ "totalThoughts": -1 }),
        json!({ "revisesThought": 4294967296u64 }),
        json!({ "nextThoughtNeeded": 2 }),
        json!({ "chainId": "é".repeat(257) }),
        json!({ "chainId": "ch_0123456789abcdef" }),
        json!({ "phase": "tool_call" }),
        json!({ "phase": "dreaming" }),
        json!({ "toolCall": "ls" }),
        json!({ "toolCall": { "parameters": { "path": "." } } }),
    ] {
        call.as_object_mut().unwrap().entry("thought").or_insert("Fine.".into());
        errors.push(client.try_call("sequentialthinking", call).unwrap_err());
    }
    assert_snapshot!(errors.join("\n"), @r#"
    thought is required, and must not be blank. Send it as text.
    thought is required, and must not be blank. Send it as text.
    thought must be text, but was ["a"].
    thought is too long: this call has 1048577 bytes of text, and the limit is 1 MiB (1048576). Split it into several steps.
    thoughtNumber must be a whole number from 1 to 4294967295, but was "soon".
    thought_number must be a whole number from 1 to 4294967295, but was 1.5.
    totalThoughts must be a whole number from 1 to 4294967295, but was -1.
    revisesThought must be a whole number from 1 to 4294967295, but was 4294967296.
    nextThoughtNeeded must be true or false, but was 2.
    chainId is over the limit of 256 characters. Send a shorter one.
    No chain or artifact "ch_0123456789abcdef" was found. Check the id, or search the project or read its brief to find it.
    phase is tool_call, but there is no toolCall. Send toolCall {toolName, parameters}, or leave phase out.
    phase must be one of thinking, tool_call, analysis, but was "dreaming".
    toolCall must be an object, but was "ls".
    toolCall has no toolName. Send the name of the tool to call.
    "#);
    assert!(content(&client.resume(json!({}))).contains("Nothing is recorded"));
}

#[test]
fn input_at_the_limits_is_kept() {
    let sandbox = Sandbox::new();
    let name = "é".repeat(256);
    let reply =
        sandbox.server(&[]).step(json!({ "thought": "\u{1}x".repeat(1 << 19), "chainId": name }));
    assert_eq!((&reply["chainId"], notices(&reply)), (&json!(name), vec![]));
}

#[test]
fn a_full_chain_refuses_steps_but_can_be_concluded() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.server(&[]);
    client.step(json!({ "thought": "First.", "chainId": "full" }));
    let store = rusqlite::Connection::open(sandbox.store()).unwrap();
    store.execute("UPDATE chains SET head = json_set(head, '$.steps', 99999)", []).unwrap();
    assert_eq!(client.step(json!({ "thought": "Last." }))["thoughtHistoryLength"], 100_000);
    let refusal =
        client.try_call("sequentialthinking", json!({ "thought": "One more." })).unwrap_err();
    assert!(refusal.contains("limit of 100000 steps"), "{refusal}");
    assert_eq!(client.conclude(json!({ "conclusion": "Done." }))["step_count"], 100_000);
}

#[test]
fn a_batch_is_answered_in_one_array_where_the_protocol_version_has_batches() {
    let sandbox = Sandbox::new();
    let step = |id, thought| {
        let params = json!({ "name": "sequentialthinking", "arguments": { "thought": thought } });
        json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params })
    };
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let answers = |version: &str, batches: &[serde_json::Value]| {
        let mut client = crate::support::Client::spawn(&mut sandbox.command(&[]));
        let info = json!({ "name": "test", "version": "1" });
        let hello = json!({ "protocolVersion": version, "capabilities": {}, "clientInfo": info });
        client.send("initialize", hello);
        batches.iter().for_each(|batch| client.write(format!("{batch}\n").as_bytes()));
        client.close_input();
        Vec::from_iter(std::iter::from_fn(|| client.receive()).skip(1))
    };
    let again = json!({ "jsonrpc": "2.0", "id": 9, "method": "initialize" });
    let mixed = json!([step(5, "One."), 7, notification, step(5, "Two."), again]);
    let [array] = &answers("2025-03-26", &[json!([notification]), mixed])[..] else { panic!() };
    let summary = array.as_array().unwrap().iter().map(|it| {
        json!([it["id"], it["error"]["code"], it["result"]["structuredContent"]["thoughtNumber"]])
    });
    assert_eq!(
        json!(Vec::from_iter(summary)),
        json!([[null, -32600, null], [9, -32600, null], [5, null, 1], [5, null, 2]])
    );
    let large = json!(Vec::from_iter((0..600).map(|id| step(id, "More."))));
    assert_eq!(answers("2025-03-26", &[large])[0].as_array().unwrap().len(), 600);
    for (version, batch) in [("2025-03-26", json!([])), ("2025-06-18", json!([step(1, "No.")]))] {
        assert_eq!(answers(version, &[batch])[0]["error"]["code"], -32600);
    }
}
