use insta::assert_snapshot;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::fixture::{Chain, parse, step, story};
use crate::support::{Sandbox, stdout_of};

#[test]
fn the_graph_shows_forks_revisions_tools_and_the_conclusion() {
    let sandbox = Sandbox::new();
    story().import(&sandbox);
    assert_snapshot!(sandbox.run(&["show", "5a00", "--width", "72"]), @r#"
    Index the invoices
    story · ch_5a00000000000000 · concluded · 7 steps · 2 branches
    ada, bob · 2020-03-04

      ●     Step 1 · ada · 2020-03-04
      │     The export takes 40 s. Find out why.
      │
    ╭→○─╮   Step 2 · revised by step 5
    ┆ │ │   The disk is the limit.
    ┆ │ │   Withdrawn decision: Buy a faster disk (f_f8a5e648d3)
    ┆ │ │
    ┆ │ ├─✗ Step 3 · branch cache, from step 2
    ┆ │ │   A cache goes stale.
    ┆ │ │   Ruled out: Caching (f_3da761d40f)
    ┆ │ │
    ┆ │ ●   Step 4 · branch index, from step 2
    ┆ │ │   An index may help.
    ┆ │ │
    ╰╌● │   Step 5 · revises step 2 · bob · 2020-03-04
      │ │   The disk is idle.
      │ │
      │ ■   Step 6 · branch index · ada · 2020-03-04
      │ │   Read the plan.
      │ │   Tool call: explain {"table":"invoices"}
      │ │
      │ │   Tool result of step 6 · succeeded in 12 ms · mocked
      │ │   Seq Scan
      │ │
      │ ◆   Step 7 · branch index · tool call: outcome unknown
      │     It is a full scan.
      │     Decided: Add an index (f_479696ee3d)
      │     Tool call: migrate {"table":"invoices"}
      │
      ★     Conclusion: Index the invoices
            Add an index on `customer_id`.
            Artifact: aaaa5a09-0000-4000-8000-000000000000
            Remote id: remote-7
    "#);
}

#[test]
fn no_line_is_wider_than_the_screen() {
    let sandbox = Sandbox::new();
    let texts =
        ["接続プールが枯渇した。".repeat(9), "x".repeat(150), "\t\tfix ❤️ 👩‍💻 e\u{301} ".repeat(9)];
    let mut chain = Chain::new(1, &"名".repeat(40)).plain_steps(1);
    for (text, branch) in texts.iter().zip(["a", "b", &"枝".repeat(30)]) {
        chain = chain.step(json!({ "text": text, "branch": branch, "branch_from": step(1) }));
    }
    chain.import(&sandbox);
    for width in [20, 33, 80] {
        let shown =
            stdout_of(sandbox.command(&["show", "ch_01"]).env("COLUMNS", width.to_string()));
        assert!(shown.lines().all(|line| line.width() <= width), "{shown}");
        assert!(shown.lines().any(|line| line.width() >= width - 1), "{shown}");
        assert_eq!(shown.matches('渇').count(), 9);
    }
    assert!(sandbox.run(&["show", "ch_01"]).contains(&texts[0]), "a script gets whole lines");
}

#[test]
fn hundreds_of_open_branches_leave_room_for_the_text() {
    let sandbox = Sandbox::new();
    let mut chain = Chain::new(1, "wide").plain_steps(300);
    for index in 0..600 {
        let from = (index < 300).then(|| step(index + 1));
        chain = chain.step(json!({ "branch": format!("b{}", index % 300), "branch_from": from }));
    }
    chain.import(&sandbox);
    let shown = sandbox.run(&["show", "wide", "--width", "80"]);
    assert_eq!(shown.matches('●').count(), 900);
    assert!(shown.contains("Step 600 · branch b299, from step 300"));
    assert!(shown.lines().all(|line| line.width() <= 80));
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let sandbox = Sandbox::new();
    story().import(&sandbox);
    for arguments in [&["show", "story"][..], &["list"]] {
        let is_coloured = |variables: &[&str]| {
            let mut command = sandbox.command(arguments);
            stdout_of(command.envs(variables.iter().map(|name| (name, "1")))).contains('\u{1b}')
        };
        assert!(!is_coloured(&[]));
        assert!(is_coloured(&["CLICOLOR_FORCE"]));
        assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
    }
}

#[test]
fn an_artifact_looks_the_same_after_its_chain_goes_on() {
    let sandbox = Sandbox::new();
    story().import(&sandbox);
    let before = sandbox.run(&["show", "aaaa5a"]);
    let mut agent = sandbox.server(&[]);
    agent.step(json!({ "thought": "More.", "chainId": "story", "branchId": "index" }));
    agent.step(json!({ "thought": "Other.", "chainId": "story", "branchId": "new", "branchFromThought": 2 }));
    assert_eq!(sandbox.run(&["show", "aaaa5a"]), before);
    assert!(sandbox.run(&["show", "story"]).contains("Other."));
}

#[test]
fn it_names_what_a_chain_builds_on() {
    let sandbox = Sandbox::new();
    let artifact = "aaaa5a09-0000-4000-8000-000000000000";
    Chain::new(1, "next").continuing(artifact).plain_steps(1).import(&sandbox);
    assert!(
        sandbox.run(&["show", "next"]).contains(&format!("{artifact}, which is not in this store"))
    );
    story().import(&sandbox);
    assert!(
        sandbox
            .run(&["show", "next"])
            .contains(&format!("Builds on: Index the invoices · {artifact}"))
    );
}

#[test]
fn a_prefix_must_be_unique() {
    let sandbox = Sandbox::new();
    Chain::new(0x10, "one").plain_steps(1).import(&sandbox);
    Chain::new(0x11, "two").plain_steps(1).import(&sandbox);
    assert!(sandbox.fail(&["show", "ch_1"]).contains("several ids"));
    assert_eq!(parse(&sandbox.run(&["show", "ch_11", "--json"]))["name"], "two");
}

#[test]
fn json_holds_every_entry_and_what_became_of_it() {
    let sandbox = Sandbox::new();
    story().plain_steps(600).import(&sandbox);
    let shown = parse(&sandbox.run(&["show", "story", "--json"]));
    assert_eq!((&shown["step_count"], &shown["status"]), (&json!(607), &json!("open")));
    let entries = shown["entries"].as_array().unwrap();
    assert!((1..).zip(entries).all(|(position, entry)| entry["position"] == position));
    assert_eq!(entries.len(), 610);
    assert_eq!(entries[1]["revised_by"], 5);
    assert_eq!(
        (&entries[5]["outcome_unknown"], &entries[7]["outcome_unknown"]),
        (&json!(null), &json!(true))
    );
}
