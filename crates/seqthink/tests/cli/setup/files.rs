//! Users' files come back as they were, however they were saved.

use super::*;

const JSON: &str = r#"// My settings
{
    "theme": "dark", // for the evening
    "size": 1.50,
    "id": 123456789012345678901234567890,
    "name": "caf\u00e9",
    "cut": ["\ud83d", "\uDE00\ud83d\ud83d\ude00", "\\ud83d"],
    "mcpServers": {
        /* the tracker */
        "tracker": { "command": "tracker", "args": [] }
    },
    "hooks": {
        "BeforeTool": [
            // lint first
            { "matcher": "write_file", "hooks": [{ "type": "command", "command": "lint" }] }
        ],
        "SessionEnd": []
    }
}
"#;

const TOML: &str = r#"# My settings
model = "o9"   # the big one
since = 2026-01-02

# The tracker
[mcp_servers.tracker]
command = 'tracker'

[profiles.fast]
model = "mini"
# The end
"#;

fn as_saved(clean: &str) -> [String; 4] {
    let crlf = clean.replace('\n', "\r\n");
    [clean.into(), format!("\u{feff}{crlf}"), crlf, clean.replace("    ", "\t")]
}

#[test]
fn setup_only_adds_and_remove_gives_back_every_byte() {
    let trailing_commas = JSON.replace("[] }\n", "[] },\n").replace("    }\n}", "    },\n}");
    let files = [
        ("gemini", GEMINI, JSON),
        ("gemini", GEMINI, &trailing_commas),
        ("codex", CODEX_SERVERS, TOML),
    ];
    for (host, file, clean) in files {
        for saved in as_saved(clean) {
            let sandbox = Sandbox::new();
            sandbox.write(file, &saved);
            sandbox.run(&["setup", host]);
            let edited = text(&sandbox, file);
            assert!(edited.replace(r"\\", r"\").contains(BINARY));
            let mut rest = edited.chars();
            assert!(saved.chars().all(|wanted| rest.any(|c| c == wanted)), "{edited}");
            if saved.contains('\r') {
                assert_eq!(edited.matches('\n').count(), edited.matches("\r\n").count());
            }
            sandbox.run(&["setup", host, "--remove"]);
            assert_eq!(text(&sandbox, file), saved);
        }
    }
}

#[test]
fn every_way_to_write_a_toml_table_is_added_to() {
    for saved in [
        "mcp_servers = { tracker = { command = \"tracker\" } }\n",
        "mcp_servers.tracker.command = \"tracker\"\n",
        "[mcp_servers]\ntracker = { command = \"tracker\" }\n",
        "[mcp_servers.tracker]\ncommand = \"tracker\"",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(CODEX_SERVERS, saved);
        let before = values(&sandbox, CODEX_SERVERS);
        sandbox.run(&["setup", "codex"]);
        assert_eq!(values(&sandbox, CODEX_SERVERS)["mcp_servers"]["seqthink"]["command"], BINARY);
        sandbox.run(&["setup", "codex", "--remove"]);
        assert_eq!(values(&sandbox, CODEX_SERVERS), before);
    }
}

#[test]
fn a_comment_outlives_our_entry() {
    let commented = r#"{
  "mcpServers": {
    // "old": {}
  },
  "hooks": {
    "BeforeTool": [
      // {}
    ]
  }
}"#;
    let sandbox = Sandbox::new();
    sandbox
        .write(CODEX_SERVERS, "# model = \"o9\"\n[mcp_servers.seqthink]\ncommand = \"seqthink\"\n");
    sandbox.write(GEMINI, commented);
    sandbox.run(&["setup", "gemini"]);
    for host in ["codex", "gemini"] {
        sandbox.run(&["setup", host, "--remove"]);
    }
    assert_eq!(text(&sandbox, CODEX_SERVERS), "# model = \"o9\"\n");
    assert_eq!(text(&sandbox, GEMINI), commented);
}

#[test]
fn an_empty_or_odd_file_is_filled_in() {
    for saved in [
        "",
        "\n\n",
        "// nothing yet",
        "{}",
        r#"{"mcpServers":null}"#,
        r#"{"mcpServers":{"a":{}},"mcpServers":{}}"#,
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(GEMINI, saved);
        sandbox.run(&["setup", "gemini"]);
        assert_eq!(
            values(&sandbox, GEMINI)["mcpServers"]["seqthink"]["command"],
            BINARY,
            "{saved}"
        );
    }
}

#[test]
fn one_bad_file_stops_every_write() {
    let cases: [(&str, &str, &[u8], &str); 8] = [
        (
            "claude-code",
            CLAUDE_HOOKS,
            b"{\n\"key\": \"hunter2\"\n\"b\": 2}",
            "settings.json, line ",
        ),
        (
            "claude-code",
            CLAUDE_HOOKS,
            br#"{"hooks": {"Stop": "hunter2"}}"#,
            "hooks.Stop is not a list",
        ),
        ("claude-code", CLAUDE_HOOKS, br#"{"hooks": []}"#, "\"hooks\" is no table"),
        ("claude-code", CLAUDE_SERVERS, b"[]", "expected an object"),
        ("claude-code", CLAUDE_SERVERS, b"\xff\xfe{\0}\0", "not saved as UTF-8"),
        ("codex", CODEX_SERVERS, b"a = 1\nkey = \"hunter2", "config.toml, line 2"),
        ("codex", CODEX_HOOKS, b"{", "hooks.json, line 1"),
        ("opencode", "home/.config/opencode/plugins/seqthink.ts", b"// mine", "will not overwrite"),
    ];
    for (host, file, content, cause) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(file, content);
        let before = tree(&sandbox);
        let error = sandbox.fail(&["setup", host, "--agent", "ada"]);
        assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
        assert_eq!(tree(&sandbox), before);
    }
}

#[test]
fn a_write_that_fails_undoes_the_others() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE_SERVERS, "{\"theme\": \"dark\"}");
    sandbox.write("home/.claude", "a file where the folder should be");
    let before = tree(&sandbox);
    assert!(sandbox.fail(&["setup", "claude-code"]).contains("nothing was changed: cannot write"));
    assert_eq!(tree(&sandbox), before);
}

