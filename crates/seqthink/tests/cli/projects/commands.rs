//! `seqthink project`, and the project's section of the config file.

use serde_json::{Value, json};

use super::script::Team;
use crate::support::{content, notices, stable};

const TWO_APPS: &str = "
    work/app: init; remote add origin https://example.com/new
    mate/app: init; remote add origin https://example.com/old";

#[test]
fn projects_with_one_name_are_told_apart() {
    let team = Team::new();
    team.play(TWO_APPS);
    team.play(
        "work/app writes one\n mate/app writes two\n c: init; remote add origin example.com:old",
    );
    let root = team.sandbox.path("").canonicalize().unwrap().display().to_string();
    let run = |folder, arguments| stable(&team.run(folder, arguments)).replace(&root, "");
    insta::assert_snapshot!(run("work/app", &["project", "list"]), @r#"
    * app (git:example.com/new)
      remote:  example.com/new
      folder:  /work/app
      latest:  [date] "one"
    app (git:example.com/old)
      remote:  example.com/old
      folder:  /mate/app
      latest:  [date] "two"
    "#);
    insta::assert_snapshot!(run("c", &["project"]), @r#"
    c (git:example.com/old)
      remote:  example.com/old
      folder:  /mate/app
      latest:  [date] "two"
      why:     it has the remote example.com/old
      config:  [projects."git:example.com/old"]
    "#);
    for (arguments, cause) in [
        (&["app", "--yes"][..], "fits several projects"),
        (&["example.com/old", "--yes"], "this project already"),
        (&["nowhere", "--yes"], "no project"),
        (&["../work/app"], "nothing was merged"),
    ] {
        let folder = if cause.contains("several") { "app" } else { "c" };
        let output = team.command(folder, &["project", "merge"]).args(arguments).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && error.contains(cause), "{error}");
    }
    team.play("work/app sees one\n c sees two");
}

pub fn merge_beside_running_servers(team: &Team) {
    team.play(TWO_APPS);
    let (mut here, mut there) = (team.server("work/app"), team.server("mate/app"));
    let dead_end = |it| json!({ "thought": "It failed.", "ruledOut": it, "chainId": "plan" });
    here.step(dead_end("shard the orders table"));
    there.step(dead_end("raise the nginx body limit"));
    team.play("mate/app writes plan-2");
    there.step(json!({ "thought": "Pelicans are slow.", "thoughtNumber": 1, "chainId": "log" }));
    assert!(team.run("mate/app", &["search", "pelicans"]).contains("log"));
    team.run("mate/app", &["token", "create", "--project", "."]);

    let said = team.run("work/app", &["project", "merge", "example.com/old", "--yes"]);
    assert!(said.contains("Moved 3 chains") && said.contains("\"plan-3\""), "{said}");

    let next = there.step(json!({ "thought": "So are herons.", "thoughtNumber": 2 }));
    assert_eq!((&next["chainId"], &next["thoughtHistoryLength"]), (&json!("log"), &json!(2)));
    there.step(json!({ "thought": "A new subject.", "chainId": "later" }));
    let retry = json!({ "thought": "I will raise the nginx body limit.", "chainId": "later" });
    assert!(notices(&here.step(retry)).contains(&"dead_end"));
    assert!(content(&there.resume(json!({}))).contains("shard the orders table"));
    let found = there.call("sequential_search", json!({ "query": "pelicans" }));
    assert_eq!(found["results"].as_array().unwrap().len(), 1, "{found}");
    team.play(
        "work/app sees plan plan-2 plan-3 log later
         c: init; remote add origin https://example.com/old
         c sees plan plan-2 plan-3 log later
         mate/app: remote set-url origin https://example.com/third
         mate/app sees plan plan-2 plan-3 log later",
    );
    let tokens: Value = serde_json::from_str(&team.run("c", &["token", "list", "--json"])).unwrap();
    assert_eq!(tokens[0]["project"], "git:example.com/new");
}

#[test]
fn a_merge_takes_everything_along() {
    merge_beside_running_servers(&Team::new());
}

#[test]
fn a_merged_name_leads_to_the_project_that_took_it_in() {
    let team = Team::new();
    let named = &mut crate::support::Client::start(&mut team.command("app", &["--project", "old"]));
    named.step(json!({ "thought": "Before.", "chainId": "one" }));
    team.run("app", &["project", "merge", "old", "--yes"]);
    named.step(json!({ "thought": "After.", "chainId": "two" }));
    team.play("app sees one two");
    assert!(team.run("app", &["list", "--project", "old"]).contains("two"));
}

#[test]
fn a_config_section_stays_with_its_working_copy_and_needs_no_store() {
    let team = Team::new();
    team.play("a: init; commit -m one");
    team.run("a", &["gate", "2"]);
    team.play("a: commit --amend -m two; remote add origin https://example.com/a\n move a b");
    assert!(team.run("b", &["gate"]).contains("2 steps"));
    team.run("b", &["gate", "3"]);
    assert!(team.run("b", &["gate"]).contains("3 steps"));
    team.play("a: init; commit -m other");
    assert!(team.run("a", &["gate"]).contains("is off"));
    assert!(!std::path::Path::new(&team.store).exists());
}
