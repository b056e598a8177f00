use insta::assert_snapshot;
use serde_json::json;

use super::fixture::{Chain, parse, story};
use crate::support::{Sandbox, stdout_of};

fn filled() -> Sandbox {
    let sandbox = Sandbox::new();
    story().import(&sandbox);
    let step = json!({ "text": "接続プールが枯渇した理由を調べて、設定を見直す", "author": "花子", "at": "2021-01-01T00:00:00Z", "next_needed": false });
    Chain::new(1, "接続").step(step).import(&sandbox);
    Chain::new(2, "other").plain_steps(1).import_with(&sandbox, &["--project", "elsewhere"]);
    sandbox
}

#[test]
fn columns_line_up_and_give_way_to_the_title() {
    let sandbox = filled();
    assert_snapshot!(sandbox.run(&["list", "--width", "80"]), @r"
    CHAIN  STATUS     UPDATED     STEPS  AGENT     TITLE
    接続   finished   2021-01-01  1      花子      接続プールが枯渇した理由を調べて…
    story  concluded  2020-03-04  7      ada, bob  Index the invoices
    ");
    assert_snapshot!(sandbox.run(&["list", "--width", "44"]), @r"
    CHAIN  STATUS     TITLE
    接続   finished   接続プールが枯渇した理由…
    story  concluded  Index the invoices
    ");
    assert_snapshot!(sandbox.run(&["list", "--all-projects"]), @r"
    CHAIN                PROJECT    STATUS     UPDATED     STEPS  AGENT     TITLE
    ch_0100000000000000  app        finished   2021-01-01  1      花子      接続プールが枯渇した理由を調べて、設定を見直す
    ch_0200000000000000  elsewhere  open       2020-03-04  1      ada       Point 1.
    ch_5a00000000000000  app        concluded  2020-03-04  7      ada, bob  Index the invoices
    ");
}

#[test]
fn filters_choose_by_status_agent_and_age() {
    let sandbox = filled();
    sandbox.server(&[]).step(json!({ "thought": "Today.", "chainId": "fresh" }));
    let names = |filters: &str| {
        let mut command = sandbox.command(&["list", "--json"]);
        let listed =
            stdout_of(command.args(filters.split_whitespace()).env("SEQTHINK_AGENT", "bob"));
        let listed = parse(&listed);
        let names = listed.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
        names.collect::<Vec<_>>().join(" ")
    };
    for (filters, expected) in [
        ("", "fresh 接続 story"),
        ("--status open", "fresh"),
        ("--status finished,Concluded", "接続 story"),
        ("--agent Bob", "story"),
        ("--agent nobody", ""),
        ("--since 2d", "fresh"),
        ("--since 2020-12-31", "fresh 接続"),
        ("--since 2021-01-01T01:00:00+02:00 --until 1mo", "接続"),
        ("--until 1w -n 1", "接続"),
        ("--all-projects --status open", "fresh other"),
    ] {
        assert_eq!(names(filters), expected, "{filters}");
    }
    assert_eq!(parse(&sandbox.run(&["--agent", "花子", "list", "--json"]))[0]["name"], "接続");
    assert!(sandbox.fail(&["list", "--since", "soon"]).contains("an age such as 30m"));
}

#[test]
fn json_has_the_documented_fields() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["list", "--json"]), "[]\n");
    assert!(!sandbox.store().exists());
    story().import_with(&sandbox, &["--project", "shop"]);
    assert_snapshot!(sandbox.run(&["list", "--json", "--project", "shop"]), @r#"
    [
    {"chain_id":"ch_5a00000000000000","name":"story","title":"Index the invoices","status":"concluded","step_count":7,"conclusion_count":1,"branches":["cache","index"],"authors":["ada","bob"],"project":"shop","continues":null,"created_at":"2020-03-04T05:06:07.000Z","updated_at":"2020-03-04T05:06:07.000Z"}
    ]
    "#);
}