#[test]
fn only_our_own_hooks_are_changed_or_removed() {
    let sandbox = Sandbox::new();
    let hook = |command| json!({ "type": "command", "command": command, "timeout": 5 });
    let theirs = [
        hook("lint"),
        hook("seqthink hook claude-code | tee log"),
        hook("echo seqthink hook claude-code"),
        hook("seqthink brief"),
    ];
    let mixed =
        [&[hook("SEQTHINK_THOUGHTS=3 /old/seqthink hook claude-code")], &theirs[..]].concat();
    sandbox.write(CLAUDE_HOOKS, json!({ "hooks": { "Stop": [{ "hooks": mixed }] } }).to_string());

    sandbox.run(&["setup", "claude-code"]);
    let stop = values(&sandbox, CLAUDE_HOOKS)["hooks"]["Stop"].take();
    assert_eq!((stop.as_array().unwrap().len(), &stop[0]["hooks"][0]["timeout"]), (1, &json!(5)));
    let words = shlex::split(stop[0]["hooks"][0]["command"].as_str().unwrap()).unwrap();
    assert_eq!(words, ["env", "SEQTHINK_THOUGHTS=3", &with_slashes(BINARY), "hook", "claude-code"]);

    sandbox.run(&["setup", "claude-code", "--remove"]);
    assert_eq!(
        values(&sandbox, CLAUDE_HOOKS),
        json!({ "hooks": { "Stop": [{ "hooks": theirs }] } })
    );
}

#[test]
fn opencode_keeps_the_file_that_the_user_has() {
    let (sandbox, file) = (Sandbox::new(), "home/.config/opencode/opencode.jsonc");
    sandbox.write(file, "// mine\n{}");
    sandbox.run(&["setup", "opencode"]);
    assert_eq!(
        values(&sandbox, file)["mcp"]["seqthink"],
        json!({ "type": "local", "command": [BINARY] })
    );
    assert!(!sandbox.path("home/.config/opencode/opencode.json").exists());
}

