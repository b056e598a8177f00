//! `setup`, `doctor` and the hooks beside a host's plugin. tests/hosts installs the real ones.

use super::*;

const ENABLED: &str = r#"{"enabledPlugins": {"seqthink@seqthink": true}}"#;
const EXTENSIONS: &str = "home/.gemini/extensions";

fn doctor(sandbox: &Sandbox, path: &Path) -> (bool, String) {
    let output = sandbox.command(&["doctor"]).env("PATH", path).output().unwrap();
    (output.status.success(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn setup_leaves_a_host_with_the_plugin_alone_and_doctor_checks_the_path() {
    let manifest = format!("{EXTENSIONS}/seqthink/gemini-extension.json");
    for (host, file) in [("claude-code", CLAUDE_HOOKS), ("gemini", &manifest)] {
        let sandbox = Sandbox::new();
        sandbox.write(file, ENABLED);
        let before = tree(&sandbox);
        assert!(sandbox.run(&["setup", host]).contains("uninstall seqthink"));
        assert!(sandbox.run(&["setup", host, "--remove"]).contains("uninstall seqthink"));
        assert_eq!(tree(&sandbox), before);
        sandbox.run(&["setup", host, "--agent", "ada"]);
        assert_eq!(values(&sandbox, CONFIG)["agent"], "ada");

        let (is_well, report) = doctor(&sandbox, &sandbox.home());
        assert!(!is_well && report.contains("runs seqthink, which is not on PATH"), "{report}");
        let (is_well, report) = doctor(&sandbox, Path::new(BINARY).parent().unwrap());
        assert!(is_well && report.contains("'s server answers"), "{report}");
    }
}

#[test]
fn a_plugin_that_is_turned_off_here_does_not_count() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE_HOOKS, ENABLED);
    sandbox.write("app/.claude/settings.local.json", ENABLED.replace("true", "false"));
    sandbox.write(format!("{EXTENSIONS}/seqthink/gemini-extension.json"), "{}");
    let rules = json!({ "seqthink": { "overrides": ["!/*"] } });
    sandbox.write(format!("{EXTENSIONS}/extension-enablement.json"), rules.to_string());
    for host in ["claude-code", "gemini"] {
        assert!(sandbox.run(&["setup", host]).starts_with("Set up seqthink"));
    }
}

#[test]
fn the_plugins_hooks_give_way_to_those_of_setup() {
    let sandbox = Sandbox::new();
    sandbox.run(&["gate", "1"]);
    let is_answered = || {
        let command = sandbox.command(&["hook", "claude-code", "--plugin"]);
        let event = json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s" });
        let done = assert_cmd::Command::from_std(command).write_stdin(event.to_string()).assert();
        done.success().get_output().stdout != b"{}\n"
    };
    assert!(is_answered());
    sandbox.run(&["setup", "claude-code"]);
    assert!(!is_answered());
    edit(&sandbox, CLAUDE_HOOKS, |it| it["enabledPlugins"]["seqthink@seqthink"] = true.into());
    let (_, report) = doctor(&sandbox, Path::new(BINARY).parent().unwrap());
    assert!(report.contains("One is enough: seqthink setup claude-code --remove"), "{report}");
}
