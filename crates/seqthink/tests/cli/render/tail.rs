use insta::assert_snapshot;
use serde_json::json;

use super::fixture::{Chain, Running, parse, story};
use crate::support::Sandbox;

fn tail(sandbox: &Sandbox, arguments: &[&str]) -> Running {
    Running::start(sandbox.command(&["tail", "--json"]).args(arguments))
}

/// The chain's name and the position of each of the next entries.
fn next(tail: &Running, count: usize) -> String {
    let entries = (0..count).map(|_| parse(&tail.line()));
    let places = entries.map(|it| format!("{}:{}", it["name"].as_str().unwrap(), it["position"]));
    places.collect::<Vec<_>>().join(" ")
}

#[test]
fn it_finds_a_store_that_appears_later_and_follows_every_process() {
    let sandbox = Sandbox::new();
    let tail = tail(&sandbox, &[]);
    let (mut one, mut other) = (sandbox.server(&[]), sandbox.server(&["--agent", "bob"]));
    one.step(json!({ "thought": "First.", "chainId": "a" }));
    assert_eq!(next(&tail, 1), "a:1");
    sandbox.server(&["--project", "elsewhere"]).step(json!({ "thought": "Not ours." }));
    other.step(json!({ "thought": "Second.", "chainId": "b" }));
    let entry = parse(&tail.line());
    assert_eq!((&entry["text"], &entry["author"]), (&json!("Second."), &json!("bob")));
    for number in 0..40 {
        one.step(json!({ "thought": format!("Burst {number}."), "chainId": "a" }));
    }
    let expected: Vec<_> = (2..42).map(|position| format!("a:{position}")).collect();
    assert_eq!(next(&tail, 40), expected.join(" "));
}

#[test]
fn it_starts_with_the_latest_entries_in_order_of_time() {
    let sandbox = Sandbox::new();
    for (id, name, days) in [(1, "a", [1, 4, 5]), (2, "b", [2, 3, 6])] {
        let at =
            |chain: Chain, day| chain.step(json!({ "at": format!("2020-01-0{day}T00:00:00Z") }));
        days.into_iter().fold(Chain::new(id, name), at).import(&sandbox);
    }
    assert_eq!(next(&tail(&sandbox, &["-n", "4"]), 4), "b:2 a:2 a:3 b:3");
    assert_eq!(next(&tail(&sandbox, &["a"]), 3), "a:1 a:2 a:3");
}

#[test]
fn a_writer_whose_clock_is_wrong_is_not_missed() {
    let sandbox = Sandbox::new();
    Chain::new(1, "ahead").step(json!({ "at": "2999-01-01T00:00:00Z" })).import(&sandbox);
    Chain::new(2, "old").plain_steps(1).import(&sandbox);
    let tail = tail(&sandbox, &[]);
    assert_eq!(next(&tail, 2), "old:1 ahead:1");
    Chain::new(3, "behind").step(json!({ "at": "1999-01-01T00:00:00Z" })).import(&sandbox);
    assert_eq!(next(&tail, 1), "behind:1");
    sandbox.server(&[]).step(json!({ "thought": "Now.", "chainId": "now" }));
    assert_eq!(next(&tail, 1), "now:1");
}

#[cfg(unix)]
#[test]
fn it_carries_on_in_a_store_that_was_replaced() {
    let sandbox = Sandbox::new();
    Chain::new(1, "before").plain_steps(2).import(&sandbox);
    let tail = tail(&sandbox, &[]);
    assert_eq!(next(&tail, 2), "before:1 before:2");
    std::fs::rename(sandbox.store().parent().unwrap(), sandbox.path("old")).unwrap();
    Chain::new(2, "after").plain_steps(1).import(&sandbox);
    assert_eq!(next(&tail, 1), "after:1");
}

#[test]
fn people_get_wrapped_text_and_can_watch_one_agent() {
    let sandbox = Sandbox::new();
    story().import(&sandbox);
    let tail = Running::start(&mut sandbox.command(&["tail", "--agent", "bob", "--width", "40"]));
    assert_snapshot!([(); 3].map(|()| tail.line()).join("\n"), @r"
    story · Step 5 · revises step 2 · bob
    2020-03-04
      The disk is idle.
    ");
}
