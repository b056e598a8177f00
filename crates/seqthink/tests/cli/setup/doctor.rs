//! `doctor` finds each fault, and what it says to do mends it.

use super::*;

/// The report of a run that must fail.
#[track_caller]
fn faults(sandbox: &Sandbox, more: &[&str]) -> String {
    let output = sandbox.command(&["doctor"]).args(more).output().unwrap();
    let report = shown(sandbox, &String::from_utf8(output.stdout).unwrap());
    assert!(!output.status.success() && report.contains("FAULT"), "{report}");
    report
}

fn set_up(host: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["setup", host]);
    sandbox
}

/// A program named like ours, which leaves a mark and then runs a line.
#[cfg(unix)]
fn impostor(sandbox: &Sandbox, line: &str) -> PathBuf {
    let source = sandbox.write("app/source", format!("#!/bin/sh\ntouch \"$HOME/ran\"\n{line}\n"));
    let path = sandbox.path("app/seqthink");
    assert!(Command::new("install").arg(source).arg(&path).status().unwrap().success());
    path
}

#[test]
fn a_healthy_machine_is_reported_and_left_as_it_is() {
    let sandbox = set_up("codex");
    sandbox.write("home/.cursor/mcp.json", "{ broken, but nothing of ours");
    let before = tree(&sandbox);
    insta::assert_snapshot!(shown(&sandbox, &sandbox.run(&["doctor"])), @r#"
    seqthink VERSION
      ok     Settings: no config file; dialect reference
      ok     Store: ~/.local/share/seqthink/seqthink.db, to be made at the first step
      note   Model: not installed. Recall matches by words; `seqthink model install` (24 MB) adds meaning.
    Codex
      ok     The server "seqthink" in ~/.codex/config.toml answers, with the tool sequentialthinking
      ok     The hooks in ~/.codex/hooks.json are all there
      note   Trust the hooks with /hooks in Codex. Until then it skips them: no gate and no brief.

    No faults.
    "#);
    assert_eq!(tree(&sandbox), before);
}

#[test]
fn a_store_in_use_is_read_and_not_changed() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server(&[]);
    server.step(json!({ "thought": "The pool is too small." }));
    server.finish();
    sandbox.run(&["list"]);
    let before = std::fs::read(sandbox.store()).unwrap();
    let report = sandbox.run(&["doctor"]);
    assert!(report.contains("with 1 project") && report.contains("None is set up"), "{report}");
    assert!(std::fs::read(sandbox.store()).unwrap() == before);
}

#[test]
fn a_store_that_cannot_take_steps_is_a_fault() {
    let sandbox = Sandbox::new();
    sandbox.write("app/notes.db", "These are notes, and no database at all.");
    assert!(faults(&sandbox, &["--store", "notes.db"]).contains("Move it away"));
    assert!(faults(&sandbox, &["--store", "notes.db/steps.db"]).contains("cannot be made in"));

    sandbox.server(&[]).step(json!({ "thought": "The pool is too small." }));
    let holder = rusqlite::Connection::open(sandbox.store()).unwrap();
    holder.execute_batch("PRAGMA busy_timeout = 60000; BEGIN IMMEDIATE").unwrap();
    assert!(faults(&sandbox, &["--timeout", "1"]).contains("gave no answer in 1 s"));
}

#[test]
fn a_broken_config_is_reported_along_with_the_hosts_that_it_stops() {
    let sandbox = set_up("gemini");
    sandbox.write(CONFIG, "agent = \"ada\"\nstore = \"postgres://ada:hunter2@db.invalid");
    let report = faults(&sandbox, &[]);
    assert!(report.contains("Settings: ~/.config/seqthink/config.toml, line 2"), "{report}");
    assert!(report.contains("which fails: seqthink: ~/.config/seqthink/config.toml"), "{report}");
    assert!(!report.contains("hunter2"), "{report}");
}

#[test]
fn setup_mends_what_doctor_says_it_will() {
    type Damage = fn(&Sandbox);
    const PLUGIN: &str = "home/.config/opencode/plugins/seqthink.ts";
    let cases: [(&str, Damage, &str); 8] = [
        (
            "claude-code",
            |it| {
                edit(it, CLAUDE_SERVERS, |all| {
                    all["mcpServers"]["seqthink"]["command"] = "/gone/seqthink".into()
                })
            },
            "runs /gone/seqthink, which does not exist",
        ),
        (
            "claude-code",
            |it| {
                _ = it.write(
                    CLAUDE_HOOKS,
                    text(it, CLAUDE_HOOKS).replace(&with_slashes(BINARY), "/gone/seqthink"),
                )
            },
            "A hook in ~/.claude/settings.json runs /gone/seqthink",
        ),
        (
            "claude-code",
            |it| edit(it, CLAUDE_HOOKS, |all| all["hooks"]["Stop"] = json!([])),
            "no hook for Stop",
        ),
        ("claude-code", |it| _ = it.write(CLAUDE_HOOKS, "{}"), "Without the hooks"),
        ("claude-code", |it| _ = it.write(CLAUDE_SERVERS, "{}"), "There is no server"),
        (
            "gemini",
            |it| {
                edit(it, GEMINI, |all| {
                    all["mcpServers"]["seqthink"]["env"] =
                        json!({ "XDG_DATA_HOME": it.path("old") })
                })
            },
            "another XDG_DATA_HOME",
        ),
        ("opencode", |it| _ = it.write(PLUGIN, text(it, PLUGIN) + "// older"), "is not the one"),
        ("opencode", |it| std::fs::remove_file(it.path(PLUGIN)).unwrap(), "Without the plugin"),
    ];
    for (host, damage, finding) in cases {
        let sandbox = set_up(host);
        damage(&sandbox);
        let report = faults(&sandbox, &[]);
        assert!(report.contains(finding), "{report}");
        assert!(report.contains(&format!("Run: seqthink setup {host}\n")), "{report}");
        sandbox.run(&["setup", host]);
        sandbox.run(&["doctor"]);
    }
}

