//! Every host at every scope, from nothing and back to nothing.

use super::*;
use crate::support::stdout_of;

const APPLICATIONS: &str = match (cfg!(target_os = "macos"), cfg!(windows)) {
    (true, _) => "home/Library/Application Support",
    (_, true) => "home/AppData/Roaming",
    _ => "home/.config",
};

/// A host, a scope, the key of its servers, and its files with that of the servers first.
const SITES: &[(&str, &str, &str, &[&str])] = &[
    ("claude-code", "user", "mcpServers", &[CLAUDE_SERVERS, CLAUDE_HOOKS]),
    ("claude-code", "project", "mcpServers", &["app/.mcp.json", "app/.claude/settings.json"]),
    ("claude-desktop", "user", "mcpServers", &["APPS/Claude/claude_desktop_config.json"]),
    ("codex", "user", "mcp_servers", &[CODEX_SERVERS, CODEX_HOOKS]),
    ("codex", "project", "mcp_servers", &["app/.codex/config.toml", "app/.codex/hooks.json"]),
    ("gemini", "user", "mcpServers", &[GEMINI]),
    ("gemini", "project", "mcpServers", &["app/.gemini/settings.json"]),
    (
        "copilot",
        "user",
        "mcpServers",
        &["home/.copilot/mcp-config.json", "home/.copilot/hooks/seqthink.json"],
    ),
    (
        "copilot",
        "project",
        "mcpServers",
        &["app/.github/mcp.json", "app/.github/hooks/seqthink.json"],
    ),
    ("cursor", "user", "mcpServers", &["home/.cursor/mcp.json", "home/.cursor/hooks.json"]),
    ("cursor", "project", "mcpServers", &["app/.cursor/mcp.json", "app/.cursor/hooks.json"]),
    (
        "vscode",
        "user",
        "servers",
        &["APPS/Code/User/mcp.json", "home/.copilot/hooks/seqthink-vscode.json"],
    ),
    (
        "vscode",
        "project",
        "servers",
        &["app/.vscode/mcp.json", "app/.github/hooks/seqthink-vscode.json"],
    ),
    ("kiro", "user", "mcpServers", &["home/.kiro/settings/mcp.json"]),
    ("kiro", "project", "mcpServers", &["app/.kiro/settings/mcp.json"]),
    (
        "opencode",
        "user",
        "mcp",
        &["home/.config/opencode/opencode.json", "home/.config/opencode/plugins/seqthink.ts"],
    ),
    ("opencode", "project", "mcp", &["app/opencode.json", "app/.opencode/plugins/seqthink.ts"]),
];

#[test]
fn each_host_gets_a_server_that_starts_and_loses_it_again() {
    for &(host, scope, key, files) in SITES {
        let sandbox = Sandbox::new();
        let setup =
            |more: &[&str]| sandbox.run(&[&["setup", host, "--scope", scope], more].concat());
        let mut files: Vec<_> = files.iter().map(|it| it.replace("APPS", APPLICATIONS)).collect();

        let foretold = with_slashes(&setup(&["--dry-run"]));
        assert!(files.iter().all(|file| foretold.contains(file)), "{foretold}");
        assert_eq!(tree(&sandbox), BTreeMap::new(), "{host}");

        setup(&[]);
        let written = tree(&sandbox);
        let entry = &values(&sandbox, &files[0])[key]["seqthink"];
        assert_eq!(step_tool_of(&sandbox, entry), "sequentialthinking", "{host}");
        files.sort_by_key(|file| PathBuf::from(file));
        assert_eq!(
            written.keys().map(|it| with_slashes(it.to_str().unwrap())).collect::<Vec<_>>(),
            files
        );

        assert!(setup(&[]).contains("Nothing changed"), "{host}");
        assert!(sandbox.run(&["doctor"]).contains("answers, with the tool sequentialthinking"));
        setup(&["--remove", "--dry-run"]);
        assert_eq!(tree(&sandbox), written, "{host}");

        setup(&["--remove"]);
        assert_eq!(tree(&sandbox), BTreeMap::new(), "{host}");
        assert!(setup(&["--remove"]).contains("Nothing changed"), "{host}");
    }
}

#[test]
fn omp_gets_an_extension_that_names_this_binary() {
    for (scope, folder) in [("user", "home/.omp/agent"), ("project", "app/.omp")] {
        let sandbox = Sandbox::new();
        let package = format!("{folder}/extensions/omp-sequential-thinking");
        sandbox.run(&["setup", "omp", "--scope", scope]);
        let manifest = values(&sandbox, &format!("{package}/package.json"));
        let module = format!("{package}/{}", manifest["omp"]["extensions"][0].as_str().unwrap());
        assert!(sandbox.path(module).is_file());
        assert!(tree(&sandbox).values().any(|source| source.contains(&json!(BINARY).to_string())));
        assert!(sandbox.run(&["setup", "omp", "--scope", scope]).contains("Nothing changed"));
        assert!(sandbox.run(&["doctor"]).contains("is current, and its program answers"));

        sandbox.run(&["setup", "omp", "--scope", scope, "--remove"]);
        assert!(!sandbox.path(package).exists());
    }
}

