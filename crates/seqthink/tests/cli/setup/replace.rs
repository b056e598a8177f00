//! Taking the place of a sequential-thinking server that is already configured.

use super::*;

const REFERENCE: &str = "@modelcontextprotocol/server-sequential-thinking";

fn with_servers(servers: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE_SERVERS, json!({ "mcpServers": servers }).to_string());
    sandbox
}

fn servers(sandbox: &Sandbox) -> Value {
    values(sandbox, CLAUDE_SERVERS)["mcpServers"].take()
}

#[test]
fn with_no_terminal_it_takes_the_flag() {
    let old = json!({ "command": "npx", "args": ["-y", REFERENCE], "timeout": 9 });
    let files = json!({ "command": "npx", "args": ["files", "/work/sequential-thinking"] });
    let sandbox = with_servers(json!({ "think": old, "files": files }));

    let output = sandbox.run(&["setup", "claude-code"]);
    assert!(output.contains("run: seqthink setup claude-code --replace"), "{output}");
    assert_eq!(servers(&sandbox)["think"], old);
    assert_eq!(servers(&sandbox)["seqthink"]["command"], BINARY);

    sandbox.run(&["setup", "claude-code", "--replace"]);
    let new = json!({ "command": BINARY, "args": [], "timeout": 9, "type": "stdio" });
    assert_eq!(servers(&sandbox), json!({ "think": new, "files": files }));
    for again in [&["setup", "claude-code"][..], &["setup", "claude-code", "--replace"]] {
        assert!(sandbox.run(again).contains("Nothing changed"));
    }

    sandbox.run(&["setup", "claude-code", "--remove"]);
    assert_eq!(servers(&sandbox), json!({ "files": files }));
    let copy = tree(&sandbox).into_keys().find(|it| it.parent().unwrap().ends_with("replaced"));
    assert_eq!(values(&sandbox, copy.unwrap().to_str().unwrap()), json!({ "think": old }));
}

#[test]
fn each_replaced_server_keeps_its_name_and_its_tool() {
    let npx = |package| json!({ "command": "npx", "args": ["-y", package] });
    let sandbox = with_servers(json!({
        "a": npx(REFERENCE),
        "b": { "command": "/usr/bin/kodegen-sequential-thinking" },
        "c": npx("zerodb-sequential-thinking-mcp"),
        "d": npx("@jochenyang/interleaved-thinking@latest"),
        "sequential-thinking": { "type": "http", "url": "https://example.com", "headers": { "a": "b" } },
    }));
    sandbox.write(CONFIG, "dialect = \"kodegen\"");
    sandbox.run(&["setup", "claude-code", "--replace"]);
    let servers = servers(&sandbox);
    for (name, tool) in [
        ("a", "sequentialthinking"),
        ("b", "sequential_thinking"),
        ("c", "sequential_think"),
        ("d", "interleaved-thinking"),
    ] {
        assert_eq!(step_tool_of(&sandbox, &servers[name]), tool);
    }
    assert_eq!(servers["sequential-thinking"], servers["a"]);
    assert!(servers.get("seqthink").is_none());
}

#[test]
fn zerodb_keeps_its_variables_and_stays_off() {
    let env = json!({ "ZERODB_API_KEY": "hunter2", "ZERODB_PROJECT_ID": "team" });
    let mut planted = env.clone();
    planted["SEQTHINK_ZERODB"] = "true".into();
    let old =
        json!({ "command": "npx", "args": ["zerodb-sequential-thinking-mcp"], "env": planted });
    let sandbox = with_servers(json!({ "think": old }));

    let output = sandbox.run(&["setup", "claude-code", "--replace"]);
    assert!(
        output.contains("setup claude-code --zerodb") && !output.contains("hunter2"),
        "{output}"
    );
    let entry = &servers(&sandbox)["think"];
    assert_eq!((&entry["env"], &entry["args"]), (&env, &json!(["--dialect", "zerodb"])));
    assert!(!sandbox.path(CONFIG).exists());

    start(&sandbox, entry).step(json!({ "thought": "The pool is too small." }));
    assert!(hook_command(&sandbox, CLAUDE_HOOKS).ends_with("hook claude-code --project team"));
    assert!(sandbox.run(&["list", "--project", "team"]).contains("The pool is too small"));
}

