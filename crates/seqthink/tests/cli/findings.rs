//! Decisions and dead ends: their ids, and each way in which they are withdrawn.

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, content, notices, stable};

fn id(reply: &Value, index: usize) -> String {
    reply["findings"][index]["id"].as_str().unwrap().to_owned()
}

/// The kinds of a reply's notices, less those that recall earlier work.
fn own_notices(reply: &Value) -> Vec<&str> {
    notices(reply).into_iter().filter(|kind| !["dead_end", "related"].contains(kind)).collect()
}

fn stands(sandbox: &Sandbox, id: &str) -> bool {
    sandbox.run(&["brief"]).contains(id)
}

fn step_in(client: &mut Client, chain: &str, text: &str, mut fields: Value) -> Value {
    (fields["chainId"], fields["thought"]) = (chain.into(), text.into());
    client.step(fields)
}

#[test]
fn a_list_makes_a_finding_of_each_item() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    for ruled_out in
        [json!(["use Kafka", "use SQS", "use Kafka"]), json!(r#"["use Kafka", "use SQS"]"#)]
    {
        let fields = json!({ "ruledOut": ruled_out, "decided": r#"{"queue": "table"}"# });
        let reply = step_in(client, &ruled_out.to_string(), "Both need a server.", fields);
        let found = reply["findings"].as_array().unwrap().iter();
        let found: Vec<_> = found.map(|it| json!([it["kind"], it["label"]])).collect();
        let expected = json!([
            ["decision", r#"{"queue": "table"}"#],
            ["dead_end", "use Kafka"],
            ["dead_end", "use SQS"]
        ]);
        assert_eq!(json!(found), expected);
        assert!((0..3).all(|index| stands(&sandbox, &id(&reply, index))));
    }
    let many = json!({ "thought": "Many.", "decided": vec!["x"; 33] });
    assert!(client.try_call("sequentialthinking", many).unwrap_err().contains("at most 32"));
}

#[test]
fn a_step_withdraws_by_id_from_any_chain_of_its_project() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let first = step_in(client, "old", "Too slow.", json!({ "ruledOut": ["polling", "cron"] }));
    let (polling, cron) = (id(&first, 0), id(&first, 1));

    let stranger = &mut sandbox.server(&["--project", "other"]);
    let refused = step_in(stranger, "new", "Not ours.", json!({ "withdraws": polling }));
    assert_eq!(notices(&refused), ["unknown_finding"]);

    let reply = step_in(
        client,
        "new",
        "It is fast now.",
        json!({ "withdraws": format!("`{polling}`, f_1") }),
    );
    assert_eq!(own_notices(&reply), ["withdrawn", "unknown_finding"]);
    assert!(reply["notices"][0]["message"].as_str().unwrap().contains(&polling));
    sandbox.run(&["rm", "new", "--yes"]);
    assert_eq!((stands(&sandbox, &polling), stands(&sandbox, &cron)), (false, true));
}

#[test]
fn a_revision_replaces_only_the_kinds_that_it_has() {
    for (fields, expected) in [
        (json!({ "decided": "use a table" }), [false, true]),
        (json!({ "ruledOut": "use Redis" }), [true, false]),
        (json!({ "decided": "use a table", "ruledOut": "use Redis" }), [false, false]),
        (json!({}), [false, false]),
    ] {
        let (sandbox, mut fields) = (Sandbox::new(), fields);
        let client = &mut sandbox.server(&[]);
        let both = json!({ "decided": "use files", "ruledOut": "use Kafka" });
        let first = step_in(client, "jobs", "Weighed.", both);
        fields["revisesThought"] = 1.into();
        let reply = step_in(client, "jobs", "Weighed again.", fields);
        for (index, expected) in expected.into_iter().enumerate() {
            let id = id(&first, index);
            assert_eq!(stands(&sandbox, &id), expected, "{reply}");
            let mut said = reply["notices"].as_array().unwrap().iter();
            let is_named = said.any(|it| it["kind"] == "withdrawn" && it.to_string().contains(&id));
            assert_eq!(is_named, !expected, "{reply}");
        }
    }
}

#[test]
fn of_two_opposites_the_later_stands() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let decided = step_in(client, "a", "Simple.", json!({ "decided": "Keep jobs in SQLite." }));
    let earlier_export = sandbox.write("a.jsonl", sandbox.run(&["export"]));
    let ruled = step_in(client, "b", "It locks.", json!({ "ruledOut": "keep jobs  in sqlite" }));
    assert_eq!(own_notices(&ruled), ["withdrawn"]);
    let state = |sandbox: &Sandbox| [&decided, &ruled].map(|it| stands(sandbox, &id(it, 0)));
    assert_eq!(state(&sandbox), [false, true]);

    let (other, later_export) =
        (Sandbox::new(), sandbox.write("b.jsonl", sandbox.run(&["export", "b"])));
    for file in [later_export, earlier_export] {
        other.run(&["import", file.to_str().unwrap()]);
    }
    assert_eq!(state(&other), [false, true]);

    assert!(sandbox.run(&["retract", "--undo", &id(&decided, 0)]).contains(&id(&ruled, 0)));
    assert_eq!(state(&sandbox), [true, false]);
}

#[test]
fn retract_is_no_step_and_says_why_when_it_cannot() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    step_in(client, "up", "Uploads fail.", json!({}));
    let mut branch = |name: &str, field: &str, label: &str| {
        let fields =
            json!({ "thoughtNumber": 2, "branchId": name, "branchFromThought": 1, field: label });
        id(&step_in(client, "up", label, fields), 0)
    };
    let (timeout, _) =
        (branch("a", "ruledOut", "wait longer"), branch("b", "decided", "use chunks"));
    step_in(client, "up", "It works.", json!({ "decided": "retry twice" }));
    client.conclude(json!({ "conclusion": "Chunks.", "chain_id": "up" }));
    let said = [
        sandbox.fail(&["retract", "up", "2"]),
        sandbox.fail(&["retract", "--undo", &timeout]),
        sandbox.run(&["retract", &timeout, "--reason", "It was the proxy."]),
        sandbox.fail(&["retract", &timeout]),
        sandbox.run(&["retract", "--undo", &timeout]),
        sandbox.run(&["retract", "up", "3"]),
        sandbox.fail(&["retract", "up", "1"]),
        sandbox.fail(&["retract", "up", "9"]),
        sandbox.fail(&["retract", "up"]),
        sandbox.fail(&["retract", "f_0123456789"]),
    ];
    insta::assert_snapshot!(stable(&said.concat()), @r#"
    seqthink: Step 2 of chain "up" has several findings. Choose one with `seqthink retract ID`:
      dead end "wait longer" ([finding1])
      decision "use chunks" ([finding2])
    seqthink: The dead end "wait longer" ([finding1]) still stands.
    Withdrew the dead end [finding1]: "wait longer"
    seqthink: The dead end "wait longer" ([finding1]) is already withdrawn.
    Restored the dead end [finding1]: "wait longer"
    Withdrew the decision [finding3]: "retry twice"
    seqthink: Step 1 of chain "up" has no decision or dead end.
    seqthink: Step 9 of chain "up" does not exist.
    seqthink: "up" is no finding: a finding's id is f_ and 10 hex digits. After a chain, give a step's number too
    seqthink: No finding [finding4] was found. `seqthink brief` lists them.
    "#);
    let resumed = client.resume(json!({ "chain_id": "up" }));
    assert_eq!((&resumed["status"], &resumed["step_count"]), (&json!("concluded"), &json!(4)));
    assert!(content(&resumed).contains("Reason: It was the proxy."));
    assert!(stands(&sandbox, &timeout));
}

#[test]
fn no_export_shows_a_withdrawn_finding_as_standing() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let finding = id(&step_in(client, "up", "Simple.", json!({ "decided": "use chunks" })), 0);
    let concluded = client.conclude(json!({ "conclusion": "Done.", "chain_id": "up" }));
    sandbox.run(&["retract", &finding]);
    for target in ["up", concluded["artifact_id"].as_str().unwrap()] {
        let exports = ["md", "adr", "mermaid", "html"]
            .map(|it| sandbox.run(&["export", target, "--format", it]));
        for text in exports.into_iter().chain([sandbox.run(&["show", target])]) {
            assert!(text.contains(&finding["f_".len()..]) && !text.contains("Decided"), "{text}");
        }
        let other = Sandbox::new();
        let file = other.write("up.jsonl", sandbox.run(&["export", target]));
        other.run(&["import", file.to_str().unwrap()]);
        assert!(!stands(&other, &finding));
        other.run(&["retract", "--undo", &finding]);
        assert!(stands(&other, &finding));
    }
}
