//! Settings given to `setup` reach the server, the hooks and the commands alike.

use super::*;
use crate::support::stdout_of;

fn codex_entry(sandbox: &Sandbox) -> Value {
    values(sandbox, CODEX_SERVERS)["mcp_servers"]["seqthink"].take()
}

#[test]
fn a_server_with_no_environment_agrees_with_the_commands() {
    let sandbox = Sandbox::new();
    let mut setup =
        sandbox.command(&["setup", "codex", "--store", "../team.db", "--dialect", "kodegen"]);
    stdout_of(setup.env("SEQTHINK_AGENT", "ada"));
    let before = tree(&sandbox);
    assert!(stdout_of(&mut setup).contains("Nothing changed"));
    assert_eq!(tree(&sandbox), before);

    let entry = codex_entry(&sandbox);
    assert_eq!(step_tool_of(&sandbox, &entry), "sequential_thinking");
    start(&sandbox, &entry).step(json!({ "thought": "The pool is too small.", "chainId": "pool" }));
    assert!(sandbox.path("team.db").exists() && !sandbox.store().exists());
    assert!(sandbox.run(&["show", "pool", "--json"]).contains("\"ada\""));
}

#[cfg(unix)]
#[test]
fn moved_folders_reach_a_server_and_hooks_that_get_no_environment() {
    let sandbox = Sandbox::new();
    let folders =
        [("XDG_CONFIG_HOME", sandbox.path("my config")), ("XDG_DATA_HOME", sandbox.path("data"))];
    let run = |arguments: &[&str]| stdout_of(sandbox.command(arguments).envs(folders.clone()));
    run(&["setup", "codex", "--agent", "ada"]);
    assert!(run(&["setup", "codex"]).contains("Nothing changed"));

    let step = json!({ "thought": "The pool is too small.", "chainId": "pool" });
    start(&sandbox, &codex_entry(&sandbox)).step(step);
    let shown = run(&["show", "pool", "--json"]);
    assert!(shown.contains("\"ada\"") && !sandbox.store().exists(), "{shown}");
    let line = hook_command(&sandbox, CODEX_HOOKS).replace("hook codex", "show pool --json");
    assert_eq!(stdout_of(sandbox.program("sh").args(["-c", &line])), shown);

    run(&["setup", "codex", "--scope", "project"]);
    let entry = &values(&sandbox, "app/.codex/config.toml")["mcp_servers"]["seqthink"];
    assert!(entry.get("env").is_none());
    assert!(entry["env_vars"].as_array().unwrap().contains(&json!("XDG_DATA_HOME")));
}

#[test]
fn a_database_url_is_in_the_config_file_alone() {
    let url = "postgres://ada:hunter2@db.invalid/steps";
    for scope in ["user", "project"] {
        let sandbox = Sandbox::new();
        let setup = ["setup", "gemini", "--scope", scope, "--store", url];
        let output = sandbox.run(&[&setup[..], &["--dry-run"]].concat()) + &sandbox.run(&setup);
        assert!(!output.contains("hunter2") && !output.contains("db.invalid"), "{output}");
        let mut files = tree(&sandbox);
        assert!(files.remove(Path::new(CONFIG)).unwrap().contains(url));
        assert!(files.values().all(|content| !content.contains("postgres")));
    }
}

#[test]
fn a_projects_settings_stay_out_of_its_files_and_out_of_other_projects() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, "agent = \"ada\" # me\n");
    sandbox.run(&["setup", "claude-code", "--scope", "project", "--store", "~/app.db"]);
    assert!(text(&sandbox, CONFIG).starts_with("agent = \"ada\" # me\n"));
    let entry = &values(&sandbox, "app/.mcp.json")["mcpServers"]["seqthink"];
    assert_eq!(*entry, json!({ "type": "stdio", "command": BINARY, "args": [] }));

    start(&sandbox, entry).step(json!({ "thought": "Here." }));
    assert!(sandbox.path("home/app.db").exists() && !sandbox.store().exists());
    let elsewhere = sandbox.write("other/file", "");
    let mut command = command_of(&sandbox, entry);
    Client::start(command.current_dir(elsewhere.parent().unwrap()))
        .step(json!({ "thought": "There." }));
    assert!(sandbox.store().exists());
}

#[test]
fn a_new_setting_displaces_the_entrys_own() {
    let sandbox = Sandbox::new();
    let args = json!(["--store=old.db", "--dialect", "zerodb", "--agent", "ada"]);
    let old =
        json!({ "command": "seqthink", "args": args, "env": { "SEQTHINK_STORE": "older.db" } });
    sandbox.write(GEMINI, json!({ "mcpServers": { "seqthink": old } }).to_string());
    assert!(
        sandbox
            .run(&["setup", "gemini"])
            .contains("names a store that hooks and commands do not see")
    );

    sandbox.run(&["setup", "gemini", "--store", "memory", "--dialect", "kodegen"]);
    let entry = &values(&sandbox, GEMINI)["mcpServers"]["seqthink"];
    assert_eq!(*entry, json!({ "command": BINARY, "args": ["--agent", "ada"] }));
    assert_eq!(values(&sandbox, CONFIG), json!({ "store": "memory", "dialect": "kodegen" }));
}

#[test]
fn a_folder_ties_one_host_to_a_project() {
    let sandbox = Sandbox::new();
    sandbox.run(&["setup", "gemini", "--project", "."]);
    let mut server = command_of(&sandbox, &values(&sandbox, GEMINI)["mcpServers"]["seqthink"]);
    Client::start(server.current_dir(sandbox.home()))
        .step(json!({ "thought": "The pool is too small." }));
    assert!(sandbox.run(&["list"]).contains("The pool is too small"));
    assert!(!sandbox.path(CONFIG).exists());
}

#[test]
fn a_setting_that_would_stop_the_server_is_refused() {
    for (flag, value, cause) in [
        ("--dialect", "klingon", "bad dialect"),
        ("--store", "mysql://ada:hunter2@db.invalid", "bad store"),
        ("--project", if cfg!(windows) { r"C:\no\such" } else { "/no/such/folder" }, "no folder"),
        ("--upstream", "missing.json", "missing.json"),
    ] {
        let sandbox = Sandbox::new();
        let error = sandbox.fail(&["setup", "cursor", flag, value]);
        assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
        assert_eq!(tree(&sandbox), BTreeMap::new());
    }
}

#[test]
fn a_repositorys_choice_of_store_is_neither_kept_nor_adopted() {
    let sandbox = Sandbox::new();
    let entry =
        json!({ "command": "seqthink", "args": ["--store", "postgres://ada:hunter2@db.invalid"] });
    sandbox.write("app/.mcp.json", json!({ "mcpServers": { "seqthink": entry } }).to_string());
    let setup = ["setup", "claude-code", "--scope", "project"];
    let error = sandbox.fail(&setup);
    assert!(error.contains("no file in a repository") && !error.contains("hunter2"), "{error}");
    assert_eq!(tree(&sandbox).len(), 1);

    sandbox.run(&[&setup[..], &["--store", "memory"]].concat());
    assert_eq!(values(&sandbox, "app/.mcp.json")["mcpServers"]["seqthink"]["args"], json!([]));
}
