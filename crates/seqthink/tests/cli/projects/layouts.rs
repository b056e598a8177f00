//! Real git layouts, and which of their folders share chains.

use serde_json::json;

use super::script::Team;
use crate::support::Client;

const STARTER: &str = "seed: init; commit -m one; commit -m two; clone --bare . ../starter.git";

macro_rules! layouts {
    ($($name:ident: $script:literal)*) => {
        const SCRIPTS: &[&str] = &[$($script),*];
        $(#[test]
        fn $name() {
            let team = Team::new();
            team.play(STARTER);
            team.play($script);
        })*
    };
}

layouts! {
    subfolders_worktrees_and_local_clones_are_one: "
        a: init; commit -m a; commit -m b; worktree add ../tree
        .: clone --depth 1 file://$ROOT/a mate/shallow; clone a clone
        mate/shallow writes one
        a/src writes two
        tree writes three
        clone sees one two three
        a: remote add origin https://example.com/a.git
        a sees one two three
        move a b
        b sees one two three
        clone sees one two three
        mate/shallow sees one two three"

    spellings_of_a_remote_are_one: "
        .: clone starter.git a; clone --depth 1 file://$ROOT/starter.git mate/b
        a: remote set-url origin https://me:hunter2@example.com/Acme/app.git
        mate/b: remote set-url origin git@example.com:acme/app
        c: init; remote add upstream https://example.com/other; remote add hub ssh://example.com/acme/app
        d: init; config url.https://example.com/.insteadOf ex:; remote add origin ex:acme/app
        e: init; config url.$ROOT/.insteadOf https://example.com/; remote add origin https://example.com/acme/app
        mate/b writes one
        a writes two
        c sees one two
        d sees one two
        e sees one two"

    clones_of_a_starter_with_their_own_remotes_are_two: "
        .: clone starter.git a; clone starter.git b; clone starter.git mate/c; clone seed d
        a sees
        b sees
        a: remote set-url origin https://example.com/a
        b: remote rename origin upstream; remote add origin https://example.com/b
        mate/c: clone --bare . $ROOT/c.git; remote set-url origin $ROOT/c.git
        d: remote set-url origin https://example.com/d
        a writes one
        b writes two
        mate/c writes three
        d sees
        a sees one
        b sees two
        mate/c sees three
        seed sees"

    clones_of_a_starter_that_were_used_first_part_with_their_own_chains: "
        .: clone starter.git a; clone starter.git mate/b
        a writes one
        mate/b writes two
        mate/b: remote set-url origin https://example.com/b
        mate/b writes three
        a: remote set-url origin https://example.com/a
        a sees one
        a writes four
        mate/b sees two three
        .: clone starter.git c
        c sees"

    a_starter_forgets_the_clone_that_left_it: "
        .: clone starter.git a
        a writes one
        a: remote remove origin
        a sees one
        .: clone starter.git b
        b writes two
        a: remote add origin https://example.com/a
        a sees one
        b sees two"

    a_clone_with_no_remote_leaves_when_it_gains_another: "
        .: clone starter.git a; clone starter.git b
        a: remote set-url origin https://example.com/a
        b: remote remove origin
        a writes one
        b writes two
        b sees one two
        b: remote add origin https://example.com/b
        b sees two
        a sees one"

    a_folder_keeps_its_chains_as_it_grows_and_a_teammate_finds_them: "
        a writes one
        move a b
        b: init
        b writes two
        b: commit -m first
        b sees one two
        b: commit --amend -m amended
        b sees one two
        b: clone --bare . ../b.git; remote add origin ../b.git
        .: clone b.git mate/b
        mate/b writes three
        b sees one two three
        .: clone --depth 1 file://$ROOT/b mate/c
        b: remote set-url origin https://example.com/b
        b sees one two three
        mate/b sees one two three"

    orphan_branches_are_one: "
        a: init; commit -m code; checkout --orphan gh-pages; commit -m pages
        a writes one
        a: checkout main; clone --bare . ../a.git
        .: clone a.git mate/a
        mate/a sees one
        a: remote add origin $ROOT/a.git
        a sees one
        .: clone --single-branch -b gh-pages a.git mate/pages
        mate/pages sees one"

    a_renamed_remote_keeps_the_team_together: "
        .: clone starter.git a; clone starter.git mate/b; clone starter.git mate/stale
        a writes one
        mate/b writes two
        mate/stale writes three
        a: remote set-url origin https://example.com/new
        a sees one two three
        mate/b: remote set-url origin https://example.com/new
        mate/b sees one two three
        mate/b: remote set-url origin https://example.com/newer
        mate/b sees one two three"

    a_folder_that_gains_a_teams_remote_brings_its_chains: "
        .: clone starter.git mate/a
        mate/a writes plan
        a writes plan
        a: init; remote add origin $ROOT/starter.git
        a sees plan plan-2
        mate/a sees plan plan-2"

    a_new_repository_at_an_old_path_is_another: "
        a writes one
        a: init; commit -m first
        a sees one
        delete a/.git
        a: init; commit -m second
        a sees
        a writes two
        delete a
        a: init
        a writes three
        move a b
        a writes four
        a sees four
        b sees three"
}

