//! Which project a folder belongs to.

mod commands;
mod layouts;
mod script;
mod upgrade;

use std::path::Path;

use serde_json::json;

use crate::support::{Client, Sandbox, stdout_of};

fn git(sandbox: &Sandbox, folder: &str, arguments: &str) {
    let mut git = sandbox.program("git");
    git.args(["-c", "user.name=t", "-c", "user.email=t@example.com"]).args(arguments.split(' '));
    stdout_of(git.current_dir(sandbox.path(folder)));
}

/// Adds a step to the chain named `log`, and gives its length: 1 in a project not seen before.
fn visit(sandbox: &Sandbox, folder: impl AsRef<Path>) -> u64 {
    visit_with(&mut Client::start(sandbox.command(&[]).current_dir(sandbox.path(folder))))
}

fn visit_with(client: &mut Client) -> u64 {
    let text = format!("A visit by {}.", client.child.id());
    client.step(json!({ "thought": text, "chainId": "log" }))["thoughtHistoryLength"]
        .as_u64()
        .unwrap()
}

#[test]
fn dotfiles_in_the_home_folder_join_no_projects() {
    let sandbox = &Sandbox::new();
    git(sandbox, "home", "init");
    sandbox.write("home/a/x", "");
    sandbox.write("home/b/x", "");
    assert_eq!(["home/a", "home/b", "home/a"].map(|it| visit(sandbox, it)), [1, 1, 2]);
}

#[test]
fn a_name_outranks_the_folder() {
    let sandbox = &Sandbox::new();
    let with = |variables: &[(&str, &str)]| {
        visit_with(&mut Client::start(sandbox.command(&[]).envs(variables.to_vec())))
    };
    assert_eq!(with(&[]), 1);
    assert_eq!(with(&[("ZERODB_PROJECT_ID", "one")]), 1);
    assert_eq!(with(&[("SEQTHINK_PROJECT", "one"), ("ZERODB_PROJECT_ID", "two")]), 2);
    assert_eq!(with(&[("SEQTHINK_PROJECT", "${workspaceFolder}")]), 2);
}

#[test]
fn the_hosts_folder_outranks_the_working_folder() {
    let sandbox = &Sandbox::new();
    let at_home = || {
        let mut command = sandbox.command(&[]);
        command.current_dir(sandbox.home());
        command
    };
    assert_eq!(visit(sandbox, "app"), 1);
    assert_eq!(
        visit_with(&mut Client::start(at_home().env("CLAUDE_PROJECT_DIR", sandbox.project()))),
        2
    );
    assert_eq!(
        visit_with(&mut Client::start(at_home().arg("--project").arg(sandbox.project()))),
        3
    );

    let mut client = Client::spawn(&mut at_home());
    client.initialize(json!({ "roots": {} }));
    for text in ["First.", "Second."] {
        client.send_call("sequential_think", json!({ "thought": text, "chain_id": "log" }));
    }
    let asked = client.receive().unwrap();
    assert_eq!(asked["method"], "roots/list");
    let roots = json!([{ "uri": url::Url::from_file_path(sandbox.project()).unwrap().as_str() }]);
    client.write(
        format!(
            "{}\n",
            json!({ "jsonrpc": "2.0", "id": asked["id"], "result": { "roots": roots } })
        )
        .as_bytes(),
    );
    for (text, length) in [("First.", 4), ("Second.", 5)] {
        let reply = Client::reply_in(&client.receive().unwrap()).unwrap();
        assert_eq!((&reply["thought"], &reply["steps_so_far"]), (&json!(text), &json!(length)));
    }
}