#[cfg(unix)]
#[test]
fn a_linked_file_keeps_its_link_and_mode_and_a_read_only_one_is_refused() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let real = sandbox.write("dotfiles/claude.json", "{}");
    std::os::unix::fs::symlink(&real, sandbox.path(CLAUDE_SERVERS)).unwrap();
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o444)).unwrap();
    assert!(sandbox.fail(&["setup", "claude-code"]).contains("is read-only"));

    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    sandbox.run(&["setup", "claude-code"]);
    assert!(text(&sandbox, "dotfiles/claude.json").contains(BINARY));
    sandbox.run(&["setup", "claude-code", "--remove"]);
    assert!(sandbox.path(CLAUDE_SERVERS).is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_file_not_yet_made_stays_a_link() {
    let sandbox = Sandbox::new();
    let (link, real) = (sandbox.path(CLAUDE_SERVERS), sandbox.path("claude.json"));
    std::os::unix::fs::symlink("../claude.json", &link).unwrap();
    std::os::unix::fs::symlink("../claude.json", sandbox.path("app/.mcp.json")).unwrap();
    let error = sandbox.fail(&["setup", "claude-code", "--scope", "project"]);
    assert!(error.contains(".mcp.json links to no file") && !real.exists(), "{error}");

    let obstacle = sandbox.write("home/.claude", "a file where the folder should be");
    sandbox.fail(&["setup", "claude-code"]);
    assert!(link.is_symlink() && !real.exists());

    std::fs::remove_file(obstacle).unwrap();
    sandbox.run(&["setup", "claude-code"]);
    assert!(link.is_symlink() && text(&sandbox, "claude.json").contains(BINARY));
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_owner() {
    use std::os::unix::fs::MetadataExt;

    let sandbox = Sandbox::new();
    let file = sandbox.write(CLAUDE_SERVERS, "{}");
    if let Err(error) = std::os::unix::fs::chown(&file, Some(1234), Some(5678)) {
        eprintln!("Only root can give the file to another user, so it stays ours: {error}");
    }
    let owner = || file.metadata().map(|it| (it.uid(), it.gid())).unwrap();
    let before = owner();
    sandbox.run(&["setup", "claude-code"]);
    assert!(text(&sandbox, CLAUDE_SERVERS).contains(BINARY));
    assert_eq!(owner(), before);
}

#[test]
fn a_change_that_the_host_makes_under_its_lock_is_kept() {
    let sandbox = Sandbox::new();
    let lock = sandbox.path("home/.claude.json.lock");
    sandbox.write(CLAUDE_SERVERS, r#"{"runs": 0}"#);
    std::fs::create_dir(&lock).unwrap();
    let mut command = sandbox.command(&["setup", "claude-code"]);
    let mut setup = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    // Time for setup to read the file. The outcome must be the same if it has not.
    std::thread::sleep(std::time::Duration::from_millis(500));
    let rewritten = sandbox.write("home/rewritten", r#"{"runs": 1}"#);
    std::fs::rename(rewritten, sandbox.path(CLAUDE_SERVERS)).unwrap();
    std::fs::remove_dir(&lock).unwrap();

    assert!(setup.wait().unwrap().success() && !lock.exists());
    let both = values(&sandbox, CLAUDE_SERVERS);
    assert_eq!(both["runs"], 1);
    assert_eq!(both["mcpServers"]["seqthink"]["command"], BINARY);
}

#[cfg(unix)]
#[test]
fn a_lock_left_by_a_crash_is_taken_over() {
    let sandbox = Sandbox::new();
    let lock = sandbox.path("home/.claude.json.lock");
    std::fs::create_dir(&lock).unwrap();
    std::fs::File::open(&lock).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    sandbox.run(&["setup", "claude-code"]);
    assert!(!lock.exists());
}
