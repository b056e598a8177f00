//! `setup --store URL`, and where a token goes.

use serde_json::{Value, json};

use super::relay::Relay;
use super::{CONFIG, teammate, url};
use crate::http::replica::{Replica, token};
use crate::support::{Sandbox, stdout_of};

fn set_up(sandbox: &Sandbox, token: &str, arguments: &[&str]) -> String {
    let mut setup = sandbox.command(&["setup", "claude-code"]);
    stdout_of(setup.args(arguments).env("SEQTHINK_TOKEN", token))
}

fn files_holding(sandbox: &Sandbox, text: &str) -> String {
    let mut grep = sandbox.program("grep");
    let found = grep.args(["-rlF", text, "."]).current_dir(sandbox.path("")).output();
    String::from_utf8(found.unwrap().stdout).unwrap()
}

#[test]
fn the_token_is_checked_and_saved_in_the_config_file_only() {
    let (site, sandbox) = (Sandbox::new(), Sandbox::new());
    let (replica, token) = (Replica::start(&site, &[]), token(&site, "shop", &[]));
    let store = ["--store", &format!("{}/mcp", url(replica.address))];
    let refused = sandbox.fail(&[&["setup", "claude-code"][..], &store].concat());
    assert!(refused.contains("SEQTHINK_TOKEN"), "{refused}");
    assert_eq!(sandbox.home().read_dir().unwrap().count(), 0);

    let said = set_up(&sandbox, &token, &store);
    assert!(said.contains("the project \"shop\"") && said.contains("prompts"), "{said}");
    assert!(!said.contains(&token));
    assert_eq!(files_holding(&sandbox, &token), format!("./{CONFIG}\n"));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&sandbox.path(CONFIG).metadata().unwrap()) & 0o077,
        0
    );
    assert!(set_up(&sandbox, "", &[]).contains("already set up"));
    sandbox.server(&[]).step(json!({ "thought": "From afar" }));
    assert!(site.run(&["export", "--project", "shop"]).contains("From afar"));
    assert!(sandbox.run(&["doctor"]).contains("in the project \"shop\""));
    for command in [&["token", "list"][..], &["serve", "--listen", "0"], &["index"]] {
        assert!(sandbox.fail(command).contains("store"));
    }
}

#[test]
fn a_token_goes_only_to_the_origin_that_it_was_saved_for() {
    let site = Sandbox::new();
    let (replica, token) = (Replica::start(&site, &[]), token(&site, "shop", &[]));
    let stranger = Relay::answering("500 Oops", "", "");
    let (ours, theirs) = (url(replica.address), url(stranger.address));
    let (by_hand, by_setup) = (teammate(&ours, &token), Sandbox::new());
    set_up(&by_setup, &token, &["--store", &ours]);
    for sandbox in [&by_hand, &by_setup] {
        sandbox.run(&["list"]);
        sandbox.fail(&["list", "--store", &theirs]);
        let mut exported = sandbox.command(&["list", "--store", &theirs]);
        assert!(!exported.env("SEQTHINK_TOKEN", &token).output().unwrap().status.success());
    }
    let config = std::fs::read_to_string(by_setup.path(CONFIG)).unwrap();
    by_setup.write(
        CONFIG,
        config.replace(&format!("store = {ours:?}"), &format!("store = {theirs:?}")),
    );
    by_setup.fail(&["list"]);
    let redirect = Relay::answering("307 Moved", &format!("location: {theirs}/\r\n"), "");
    assert!(teammate(&url(redirect.address), &token).fail(&["list"]).contains("No redirect"));

    assert!(redirect.requests()[0].contains(&token));
    assert_eq!(stranger.requests().len(), 5);
    assert!(!stranger.requests().concat().contains(&token));
}

#[test]
fn our_http_entry_is_recognised_and_never_made_local_unasked() {
    let (site, sandbox) = (Sandbox::new(), Sandbox::new());
    let (replica, token) = (Replica::start(&site, &[]), token(&site, "shop", &[]));
    let url = url(replica.address);
    let over_http = json!({ "type": "http", "url": format!("{url}/mcp") });
    let file = sandbox
        .write("home/.claude.json", json!({ "mcpServers": { "seqthink": over_http } }).to_string());
    let entry = || {
        let config: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        config["mcpServers"]["seqthink"].clone()
    };
    for arguments in [&[][..], &["--replace"]] {
        assert!(set_up(&sandbox, "", arguments).contains(&format!("--store {url}\n")));
        assert_eq!(entry(), over_http);
    }
    assert!(set_up(&sandbox, &token, &["--store", &url]).contains("--replace"));
    assert_eq!(entry(), over_http);
    set_up(&sandbox, "", &["--replace"]);
    assert!(entry()["command"].is_string() && entry()["url"].is_null());
}
