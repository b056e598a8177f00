use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::{Agent, gated, hook};
use crate::support::{Sandbox, eventually};

const CONVERSATIONS: &str = "home/.local/share/seqthink/conversations";

#[track_caller]
fn assert_goes_ahead(reply: &Value, cause: &str) {
    assert_eq!(reply.as_object().unwrap().len(), 1, "{reply}");
    assert!(reply["systemMessage"].as_str().unwrap().contains(cause), "{reply}");
}

fn files(sandbox: &Sandbox) -> Vec<PathBuf> {
    sandbox.path(CONVERSATIONS).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_bad_event_lets_the_action_go_ahead_and_tells_the_user() {
    let sandbox = gated(&["1"]);
    for (event, cause) in [
        ("", "not valid JSON"),
        ("{\"session_id\":", "not valid JSON"),
        ("[]", "no hook_event_name"),
        (r#"{"hook_event_name": "Stop"}"#, "no session_id"),
        (r#"{"hook_event_name": "PreToolUse", "session_id": "s"}"#, "no tool_name"),
        (&" ".repeat((64 << 20) + 1), "over the limit of 64 MiB"),
    ] {
        assert_goes_ahead(&hook(sandbox.command(&["hook", "codex"]), event), cause);
    }
    assert_eq!(Agent::new(&sandbox, "s").send("Notification", json!({})), json!({}));
}

#[test]
fn odd_but_valid_events_are_still_gated() {
    let sandbox = gated(&["1"]);
    let event = "\u{feff}{\"hook_event_name\": \"PreToolUse\",\r\n\"session_id\": \"../../s\", \
        \"tool_name\": \"apply_patch\", \"tool_input\": \"cut \\ud83d\"}\r\n";
    let reply = hook(sandbox.command(&["hook", "codex"]), event);
    assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "deny");
    assert_eq!(files(&sandbox).len(), 1);
}

#[test]
fn a_whole_event_is_answered_though_its_pipe_stays_open() {
    let sandbox = gated(&["1"]);
    let mut command = sandbox.command(&["hook", "codex"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let start = r#"{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "shell""#;
    let text = r#"\ud83d \"}"#.repeat(20_000);
    write!(pipe, "\u{feff}{start}, \"tool_input\": {{\"text\": \"{text}\"}}}}").unwrap();
    eventually("the hook to end", || child.try_wait().unwrap());
    let reply: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "deny");
}

#[test]
fn the_fuzzers_seeds_fail_no_hook() {
    let sandbox = gated(&["2"]);
    let seeds = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds/hook");
    for seed in seeds.read_dir().unwrap() {
        for event in std::fs::read_to_string(seed.unwrap().path()).unwrap().lines() {
            for host in ["claude-code", "codex", "gemini", "cursor", "vscode", "opencode", "omp"] {
                let reply = hook(sandbox.command(&["hook", host]), event).to_string();
                assert!(!reply.contains("the hook failed"), "{host}: {event}: {reply}");
            }
        }
    }
}

#[test]
fn bad_settings_let_the_action_go_ahead() {
    let sandbox = gated(&["1"]);
    let bash =
        |variables| Agent { variables, ..Agent::new(&sandbox, "s") }.before("Bash", json!({}));
    assert_goes_ahead(&bash(vec![("SEQTHINK_THOUGHTS", "three".into())]), "SEQTHINK_THOUGHTS");
    sandbox.write(CONVERSATIONS, "not a folder");
    assert_goes_ahead(&bash(vec![]), "cannot write");
    sandbox.write("home/.config/seqthink/config.toml", "thoughts = ");
    assert_goes_ahead(&bash(vec![]), "config.toml, line 1");
    // Hosts take status 2 as an order to block.
    let status =
        sandbox.command(&["hook", "codex"]).env("SEQTHINK_ZERODB", "?").output().unwrap().status;
    assert_eq!(status.code(), Some(1));
}

#[test]
fn a_broken_store_costs_the_brief_and_not_the_gate() {
    let sandbox = gated(&["1"]);
    sandbox.write(sandbox.store(), "not a database, though long enough to be taken for one");
    let agent = Agent::new(&sandbox, "s");
    let reply = agent.send("UserPromptSubmit", json!({ "prompt": "Fix it." }));
    assert!(reply["hookSpecificOutput"].to_string().contains("1 distinct step"), "{reply}");
    assert!(agent.is_denied("Bash") && agent.is_sent_back());
    let reply = agent.send("SessionStart", json!({ "source": "compact" }));
    assert!(reply["systemMessage"].as_str().unwrap().contains("seqthink.db"), "{reply}");
    assert!(reply["hookSpecificOutput"].to_string().contains("1 distinct step"), "{reply}");
}

#[test]
fn damaged_files_start_afresh() {
    let sandbox = gated(&["1"]);
    let (agent, server) = (Agent::new(&sandbox, "s"), &mut sandbox.server(&[]));
    agent.think(server, "One.");
    files(&sandbox).iter().for_each(|path| std::fs::write(path, b"{\"cut\xff").unwrap());
    assert!(agent.is_denied("Bash"));
    agent.think(server, "Two.");
    assert!(!agent.is_denied("Bash"));
    let brief = agent.context("SessionStart", json!({ "source": "compact" }));
    assert!(brief.unwrap().contains(r#"Step 2: "Two.""#));
}

#[test]
fn files_are_private_hold_no_text_and_expire() {
    let sandbox = gated(&["1"]);
    let server = &mut sandbox.server(&[]);
    let (old, recent) = (Agent::new(&sandbox, "old"), Agent::new(&sandbox, "recent"));
    old.think(server, "Private words.");
    let long_ago = SystemTime::now() - Duration::from_secs(31 * 24 * 60 * 60);
    let old_files = files(&sandbox);
    for path in &old_files {
        assert!(!std::fs::read_to_string(path).unwrap().to_lowercase().contains("private"));
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0);
        File::options().write(true).open(path).unwrap().set_modified(long_ago).unwrap();
    }
    recent.think(server, "More words.");
    recent.send("SessionStart", json!({}));
    assert_eq!(old_files.iter().map(|path| path.exists()).collect::<Vec<_>>(), [false; 2]);
    assert!(!recent.is_denied("Bash"));
}