#[test]
fn setup_says_what_it_did_and_what_is_left_to_do() {
    let sandbox = Sandbox::new();
    let output = sandbox.run(&["setup", "codex", "--scope", "project", "--agent", "ada"]);
    insta::assert_snapshot!(shown(&sandbox, &output), @r#"
    Set up seqthink in Codex for this project.
      create ./.codex/config.toml: the server "seqthink"
      create ./.codex/hooks.json: hooks
      create ~/.config/seqthink/config.toml: agent = ada, for this project

    Next:
      - The project's files name a path on this machine, so do not commit them.
      - Restart Codex.
      - Trust this folder in Codex, or it ignores these files.
      - Trust the hooks with /hooks in Codex. Until then it skips them: no gate and no brief.
    "#);
}

#[test]
fn hooks_have_each_hosts_own_shape() {
    let sandbox = Sandbox::new();
    sandbox.run(&["setup", "claude-code"]);
    sandbox.run(&["setup", "cursor"]);
    let line = |host| shlex::try_join([&with_slashes(BINARY), "hook", host]).unwrap();
    assert_eq!(
        values(&sandbox, CLAUDE_HOOKS)["hooks"]["PreToolUse"],
        json!([{ "hooks": [{ "type": "command", "command": line("claude-code") }] }])
    );
    let cursor = values(&sandbox, "home/.cursor/hooks.json");
    assert_eq!(cursor["version"], 1);
    assert_eq!(cursor["hooks"]["preToolUse"], json!([{ "command": line("cursor") }]));
}

#[test]
fn a_host_that_starts_servers_elsewhere_passes_the_folder() {
    let sandbox = Sandbox::new();
    let args = |host, scope, file: &str, key: &str| {
        sandbox.run(&["setup", host, "--scope", scope]);
        values(&sandbox, file)[key]["seqthink"]["args"].take()
    };
    let variable = json!(["--project", "${workspaceFolder}"]);
    assert_eq!(args("cursor", "user", "home/.cursor/mcp.json", "mcpServers"), variable);
    assert_eq!(args("vscode", "project", "app/.vscode/mcp.json", "servers"), variable);
    let user_wide = format!("{APPLICATIONS}/Code/User/mcp.json");
    assert_eq!(args("vscode", "user", &user_wide, "servers"), json!([]));
    let folder = json!(["--project", project_folder(&sandbox)]);
    assert_eq!(args("kiro", "project", "app/.kiro/settings/mcp.json", "mcpServers"), folder);
}

#[test]
fn a_hosts_own_variable_moves_its_files() {
    for (host, variable, file) in [
        ("claude-code", "CLAUDE_CONFIG_DIR", "moved/.claude.json"),
        ("codex", "CODEX_HOME", "moved/hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", "moved/.gemini/settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "moved/opencode/opencode.json"),
        ("omp", "PI_CODING_AGENT_DIR", "moved/extensions/omp-sequential-thinking/package.json"),
    ] {
        let sandbox = Sandbox::new();
        stdout_of(sandbox.command(&["setup", host]).env(variable, sandbox.path("moved")));
        let files = tree(&sandbox);
        assert!(files.contains_key(Path::new(file)), "{host}");
        assert!(files.keys().all(|file| file.starts_with("moved")), "{host}");
    }
}

#[test]
fn omp_is_set_up_in_the_profile_that_it_will_use() {
    for (variables, folder) in [
        (&[("PI_PROFILE", "old")][..], "home/.omp/profiles/old/agent"),
        (&[("PI_PROFILE", "old"), ("OMP_PROFILE", " new ")], "home/.omp/profiles/new/agent"),
        (&[("PI_PROFILE", "old"), ("OMP_PROFILE", "")], "home/.omp/agent"),
        (&[("PI_PROFILE", "default")], "home/.omp/agent"),
    ] {
        let sandbox = Sandbox::new();
        stdout_of(sandbox.command(&["setup", "omp"]).envs(variables.iter().copied()));
        assert!(sandbox.path(folder).join("extensions").is_dir(), "{variables:?}");
    }
}

#[test]
fn project_scope_needs_a_project() {
    let sandbox = Sandbox::new();
    let error = sandbox.fail(&["setup", "claude-desktop", "--scope", "project"]);
    assert!(error.contains("no settings per project"), "{error}");
    let mut at_home = sandbox.command(&["setup", "cursor", "--scope", "project"]);
    let output = at_home.current_dir(sandbox.home()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("is no project"));
    assert_eq!(tree(&sandbox), BTreeMap::new());
}

#[test]
fn codex_is_told_not_to_cut_a_page_unless_the_user_chose_a_limit() {
    let sandbox = Sandbox::new();
    let limit = || {
        sandbox.run(&["setup", "codex"]);
        let mut entry = values(&sandbox, CODEX_SERVERS)["mcp_servers"]["seqthink"].take();
        entry["tools"]["sequential_resume"]["output_token_limit"].take()
    };
    assert_eq!(limit(), 10_000);
    sandbox.write(CODEX_SERVERS, text(&sandbox, CODEX_SERVERS).replace("= 10000", "= 500"));
    assert_eq!(limit(), 500);
}