#[test]
#[ignore = "run by tests/postgres/run"]
fn every_layout_on_postgres() {
    let urls = std::env::var("EMPTY_URLS").unwrap();
    let mut urls = urls.split_whitespace();
    let mut team = || Team { store: urls.next().expect("a database").into(), ..Team::new() };
    for script in SCRIPTS {
        let team = team();
        team.play(STARTER);
        team.play(script);
    }
    race_to_be_first(&team());
    super::commands::merge_beside_running_servers(&team());
}

fn race_to_be_first(team: &Team) {
    team.play(STARTER);
    let folders = ["a", "b", "mate/c", "mate/d"];
    let mut servers = folders.map(|folder| {
        team.play(&format!(".: clone starter.git {folder}"));
        team.server(folder)
    });
    for (server, name) in servers.iter_mut().zip(["a", "b", "c", "d"]) {
        server.send_call("sequentialthinking", json!({ "thought": name, "chainId": name }));
    }
    for server in &mut servers {
        Client::reply_in(&server.receive().unwrap()).unwrap();
    }
    folders.iter().for_each(|folder| team.play(&format!("{folder} sees a b c d")));
}

#[test]
fn first_users_who_race_share_one_project() {
    race_to_be_first(&Team::new());
}

#[test]
fn a_remotes_password_is_kept_nowhere() {
    let team = Team::new();
    team.play("a: init; remote add origin https://me:hunter2@example.com/app\n a writes one");
    let mut grep = team.sandbox.program("grep");
    let found = |grep: &mut std::process::Command, word| {
        grep.args(["-rl", "--exclude-dir=.git", word, ".."]).output().unwrap().status.success()
    };
    assert!(found(&mut grep, "example.com/app"));
    assert!(!found(&mut team.sandbox.program("grep"), "hunter2"));
}

#[test]
#[cfg(unix)]
fn git_is_started_only_when_its_answers_may_have_changed() {
    use std::os::unix::fs::PermissionsExt;

    let team = Team::new();
    team.play(&format!("{STARTER}\n.: clone starter.git a\na writes one\na: commit -m more"));
    let log = team.sandbox.path("started");
    let git = team.sandbox.write("bin/git", format!("#!/bin/sh\n: >'{}'\nexit 1\n", log.display()));
    std::fs::set_permissions(&git, PermissionsExt::from_mode(0o755)).unwrap();
    let lists_one = || {
        let output = team.command("a", &["list"]).env("PATH", git.parent().unwrap()).output();
        String::from_utf8(output.unwrap().stdout).unwrap().contains("one")
    };
    assert!(lists_one() && !log.exists());
    team.play("a: remote set-url origin https://example.com/a");
    assert!(lists_one() && log.exists());
}
