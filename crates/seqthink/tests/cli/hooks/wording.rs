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

#[test]
fn cursor_finds_its_folder_and_has_the_model_pass_notices_on() {
    let sandbox = gated(&["1"]);
    let identity = json!({ "conversation_id": "c", "workspace_roots": ["/c:/Users/ann/app"] });
    let variables = vec![("CURSOR_PROJECT_DIR", sandbox.project().display().to_string())];
    let agent = Agent { identity, variables, ..in_host(&sandbox, "cursor") };
    let shell = |event| agent.send(event, json!({ "tool_name": "Shell" }));
    assert_eq!((0..20).take_while(|_| shell("preToolUse")["permission"] == "deny").count(), 10);
    let told = || shell("postToolUse")["additional_context"].as_str().map(str::to_owned);
    assert!(told().unwrap().contains("tell them once"));
    assert_eq!(told(), None);
    sandbox.write("home/.config/seqthink/config.toml", "thoughts = ");
    assert!(told().unwrap().contains("config.toml, line 1"));
}

#[test]
fn each_event_is_answered_by_its_own_hosts_hook_alone() {
    let sandbox = gated(&["1"]);
    let copilot = vec![("COPILOT_PROJECT_DIR", sandbox.project().display().to_string())];
    for (variables, event, field, expected) in [
        (copilot, "PreToolUse", "timestamp", vec!["copilot"]),
        (vec![], "PreToolUse", "timestamp", vec!["vscode"]),
        (vec![], "preToolUse", "cursor_version", vec![]),
    ] {
        let answers = |&host: &&'static str| {
            let agent = Agent { variables: variables.clone(), ..in_host(&sandbox, host) };
            agent.with(field, "1").send(event, json!({ "tool_name": "Bash" })) != json!({})
        };
        let hosts = ["claude-code", "copilot", "vscode"].into_iter();
        assert_eq!(hosts.filter(answers).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn vs_code_has_its_own_words() {
    let sandbox = gated(&["1"]);
    let agent = in_host(&sandbox, "vscode");
    let input = json!({ "thought": "The pool is full." });
    let output = sandbox.server(&[]).step(input.clone()).to_string();
    let step = json!({ "tool_name": "mcp_seqthink_sequentialthinking", "tool_input": input, "tool_response": output });
    assert!(agent.context("SessionStart", json!({})).unwrap().contains("1 distinct step"));
    assert!(agent.is_denied("run_in_terminal"));
    assert_eq!(agent.send("Stop", json!({}))["hookSpecificOutput"]["decision"], "block");
    assert_eq!(agent.send("PreToolUse", step.clone()), json!({}));
    agent.send("PostToolUse", step);
    assert!(!agent.is_denied("run_in_terminal"));
    agent.send("PreCompact", json!({}));
    let brief = agent.context("PostToolUse", json!({ "tool_name": "list_dir" }));
    assert!(brief.unwrap().contains("The pool is full."));
}
