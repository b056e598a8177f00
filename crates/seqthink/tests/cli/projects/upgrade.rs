//! Folders find the chains, tokens and settings that release 0.1.0 gave them.

use std::path::Path;
use std::time::UNIX_EPOCH;

use seqthink_core::model::Digest;
use serde_json::{Value, json};

use super::script::Team;
use crate::support::stdout_of;

const CLONES: &str = "
    seed: init; commit -m one
    .: clone seed a; clone seed b; clone seed c
    a: remote set-url origin https://example.com/a
    b: remote set-url origin https://example.com/b
    c: remote set-url origin https://example.com/c";

/// Puts the released store in place, with its one project under this id.
fn install_store(team: &Team, id: &str) {
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/released/0.1.0");
    std::fs::copy(released.join("seqthink.db"), &team.store).unwrap();
    let db = rusqlite::Connection::open(&team.store).unwrap();
    db.execute("UPDATE projects SET id = ? WHERE id = 'shop'", [id]).unwrap();
    db.execute("UPDATE tokens SET project = ?", [id]).unwrap();
    let config = format!("[projects.'{id}']\nthoughts = 4");
    team.sandbox.write("home/.config/seqthink/config.toml", config);
}

fn note(team: &Team, alias: &str, id: &str) {
    let file =
        format!("home/.local/share/seqthink/projects/{}", Digest::of(alias.as_bytes()).as_str());
    team.sandbox.write(file, json!(id).to_string());
}

/// As builds for musl wrote it, with the path, or as the others did, with the time of creation.
fn stamp(team: &Team, folder: &str, is_by_path: bool) -> String {
    let path = team.sandbox.path(folder).canonicalize().unwrap();
    let metadata = path.metadata().unwrap();
    #[cfg(unix)]
    let inode = Some(std::os::unix::fs::MetadataExt::ino(&metadata));
    #[cfg(not(unix))]
    let inode: Option<u64> = None;
    match metadata.created().ok().filter(|_| !is_by_path) {
        Some(time) => format!("{inode:?} {}", time.duration_since(UNIX_EPOCH).unwrap().as_nanos()),
        None => format!("{inode:?} {}", path.display()),
    }
}

fn commit_id(team: &Team) -> String {
    let mut git = team.sandbox.program("git");
    format!("git:{:.16}", stdout_of(git.args(["-C", "../seed", "rev-parse", "HEAD"])))
}

#[track_caller]
fn assert_has_it_all(team: &Team, folder: &str) {
    assert!(team.chains(folder).contains("uploads"), "{folder}");
    assert!(team.run(folder, &["gate"]).contains("4 steps"), "{folder}");
    let tokens = team.run(folder, &["token", "list", "--json", "--project", "."]);
    assert_eq!(serde_json::from_str::<Vec<Value>>(&tokens).unwrap().len(), 1, "{folder}");
}

#[test]
fn clones_that_shared_a_project_keep_it_and_a_new_one_stays_out() {
    let team = &Team::new();
    team.play(CLONES);
    let id = &commit_id(team);
    install_store(team, id);
    note(team, id, id);
    note(team, &format!("repository {}", stamp(team, "a/.git", false)), id);
    note(team, &format!("repository {}", stamp(team, "b/.git", true)), id);
    team.play("c writes own\n c sees own");
    assert!(team.run("c", &["gate"]).contains("is off"));
    assert_has_it_all(team, "a");
    assert_has_it_all(team, "b");
    team.play("a: remote set-url origin https://example.com/renamed");
    assert_has_it_all(team, "a");
    team.play("mate/a: init; remote add origin example.com:renamed");
    assert_eq!(team.chains("mate/a"), team.chains("a"));
}

#[test]
fn with_no_notes_the_first_commit_leads_there_until_a_remote_is_known() {
    let team = &Team::new();
    team.play(CLONES);
    install_store(team, &commit_id(team));
    assert_has_it_all(team, "b");
    team.play("a writes more\n b sees");
    assert_has_it_all(team, "a");
}

#[test]
fn a_project_that_went_by_a_path_or_a_remote_is_found() {
    for (script, is_noted) in [("", false), ("", true), ("app: init; commit -m one", true)] {
        let team = &Team::new();
        let id = &team.sandbox.project().canonicalize().unwrap().display().to_string();
        install_store(team, id);
        if is_noted {
            note(team, &format!("folder {}", stamp(team, "app", false)), id);
        }
        team.play(script);
        assert_has_it_all(team, "app");
        team.play("app writes more\n move app moved\n app: init; commit -m other\n app sees");
        assert!(team.chains("moved").contains("uploads"));
    }
    let team = &Team::new();
    install_store(team, "git:example.com/a");
    team.play("a: init; remote add origin git@example.com:a.git");
    assert_has_it_all(team, "a");
}
