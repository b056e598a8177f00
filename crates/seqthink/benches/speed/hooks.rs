//! A hook as a whole process, against the least that a hook written for Node.js could cost.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::corpus::Corpus;
use crate::measure::{duration, scaled, side_by_side, time, tool};
use crate::support::{Sandbox, stdout_of};

const ROUNDS: usize = 60;
const LARGE_STORE: (usize, u32) = (1_000, 100);

pub fn run() {
    println!("| Hook | Steps in the store | seqthink | Empty `node` | Ratio |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    let sandbox = Sandbox::new();
    make_repository(&sandbox);
    sandbox.run(&["gate", "1"]);
    compare(&sandbox, 0);
    let (chains, steps) = (scaled(LARGE_STORE.0) as u32, LARGE_STORE.1);
    Corpus::new(1).fill(&sandbox, "chain", chains, steps, 50);
    sandbox.run(&["index"]);
    compare(&sandbox, chains * steps);
    println!(
        "\nMedians of {} runs, in turns. The goal for a gate decision is 10x.",
        scaled(ROUNDS)
    );
}

/// Makes the project a Git repository, so that a hook has its usual work to tell which it is.
pub fn make_repository(sandbox: &Sandbox) {
    let commit = "-c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first";
    for arguments in ["init -q", commit] {
        stdout_of(sandbox.program("git").args(arguments.split(' ')));
    }
}

/// Microseconds that Node.js takes to do nothing.
pub fn empty_node(sandbox: &Sandbox) -> f64 {
    time(|| _ = stdout_of(sandbox.program(tool("node/bin/node")).args(["-e", ""])))
}

/// A hook for the first event of a conversation, which has been told nothing yet.
pub fn first_hook(sandbox: &Sandbox, mut event: Value) -> Command {
    event["session_id"] = fastrand::u64(..).to_string().into();
    event["cwd"] = json!(sandbox.project());
    let mut hook = sandbox.command(&["hook", "claude-code"]);
    // A slow hook must be timed, and not cut short.
    hook.env("SEQTHINK_HOOK_TIMEOUT", "600");
    hook.stdin(File::open(sandbox.write("event", event.to_string())).unwrap());
    hook
}

pub fn prompt_hook(sandbox: &Sandbox, prompt: &str) -> Command {
    first_hook(sandbox, json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt }))
}

/// What a hook tells the model. A hook that fails still succeeds, so its complaints are checked.
pub fn context(hook: &mut Command) -> String {
    let output = hook.output().unwrap();
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.stderr.is_empty() && reply["systemMessage"].is_null(), "{output:?}");
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

/// An event to time, after one that sets the scene, and text that its reply must have.
struct Case {
    name: &'static str,
    scene: PathBuf,
    event: PathBuf,
    expected: &'static str,
}

fn cases(sandbox: &Sandbox) -> [Case; 4] {
    let event = |file: &str, name: &str, mut fields: Value| {
        fields["hook_event_name"] = name.into();
        (fields["session_id"], fields["cwd"]) = ("bench".into(), json!(sandbox.project()));
        sandbox.write(file, fields.to_string())
    };
    let before = |file, tool, input| {
        event(file, "PreToolUse", json!({ "tool_name": tool, "tool_input": input }))
    };
    let prompt = event("prompt", "UserPromptSubmit", json!({ "prompt": "Fix it." }));
    let bash = before("bash", "Bash", json!({ "command": "cargo test" }));
    let write = before("write", "Write", json!({ "content": Corpus::new(2).text(200_000) }));
    let step = event(
        "step",
        "PostToolUse",
        json!({
            "tool_name": "mcp__seqthink__sequentialthinking",
            "tool_input": { "thought": Corpus::new(3).text(600) },
            "tool_response": json!({ "thoughtNumber": 1, "chainId": "chain-0" }).to_string(),
        }),
    );
    let case = |name, scene: &PathBuf, event: &PathBuf, expected| Case {
        name,
        scene: scene.clone(),
        event: event.clone(),
        expected,
    };
    [
        case("Gate decision: deny", &prompt, &bash, "deny"),
        case("Gate decision: pass", &step, &bash, "{}"),
        case("Gate decision: a 200 kB write", &step, &write, "{}"),
        case("Counting a step", &prompt, &step, "{}"),
    ]
}

fn compare(sandbox: &Sandbox, steps: u32) {
    let fed =
        |mut command: Command, event: &Path| stdout_of(command.stdin(File::open(event).unwrap()));
    let hook = |event: &Path| fed(sandbox.command(&["hook", "claude-code"]), event);
    let cases = cases(sandbox);
    let mut contenders: Vec<_> = [None].into_iter().chain(cases.iter().map(Some)).collect();
    let medians = side_by_side(&mut contenders, ROUNDS, |contender| match contender {
        None => empty_node(sandbox),
        Some(case) => {
            hook(&case.scene);
            time(|| assert!(hook(&case.event).contains(case.expected), "{}", case.name))
        }
    });
    let node = medians[0];
    for (case, &ours) in cases.iter().zip(&medians[1..]) {
        println!(
            "| {} | {steps} | {} | {} | {:.1}x |",
            case.name,
            duration(ours),
            duration(node),
            node / ours
        );
    }
}
