//! Flags, variables and the config file.

use serde_json::json;

use crate::support::{Client, Sandbox, content};

const CONFIG: &str = "home/.config/seqthink/config.toml";

fn author(client: &mut Client) -> String {
    let chain = client.step(json!({ "thought": "Who am I?" }))["chainId"].take();
    let resumed = client.resume(json!({ "chain_id": chain }));
    content(&resumed).split_once("Begun by ").unwrap().1.split_once(' ').unwrap().0.to_owned()
}

#[test]
fn flags_outrank_variables_then_the_projects_section_then_the_top() {
    let sandbox = Sandbox::new();
    assert_eq!(author(&mut sandbox.server(&[])), "tester");
    let folder = sandbox.project().display().to_string();
    let config = format!(
        "\u{feff}agent = 'top' # all\r\n\r\n[projects.'{folder}']\r\nagent = 'folder'\r\n[projects.named]\r\nagent = 'named'"
    );
    sandbox.write(CONFIG, config);
    assert_eq!(author(&mut Client::start(sandbox.command(&[]).current_dir(sandbox.home()))), "top");
    assert_eq!(
        author(&mut Client::start(sandbox.command(&[]).env("SEQTHINK_AGENT", ""))),
        "folder"
    );
    assert_eq!(author(&mut sandbox.server(&["--project", "named"])), "named");
    assert_eq!(
        author(&mut Client::start(sandbox.command(&[]).env("SEQTHINK_AGENT", "variable"))),
        "variable"
    );
    assert_eq!(
        author(&mut Client::start(
            sandbox.command(&["--agent", "flag"]).env("SEQTHINK_AGENT", "variable")
        )),
        "flag"
    );
}

#[test]
fn a_blank_value_in_the_config_file_is_unset() {
    let sandbox = Sandbox::new();
    let keys = ["store", "project", "agent", "dialect", "upstream", "gate_scope"];
    sandbox.write(CONFIG, keys.map(|key| format!("{key} = ' '\n")).concat());
    assert_eq!(author(&mut sandbox.server(&[])), "tester");
    assert!(sandbox.store().exists() && sandbox.run(&["gate", "1"]).starts_with("In app,"));
}

#[test]
fn a_store_path_never_depends_on_the_repository_by_accident() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, "store = 'mine.db'");
    sandbox.server(&[]).step(json!({ "thought": "Here." }));
    sandbox.server(&["--store", "~/other.db"]).step(json!({ "thought": "There." }));
    assert!(
        sandbox.path("home/.config/seqthink/mine.db").exists()
            && sandbox.path("home/other.db").exists()
    );
    assert_eq!(std::fs::read_dir(sandbox.project()).unwrap().count(), 0);
}

#[test]
fn a_bad_setting_is_named_and_no_password_is_shown() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox.fail(&["--dialect", "klingon"]).contains("reference, kodegen, zerodb, interleaved")
    );
    let bad_store = sandbox.fail(&["--store", "mysql://me:hunter2@localhost/db"]);
    assert!(bad_store.contains("mysql://") && !bad_store.contains("hunter2"), "{bad_store}");
    for (config, cause) in
        [("\nstroe = 'a'", "stroe"), ("\nstore = 'postgres://me:hunter2@localhost", "string")]
    {
        sandbox.write(CONFIG, config);
        let error = sandbox.fail(&["list"]);
        assert!(
            error.contains("config.toml, line 2")
                && error.contains(cause)
                && !error.contains("hunter2"),
            "{error}"
        );
    }
}

#[test]
#[cfg(unix)]
fn the_config_file_is_its_owners_alone() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let config = sandbox.write(CONFIG, "");
    std::fs::set_permissions(&config, PermissionsExt::from_mode(0o644)).unwrap();
    sandbox.run(&["list"]);
    assert_eq!(config.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    std::fs::set_permissions(&config, PermissionsExt::from_mode(0o666)).unwrap();
    assert!(sandbox.fail(&["list"]).contains("anyone can write"));
}