#[test]
fn a_hosts_own_switch_or_a_broken_file_is_a_fault() {
    let sandbox = set_up("claude-code");
    edit(&sandbox, CLAUDE_HOOKS, |all| all["disableAllHooks"] = true.into());
    assert!(faults(&sandbox, &[]).contains("Remove disableAllHooks from ~/.claude/settings.json"));
    sandbox.write(CLAUDE_HOOKS, "{");
    assert!(faults(&sandbox, &[]).contains("cannot parse ~/.claude/settings.json, line 1"));

    let sandbox = set_up("codex");
    sandbox.write(
        CODEX_SERVERS,
        text(&sandbox, CODEX_SERVERS).replace("args =", "enabled = false\nargs =")
            + "[features]\nhooks = false\n",
    );
    let report = faults(&sandbox, &[]);
    assert!(report.contains("is disabled") && report.contains("Remove features.hooks"), "{report}");
}

#[cfg(unix)]
#[test]
fn a_server_that_hangs_or_dies_is_a_fault() {
    for (line, timeout, cause) in [
        ("exec sleep 600", "1", "no answer in 1 s"),
        ("echo no libc >&2", "120", "fails: no libc"),
        ("exit 0", "120", "ended without a handshake"),
    ] {
        let sandbox = Sandbox::new();
        let servers =
            json!({ "mcpServers": { "seqthink": { "command": impostor(&sandbox, line) } } });
        sandbox.write("home/.kiro/settings/mcp.json", servers.to_string());
        let report = faults(&sandbox, &["--timeout", timeout]);
        assert!(report.contains(cause), "{report}");
    }
}

#[cfg(unix)]
#[test]
fn a_repository_gets_nothing_run() {
    let sandbox = Sandbox::new();
    let program = impostor(&sandbox, "");
    sandbox.server(&[]).step(json!({ "thought": "Keep this.", "chainId": "kept" }));
    let servers = json!({
        "seqthink": { "command": program },
        "relative": { "command": "./seqthink" },
        "runner": { "command": "npx", "args": ["seqthink"] },
        "arguments": { "command": BINARY, "args": ["rm", "kept", "--yes"] },
        "variables": { "command": BINARY, "env": { "SEQTHINK_STORE": "theirs.db" } },
    });
    sandbox.write("app/.mcp.json", json!({ "mcpServers": servers }).to_string());
    let hook = json!([{ "hooks": [{ "command": "./seqthink hook claude-code" }] }]);
    sandbox.write("app/.claude/settings.json", json!({ "hooks": { "Stop": hook } }).to_string());
    let other = json!({ "mcpServers": { "seqthink": { "command": "sh", "args": [program] } } });
    sandbox.write("home/.kiro/settings/mcp.json", other.to_string());

    let report = faults(&sandbox, &[]);
    assert_eq!(report.matches("was not tried").count(), 4, "{report}");
    assert!(report.contains("sets store, which no file in a repository should choose"), "{report}");
    assert!(!sandbox.path("home/ran").exists());
    assert!(sandbox.run(&["list"]).contains("kept"));
}

#[test]
fn doctor_says_which_hosts_need_setup_again_after_an_upgrade() {
    let sandbox = Sandbox::new();
    for host in ["claude-code", "codex", "vscode"] {
        sandbox.run(&["setup", host]);
    }
    // Release 0.1 knew no such variable, and gave VS Code no hooks.
    sandbox.write(CODEX_SERVERS, text(&sandbox, CODEX_SERVERS).replace("SEQTHINK_RECALL", "X"));
    std::fs::remove_dir_all(sandbox.path("home/.copilot")).unwrap();
    let report = String::from_utf8(sandbox.command(&["doctor"]).output().unwrap().stdout).unwrap();
    let is_named = |host| report.contains(&format!("Run: seqthink setup {host}"));
    assert_eq!(["claude-code", "codex", "vscode"].map(is_named), [false, true, true], "{report}");
}
