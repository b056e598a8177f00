use insta::assert_snapshot;
use serde_json::json;

use super::{Agent, STEP, gated};
use crate::support::{Sandbox, stdout_of};

#[test]
fn it_is_off_until_set_and_then_leaves_no_files() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox, "s").with("prompt_id", "p");
    assert_eq!(agent.prompt(), None);
    assert!(!agent.is_denied("Bash") && !agent.is_sent_back());
    assert_eq!(sandbox.home().read_dir().unwrap().count(), 0);
}

#[test]
fn only_distinct_saved_steps_open_it() {
    let sandbox = gated(&["2"]);
    let (agent, server) = (Agent::new(&sandbox, "s"), &mut sandbox.server(&[]));
    assert_snapshot!(agent.prompt().unwrap(), @"seqthink: for each user prompt, record at least 2 distinct steps of reasoning with the sequentialthinking tool before you use any other tool or give your answer. Such tools are blocked until then.");
    agent.think(server, "The join is slow.");
    agent.step(server, json!({ "thought": " the JOIN  is slow.\n", "thoughtNumber": 2 }));
    let lost = json!({ "thought": "Lost.", "chainId": "ch_0123456789abcdef" });
    agent.call(server, "sequentialthinking", lost).unwrap_err();
    agent.call(server, "sequential_conclude", json!({ "conclusion": "No step." })).unwrap();
    agent.before(STEP, json!({ "thought": "The user refused this call." }));
    assert_snapshot!(agent.before("Bash", json!({})), @r#"{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"seqthink: think first. Distinct steps so far: 1 of 2. Record 1 more with sequentialthinking, then try again.","hookEventName":"PreToolUse"}}"#);
    agent.call(server, "sequential_think", json!({ "thought": "It lacks an index." })).unwrap();
    assert_eq!(agent.before("Bash", json!({})), json!({}));
    assert!(!agent.is_sent_back());
}

#[test]
fn it_counts_for_each_conversation_sub_agent_and_prompt() {
    let sandbox = gated(&["1"]);
    let server = &mut sandbox.server(&[]);
    let at = |prompt| Agent::new(&sandbox, "s").with("prompt_id", prompt);
    at("1").prompt();
    at("1").think(server, "One.");
    assert!(!at("1").is_denied("Bash"));
    assert!(Agent::new(&sandbox, "other").is_denied("Bash"));
    let child = |prompt| at(prompt).with("agent_id", "a");
    assert!(child("1").is_denied("Bash"));
    child("1").think(server, "One.");

    let woken = json!({ "prompt": "<task-notification>\nThe build is done." });
    assert_eq!(at("2").context("UserPromptSubmit", woken), None);
    assert!(!at("2").is_denied("Bash"));
    at("2").prompt();
    assert!(at("2").is_denied("Bash"));
    at("2").think(server, "Two.");
    assert!(at("3").is_denied("Bash"));
    assert!(!child("3").is_denied("Bash"));
}

#[test]
fn sub_agents_on_one_connection_get_their_own_chains() {
    let sandbox = Sandbox::new();
    let server = &mut sandbox.server(&[]);
    let agents = ["a", "b"].map(|id| Agent::new(&sandbox, "s").with("agent_id", id));
    let mut round = |number: u32| {
        let step = json!({ "thought": format!("Step {number}."), "thoughtNumber": number, "totalThoughts": 2 });
        agents.each_ref().map(|agent| agent.step(server, step.clone()))
    };
    let (first, second) = (round(1), round(2));
    assert_ne!(first[0]["chainId"], first[1]["chainId"]);
    for (first, second) in first.iter().zip(&second) {
        assert_eq!((&second["chainId"], second.get("notices")), (&first["chainId"], None));
    }
}

#[test]
fn an_early_stop_is_sent_back_three_times_a_prompt() {
    let sandbox = gated(&["1"]);
    let agent = Agent::new(&sandbox, "s");
    for _ in 0..2 {
        agent.prompt();
        assert_eq!([(); 4].map(|()| agent.is_sent_back()), [true, true, true, false]);
    }
    let child = Agent::new(&sandbox, "s").with("agent_id", "a");
    assert_eq!(child.send("SubagentStop", json!({ "agent_type": "" })), json!({}));
    assert_eq!(child.send("SubagentStop", json!({ "agent_type": "Plan" }))["decision"], "block");
}

#[test]
fn it_gives_way_after_ten_denials_until_the_next_step() {
    let sandbox = gated(&["2"]);
    let agent = Agent::new(&sandbox, "s");
    assert!((0..10).all(|_| agent.is_denied("Bash")));
    assert_snapshot!(agent.before("Bash", json!({})), @r#"{"systemMessage":"seqthink: the gate gave way after 10 denials with no step between them. This agent may lack the sequentialthinking tool; run seqthink doctor."}"#);
    assert!(!agent.is_denied("Bash") && !agent.is_sent_back());
    agent.think(&mut sandbox.server(&[]), "I have it after all.");
    assert!(agent.is_denied("Bash"));
}

#[test]
fn the_scope_decides_which_tools_wait() {
    for (scope, holds_reads) in [("all", true), ("writes", false)] {
        let sandbox = gated(&["1", "--scope", scope]);
        let agent = Agent::new(&sandbox, "s");
        for tool in ["ToolSearch", "StructuredOutput", STEP, "mcp__my-notes__sequential_search"] {
            assert!(!agent.is_denied(tool), "{tool}");
        }
        for tool in ["Bash", "Edit", "Agent", "mcp__files__Read", "mcp__sequential-thinking__rm"] {
            assert!(agent.is_denied(tool), "{tool}");
        }
        assert_eq!(agent.is_denied("Read"), holds_reads);
    }
}

#[test]
fn a_tool_call_inside_a_step_waits_like_any_action() {
    let sandbox = gated(&["1"]);
    let agent = Agent::new(&sandbox, "s");
    let refusal = |field: &str, call| {
        let input = json!({ "thought": "Run it.", field: call });
        let reply = agent.before("mcp__seqthink__interleaved-thinking", input);
        reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().map(str::to_owned)
    };
    assert!(
        refusal("toolCall", json!({ "toolName": "run" })).unwrap().contains("with no toolCall")
    );
    assert!(refusal("tool_call", json!(r#"{"name": "ToolSearch"}"#)).is_some());
    assert_eq!(refusal("toolCall", json!("none")), None);
    agent.think(&mut sandbox.server(&[]), "Plan.");
    assert_eq!(refusal("toolCall", json!({ "toolName": "run" })), None);
}

#[test]
fn parallel_hooks_lose_no_step() {
    let sandbox = gated(&["17"]);
    let agent = &Agent::new(&sandbox, "s");
    std::thread::scope(|scope| {
        for number in 1..=16 {
            let input = json!({ "thought": format!("Step {number}.") });
            let reply = json!({ "thoughtNumber": number, "chainId": "c" });
            let fields = json!({ "tool_name": STEP, "tool_input": input, "tool_response": reply });
            scope.spawn(move || agent.send("PostToolUse", fields));
        }
    });
    assert!(agent.before("Bash", json!({})).to_string().contains("16 of 17"));
}

#[test]
fn the_variable_outranks_the_project_and_other_projects_are_untouched() {
    let sandbox = gated(&["1"]);
    let elsewhere = sandbox.write("elsewhere/file", "").with_file_name("");
    let is_denied = |folder: &std::path::Path, variable, value: &str| {
        let agent = Agent::new(&sandbox, "s").with("cwd", folder.to_str().unwrap());
        Agent { variables: vec![(variable, value.into())], ..agent }.is_denied("Bash")
    };
    assert!(is_denied(&sandbox.project(), "SEQTHINK_THOUGHTS", ""));
    assert!(!is_denied(&sandbox.project(), "SEQTHINK_THOUGHTS", "0"));
    assert!(!is_denied(&elsewhere, "SEQTHINK_THOUGHTS", ""));
    assert!(is_denied(&elsewhere, "SEQTHINK_THOUGHTS", " 2 "));
    assert!(is_denied(&elsewhere, "CLAUDE_PROJECT_DIR", sandbox.project().to_str().unwrap()));
}

#[test]
fn the_command_shows_and_changes_the_setting() {
    let sandbox = Sandbox::new();
    let config = "[projects.shop] # ours\nthoughts = 9 # plenty\n";
    let path = sandbox.write("home/.config/seqthink/config.toml", config);
    assert_snapshot!(sandbox.run(&["gate"]), @"The gate is off in app.");
    assert_snapshot!(sandbox.run(&["gate", "3", "--scope", "writes", "--project", "shop"]), @r"
    In shop, agents record 3 steps for each prompt before they use any tool that is not read-only.
    This holds in hosts whose hooks seqthink setup has installed.
    ");
    assert_snapshot!(std::fs::read_to_string(&path).unwrap(), @r#"
    [projects.shop] # ours
    thoughts = 3 # plenty
    gate_scope = "writes"
    "#);
    assert_snapshot!(stdout_of(sandbox.command(&["gate", "0"]).env("SEQTHINK_THOUGHTS", "2")), @r"
    The gate is off in app.
    SEQTHINK_THOUGHTS=2 overrides this where it is set.
    ");
    for bad in ["-1", "1.5", "1001", "many"] {
        assert!(sandbox.fail(&["gate", bad]).contains("not a whole number from 0 to 1000"));
    }
    assert!(sandbox.fail(&["gate", "1", "--scope", "reads"]).contains("all or writes"));
}

#[test]
fn the_command_says_so_where_another_section_wins() {
    let sandbox = Sandbox::new();
    let config = format!("[projects.{}]\nthoughts = 9\n", json!(sandbox.project()));
    sandbox.write("home/.config/seqthink/config.toml", config);
    stdout_of(sandbox.program("git").args(["init", "-q"]));
    assert!(sandbox.fail(&["gate", "1"]).contains("overrides that"));
}
