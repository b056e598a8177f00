//! Where hosts differ from Claude Code.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{Agent, STEP, gated};
use crate::support::Sandbox;

fn in_host<'a>(sandbox: &'a Sandbox, host: &'static str) -> Agent<'a> {
    Agent { host, ..Agent::new(sandbox, "s") }
}

#[test]
fn a_reply_is_found_however_the_host_wraps_it() {
    let sandbox = gated(&["1"]);
    let reply = json!({ "thoughtNumber": 1, "chainId": "c" });
    let content = json!([{ "type": "text", "text": reply.to_string() }]);
    let tagged = json!([{ "text": format!("<untrusted_context>\n{reply}\n</untrusted_context>") }]);
    for (result, is_saved) in [
        (json!(reply.to_string()), true),
        (content.clone(), true),
        (json!(json!({ "content": content, "isError": false }).to_string()), true),
        (json!({ "llmContent": tagged }), true),
        (json!({ "llmContent": tagged, "error": { "message": "timed out" } }), false),
        (json!({ "content": content, "isError": true }), false),
        (json!("The store is locked."), false),
        (Value::Null, false),
    ] {
        let agent = Agent::new(&sandbox, &result.to_string());
        let input = json!({ "thought": "One." });
        agent.send(
            "PostToolUse",
            json!({ "tool_name": STEP, "tool_input": input, "tool_response": result }),
        );
        assert_eq!(agent.is_denied("Bash"), !is_saved, "{result}");
    }
}

#[test]
fn a_prompt_from_the_host_itself_keeps_the_count() {
    let sandbox = gated(&["1"]);
    let agent = Agent::new(&sandbox, "s");
    agent.think(&mut sandbox.server(&[]), "One.");
    let is_reset = |source| {
        agent.context("UserPromptSubmit", json!({ "prompt": "Go on.", "source": source }));
        agent.is_denied("Bash")
    };
    assert_eq!(["system", "user"].map(is_reset), [false, true]);
}

#[test]
fn codex_keeps_our_arguments() {
    let sandbox = gated(&["1"]);
    assert_eq!(in_host(&sandbox, "codex").before(STEP, json!({ "thought": "One." })), json!({}));
}

#[test]
fn omp_reaches_mcp_tools_through_write() {
    let sandbox = gated(&["1"]);
    let agent = in_host(&sandbox, "omp");
    let is_denied =
        |path| agent.before("write", json!({ "path": path, "content": "{}" })) != json!({});
    assert!(is_denied("notes.md") && is_denied("xd://mcp__files_write"));
    assert!(!is_denied("xd://mcp__seqthink_sequentialthinking") && !agent.is_denied("yield"));
    assert!(!is_denied("xd://propose"));
}

#[test]
fn gemini_hands_a_refused_stop_back_as_a_prompt() {
    let sandbox = gated(&["1"]);
    let agent = in_host(&sandbox, "gemini");
    let turn = |_| {
        let is_told = agent.context("BeforeAgent", json!({})).is_some();
        (is_told, agent.send("AfterAgent", json!({}))["decision"] == "deny")
    };
    let turns: Vec<_> = (0..5).map(turn).collect();
    assert_eq!(turns, [(true, true), (false, true), (false, true), (false, false), (true, true)]);
    assert_eq!(agent.send("BeforeTool", json!({ "tool_name": "complete_task" })), json!({}));
}

#[test]
fn gemini_is_briefed_once_for_each_summary() {
    let sandbox = Sandbox::new();
    Agent::new(&sandbox, "s").think(&mut sandbox.server(&[]), "The pool is full.");
    let agent = in_host(&sandbox, "gemini");
    let briefed =
        ["Fix it.", "<state_snapshot>a", "<state_snapshot>a", "<state_snapshot>b"].map(|text| {
            agent.send(
                "BeforeModel",
                json!({ "llm_request": { "messages": [{ "content": text }] } }),
            );
            let context = agent.context("AfterTool", json!({ "tool_name": "glob" }));
            context.is_some_and(|brief| brief.contains("The pool is full."))
        });
    assert_eq!(briefed, [false, true, false, true]);
}

#[test]
fn cursor_has_its_own_words() {
    let sandbox = gated(&["1"]);
    let identity = json!({ "conversation_id": "c", "workspace_roots": [sandbox.project()] });
    let agent = Agent { identity, ..in_host(&sandbox, "cursor") };
    let input = json!({ "thought": "The pool is full.", "nextThoughtNeeded": false });
    let output = sandbox.server(&[]).step(input.clone()).to_string();
    let step = json!({ "tool_name": "MCP:sequentialthinking", "tool_input": input.to_string(), "tool_output": output });
    let shell = json!({ "tool_name": "Shell" });
    let transcript = [
        ("sessionStart", json!({})),
        ("beforeSubmitPrompt", json!({})),
        ("preToolUse", shell.clone()),
        ("stop", json!({ "status": "aborted" })),
        ("stop", json!({ "status": "completed" })),
        ("preToolUse", step.clone()),
        ("postToolUse", step),
        ("preToolUse", shell.clone()),
        ("preCompact", json!({})),
        ("postToolUse", shell),
    ]
    .map(|(event, fields)| format!("{event}: {:.80}", agent.send(event, fields).to_string()));
    assert_snapshot!(transcript.join("\n"), @r#"
    sessionStart: {"additional_context":"seqthink: earlier work in this project, latest first. The
    beforeSubmitPrompt: {"continue":true}
    preToolUse: {"permission":"deny","agent_message":"seqthink: think first. Distinct steps so f
    stop: {}
    stop: {"followup_message":"seqthink: you stopped early. Distinct steps so far: 0 of 1.
    preToolUse: {}
    postToolUse: {}
    preToolUse: {}
    preCompact: {}
    postToolUse: {"additional_context":"seqthink: the chains that this conversation wrote to or r
    "#);
}
