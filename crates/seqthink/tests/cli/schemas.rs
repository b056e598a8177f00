//! The listed tools: their snapshots, their size, and the page that is generated from them.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::Sandbox;

const DIALECTS: [&str; 4] = ["reference", "kodegen", "zerodb", "interleaved"];
const GENERATED: &str =
    "<!-- The rest is generated: UPDATE_DOCS=1 cargo test --test cli schemas -->\n";

fn listed(dialect: &str) -> Value {
    Sandbox::new().server(&["--dialect", dialect]).request("tools/list", json!({}))["result"].take()
}

#[test]
fn each_dialect_matches_its_snapshot() {
    for dialect in DIALECTS {
        insta::assert_snapshot!(dialect, format!("{:#}", listed(dialect)["tools"][0]));
    }
    let shared = Value::from(&listed("reference")["tools"].as_array().unwrap()[1..]);
    insta::assert_snapshot!("shared", format!("{shared:#}"));
}

#[test]
fn the_default_list_is_small() {
    let bytes = listed("reference").to_string().len();
    assert!(bytes <= 3_800, "{bytes} bytes");
}

#[test]
fn the_tools_page_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tools.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let mut current = page.split_once(GENERATED).unwrap().0.to_owned() + GENERATED;
    let shared = listed("reference")["tools"].as_array().unwrap()[1..].to_vec();
    let steps = DIALECTS
        .map(|dialect| (listed(dialect)["tools"][0].take(), format!(" (`--dialect {dialect}`)")));
    for (at, (tool, note)) in
        steps.into_iter().chain(shared.into_iter().map(|it| (it, String::new()))).enumerate()
    {
        write!(current, "\n### `{}`{note}\n\n", tool["name"].as_str().unwrap()).unwrap();
        if !(1..DIALECTS.len()).contains(&at) {
            write!(current, "{}\n\n", tool["description"].as_str().unwrap()).unwrap();
        }
        current += "| Field | Type | Meaning |\n| --- | --- | --- |\n";
        write_rows(&mut current, "", &tool["inputSchema"]);
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &current).unwrap();
    } else {
        assert!(page == current, "docs/tools.md is out of date; run this test with UPDATE_DOCS=1");
    }
}

fn write_rows(page: &mut String, prefix: &str, object: &Value) {
    for (name, field) in object["properties"].as_object().unwrap() {
        if field["properties"].is_object() {
            write_rows(page, &format!("{prefix}{name}."), field);
            continue;
        }
        let required = if object["required"][0] == *name { ", required" } else { "" };
        let choices = field["enum"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|it| format!("`{}`", it.as_str().unwrap()));
        let meaning = field["description"]
            .as_str()
            .map_or(choices.collect::<Vec<_>>().join(", "), str::to_owned);
        writeln!(
            page,
            "| `{prefix}{name}` | {}{required} | {meaning} |",
            field["type"].as_str().unwrap()
        )
        .unwrap();
    }
}
