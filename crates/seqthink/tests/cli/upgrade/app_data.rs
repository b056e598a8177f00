//! What release 0.1.0 kept under AppData moves out once, and no step is lost.
#![cfg(windows)]

use serde_json::json;

use crate::support::{Client, Sandbox, stdout_of};

const OLD: &str = "home/AppData/Roaming/seqthink";
const OLD_STORE: &str = "home/AppData/Roaming/seqthink/seqthink.db";

/// A server that uses the old store and knows nothing of a move, as an older one would.
fn older_server(sandbox: &Sandbox) -> Client {
    let mut command = sandbox.command(&["--store", sandbox.path(OLD_STORE).to_str().unwrap()]);
    Client::start(command.env("APPDATA", sandbox.path("elsewhere")))
}

fn add_step(client: &mut Client) -> u64 {
    let step = json!({ "thought": format!("Step {}.", fastrand::u64(..)), "chainId": "log" });
    client.step(step)["thoughtHistoryLength"].as_u64().unwrap()
}

#[test]
fn a_killed_servers_store_moves_whole_for_several_servers_at_once() {
    let sandbox = &Sandbox::new();
    add_step(&mut older_server(sandbox));
    assert!(sandbox.path(OLD).join("seqthink.db-wal").exists());

    let mut servers: Vec<_> = (0..4).map(|_| Client::spawn(&mut sandbox.command(&[]))).collect();
    for (server, length) in servers.iter_mut().zip(2..) {
        server.initialize(json!({}));
        assert_eq!(add_step(server), length);
    }
    assert!(sandbox.store().is_file() && sandbox.path(OLD_STORE).is_dir());

    let old_path = sandbox.path(OLD_STORE);
    assert_eq!(add_step(&mut sandbox.server(&["--store", old_path.to_str().unwrap()])), 6);
}

#[test]
fn a_store_in_use_stays_until_its_last_server_has_gone() {
    let sandbox = &Sandbox::new();
    let mut older = older_server(sandbox);
    add_step(&mut older);
    let mut newer = sandbox.server(&[]);
    assert_eq!(add_step(&mut older), 2);
    drop(older);

    // The newer server has chosen the old store, and has not opened it yet.
    assert_eq!(add_step(&mut sandbox.server(&[])), 3);
    assert_eq!(add_step(&mut newer), 4);
    assert!(!sandbox.store().exists());
    drop(newer);

    assert_eq!(add_step(&mut sandbox.server(&[])), 5);
    assert!(sandbox.store().is_file());
}

#[test]
fn a_move_that_was_cut_short_is_finished() {
    let sandbox = &Sandbox::new();
    add_step(&mut older_server(sandbox));
    sandbox.run(&["list"]);
    std::fs::remove_file(sandbox.path(OLD).join("MOVED.txt")).unwrap();
    std::fs::remove_dir(sandbox.path(OLD_STORE)).unwrap();
    assert_eq!(add_step(&mut sandbox.server(&[])), 2);
    assert!(sandbox.path(OLD_STORE).is_dir());
}

#[test]
fn settings_and_project_notes_are_copied_once_and_keep_their_meaning() {
    let sandbox = &Sandbox::new();
    let config = "project = 'shop'\r\n[projects.shop]\r\nstore = 'shop.db' # ours\r\n";
    sandbox.write(format!("{OLD}/config.toml"), config);
    sandbox.write(format!("{OLD}/projects/note"), "\"git:1\"");
    add_step(&mut sandbox.server(&[]));
    assert!(sandbox.path(OLD).join("shop.db").is_file());
    assert!(sandbox.path("home/.local/share/seqthink/projects/note").is_file());

    let copy = sandbox.path("home/.config/seqthink/config.toml");
    assert!(std::fs::read_to_string(&copy).unwrap().contains("shop.db' # ours"));
    std::fs::remove_file(&copy).unwrap();
    sandbox.run(&["list"]);
    assert!(!copy.exists());
}

#[test]
fn a_second_store_is_kept_and_doctor_names_it() {
    let sandbox = &Sandbox::new();
    add_step(&mut sandbox.server(&[]));
    add_step(&mut older_server(sandbox));
    let report = sandbox.command(&["doctor"]).output().unwrap().stdout;
    let old = sandbox.path(OLD_STORE);
    assert!(
        String::from_utf8(report).unwrap().contains(&format!("{} is not in use", old.display()))
    );
    assert!(stdout_of(sandbox.command(&["list", "--store"]).arg(old)).contains("Step"));
}