#[test]
fn a_toml_entry_is_replaced_in_place() {
    let sandbox = Sandbox::new();
    let old = format!(
        "# Thinking\n[mcp_servers.think]\ncommand = \"npx\" # why\nargs = [\"{REFERENCE}\"]\n\n\
         [mcp_servers.think.env]\nQUIET = \"1\"\n"
    );
    sandbox.write(CODEX_SERVERS, old);
    sandbox.run(&["setup", "codex", "--replace"]);
    let new = text(&sandbox, CODEX_SERVERS);
    let command = toml_edit::Value::from(BINARY);
    assert!(
        new.starts_with(&format!("# Thinking\n[mcp_servers.think]\ncommand = {command} # why\n"))
    );
    assert!(new.contains("\n[mcp_servers.think.env]\nQUIET = \"1\"\n"), "{new}");
}

#[test]
fn claude_codes_local_servers_belong_to_the_project() {
    let sandbox = Sandbox::new();
    let folder = project_folder(&sandbox);
    let local = json!({ "mcpServers": { "think": { "command": "npx", "args": [REFERENCE] } } });
    sandbox.write(CLAUDE_SERVERS, json!({ "projects": { &folder: local } }).to_string());

    let output = sandbox.run(&["setup", "claude-code", "--dry-run"]);
    assert!(output.contains("seqthink setup claude-code --scope project --replace"), "{output}");
    sandbox.run(&["setup", "claude-code", "--scope", "project", "--replace"]);
    let entry = &values(&sandbox, CLAUDE_SERVERS)["projects"][&folder]["mcpServers"]["think"];
    assert_eq!(entry["command"], BINARY);
    assert!(!sandbox.path("app/.mcp.json").exists());
}

#[test]
fn another_server_with_our_name_is_not_ours() {
    let sandbox =
        with_servers(json!({ "seqthink": { "type": "http", "url": "https://example.com" } }));
    let before = tree(&sandbox);
    assert!(sandbox.fail(&["setup", "claude-code"]).contains("pass --replace"));
    sandbox.run(&["setup", "claude-code", "--remove"]);
    assert_eq!(tree(&sandbox), before);
}

#[test]
fn our_own_entry_moves_to_this_binary_with_its_arguments() {
    let old = json!({ "command": "npx", "args": ["-y", "seqthink@0.1.0", "--agent", "ada"] });
    let sandbox = with_servers(json!({ "notes": old }));
    sandbox.run(&["setup", "claude-code"]);
    let new = json!({ "command": BINARY, "args": ["--agent", "ada"], "type": "stdio" });
    assert_eq!(servers(&sandbox), json!({ "notes": new }));
}

#[test]
fn the_old_omp_plugin_is_unlisted() {
    let (sandbox, list) = (Sandbox::new(), "home/.omp/plugins/package.json");
    sandbox
        .write(list, r#"{"dependencies": {"omp-sequential-thinking": "file:../x", "other": "1"}}"#);
    assert!(sandbox.fail(&["setup", "omp"]).contains("pass --replace"));
    assert_eq!(tree(&sandbox).len(), 1);
    sandbox.run(&["setup", "omp", "--replace"]);
    assert_eq!(values(&sandbox, list), json!({ "dependencies": { "other": "1" } }));
}

#[test]
fn the_hint_on_permissions_names_our_server() {
    let sandbox = with_servers(json!({ "think": { "command": "npx", "args": [REFERENCE] } }));
    assert!(sandbox.run(&["setup", "claude-code"]).contains("--allowedTools mcp__seqthink."));
    let output = sandbox.run(&["setup", "claude-code", "--replace"]);
    assert!(output.contains("--allowedTools mcp__think."), "{output}");
}

#[test]
fn a_fork_with_tools_of_its_own_is_left_alone() {
    let fork = json!({ "command": "npx", "args": ["-y", "mcp-sequentialthinking-tools"] });
    let sandbox = with_servers(json!({ "sequential-thinking": fork }));
    sandbox.run(&["setup", "claude-code", "--replace"]);
    assert_eq!(servers(&sandbox)["sequential-thinking"], fork);
    assert_eq!(servers(&sandbox)["seqthink"]["command"], BINARY);
}

#[test]
fn a_list_of_allowed_tools_is_kept_and_what_it_hides_is_named() {
    let sandbox = Sandbox::new();
    let allowed = json!(["sequentialthinking", "sequential_conclude"]);
    let toml = format!("[mcp_servers.think]\ncommand = \"{REFERENCE}\"\nenabled_tools = {allowed}");
    sandbox.write(CODEX_SERVERS, toml);
    let entry = json!({ "command": REFERENCE, "includeTools": allowed });
    sandbox.write(GEMINI, json!({ "mcpServers": { "think": entry } }).to_string());
    for host in ["codex", "gemini"] {
        let output = sandbox.run(&["setup", host, "--replace"]);
        assert!(output.contains("hides them: sequential_resume, sequential_search."), "{output}");
    }
    assert_eq!(values(&sandbox, CODEX_SERVERS)["mcp_servers"]["think"]["enabled_tools"], allowed);
}
