//! Commands whose reader has stopped reading, as `less` does.

use std::io::Read;
use std::process::{Child, Stdio};

use serde_json::json;

use super::fixture::Chain;
use crate::support::Sandbox;

/// Its output is several pages, and far more than a pipe holds.
fn import_long_chain(sandbox: &Sandbox) {
    let step =
        json!({ "text": "A long thought. ".repeat(60), "ruled_out": "an approach ".repeat(20) });
    (0..600).fold(Chain::new(1, "long"), |chain, _| chain.step(step.clone())).import(sandbox);
}

/// Starts a command, and reads only its first byte.
fn stalled(sandbox: &Sandbox, arguments: &str) -> Child {
    let mut command = sandbox.command(&arguments.split(' ').collect::<Vec<_>>());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child
}

#[test]
fn a_stalled_reader_holds_up_neither_steps_nor_rm_nor_the_log() {
    let sandbox = Sandbox::new();
    import_long_chain(&sandbox);
    let mut agent = sandbox.server(&[]);
    for number in 0..300 {
        let name = format!("{number}-{}", "n".repeat(200));
        agent.step(json!({ "thought": format!("Chain {number}."), "chainId": name }));
    }
    agent.step(json!({ "thought": "To be removed.", "chainId": "doomed" }));
    let exports = ["md", "adr", "html", "jsonl"].map(|format| format!("export --format {format}"));
    let others = ["list --json", "show long", "show long --json", "tail long -n 600"];
    let commands = exports.iter().map(String::as_str).chain(others);
    let mut readers: Vec<_> = commands.map(|command| stalled(&sandbox, command)).collect();

    for number in 0..60 {
        let thought = format!("{number} {}", "x".repeat(100_000));
        agent.step(json!({ "thought": thought, "chainId": "busy" }));
    }
    let log_bytes = sandbox.store().with_extension("db-wal").metadata().unwrap().len();
    assert!(log_bytes < 3_000_000, "6 MB of steps left a log of {log_bytes} bytes");
    sandbox.run(&["rm", "doomed", "--yes"]);
    agent.step(json!({ "thought": "Still answered.", "chainId": "busy" }));

    assert!(readers.iter_mut().all(|reader| reader.try_wait().unwrap().is_none()));
    let mut tail = readers.pop().unwrap();
    tail.kill().and_then(|()| tail.wait()).unwrap();
    for reader in readers {
        let output = reader.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn an_export_leaves_out_a_chain_that_was_removed_before_its_turn() {
    let sandbox = Sandbox::new();
    import_long_chain(&sandbox);
    Chain::new(2, "doomed").plain_steps(2).import(&sandbox);
    Chain::new(3, "kept").plain_steps(2).import(&sandbox);
    let export = stalled(&sandbox, "export");
    sandbox.run(&["rm", "doomed", "--yes"]);
    let output = export.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_eq!(String::from_utf8(output.stdout).unwrap(), sandbox.run(&["export"])[1..]);
}

#[test]
fn an_export_fails_if_the_chain_that_it_is_writing_is_removed() {
    let sandbox = Sandbox::new();
    import_long_chain(&sandbox);
    let export = stalled(&sandbox, "export");
    sandbox.run(&["rm", "long", "--yes"]);
    let output = export.wait_with_output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8(output.stderr).unwrap().contains("was removed meanwhile"));
}
