//! Which path to the binary is registered, and how a shell is given it.

#![cfg(unix)]

use super::*;
use crate::support::stdout_of;

fn registered(sandbox: &Sandbox) -> Value {
    values(sandbox, CLAUDE_SERVERS)["mcpServers"]["seqthink"].take()
}

#[test]
fn a_path_stays_text_in_a_hook_command() {
    let sandbox = Sandbox::new();
    let binary = binary_at(&sandbox, "my 'odd' \"tools\" $(touch ran) `touch ran`; é\\");
    let run = |arguments: &[&str]| stdout_of(sandbox.program(&binary).args(arguments));
    run(&["setup", "claude-code"]);
    assert!(run(&["setup", "claude-code"]).contains("Nothing changed"));

    let line = hook_command(&sandbox, CLAUDE_HOOKS) + " --help";
    assert!(stdout_of(sandbox.program("sh").args(["-c", &line])).contains("Usage: seqthink hook"));
    assert!(!sandbox.path("app/ran").exists());
    assert!(run(&["doctor"]).contains("are all there"));

    sandbox.run(&["setup", "claude-code", "--remove"]);
    assert!(!sandbox.path(CLAUDE_HOOKS).exists());
}

#[test]
fn a_binary_in_a_package_cache_is_copied_out() {
    for cache in [
        ".npm/_npx/0f3a/node_modules/seqthink-linux-x64/bin",
        ".cache/uv/archive-v0/Xy1/bin",
        ".cache/pnpm/dlx/0f3a/pkg/node_modules/seqthink-linux-x64/bin",
        "tmp/bunx-1000-seqthink@latest/node_modules/seqthink-linux-x64/bin",
    ] {
        let sandbox = Sandbox::new();
        let binary = binary_at(&sandbox, Path::new("home").join(cache));
        let copy = sandbox.path("home/.local/share/seqthink/bin/seqthink");
        let setup = |more: &[&str]| {
            stdout_of(sandbox.program(&binary).args(["setup", "claude-code"]).args(more))
        };
        setup(&["--dry-run"]);
        assert!(!copy.exists());
        setup(&[]);
        assert!(setup(&[]).contains("Nothing changed"));

        std::fs::remove_file(&binary).unwrap();
        assert_eq!(registered(&sandbox)["command"], json!(copy));
        assert_eq!(
            shlex::split(&hook_command(&sandbox, CLAUDE_HOOKS)).unwrap()[0],
            copy.to_str().unwrap()
        );
        assert_eq!(step_tool_of(&sandbox, &registered(&sandbox)), "sequentialthinking");
    }
}

#[test]
fn a_link_on_the_path_is_preferred_as_it_outlives_an_upgrade() {
    let sandbox = Sandbox::new();
    let link = sandbox.home().join("seqthink");
    std::os::unix::fs::symlink(BINARY, &link).unwrap();
    stdout_of(sandbox.command(&["setup", "claude-code"]).env("PATH", sandbox.home()));
    assert_eq!(registered(&sandbox)["command"], json!(link));
}
