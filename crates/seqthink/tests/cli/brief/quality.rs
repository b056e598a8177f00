//! How many of the facts that a successor needs are in the brief of a long chain with no labels.

use seqthink_core::text::{clip, line, width};
use serde_json::{Value, json};

use crate::support::{Sandbox, content};

const PROJECTS: &str = include_str!("../../../../core/tests/data/recall-long.json");
/// The weights were chosen without sight of these projects.
const HELD_OUT: [&str; 2] = ["deskhand", "LagerWerk"];

/// Each step cut to the largest equal share that fits. What a short step leaves goes to the others.
fn equal_shares(steps: &[&str], room: usize, cut: fn(&str, usize) -> String) -> String {
    let texts = (0..room).map_while(|share| {
        let numbered = steps.iter().zip(1..);
        let used =
            numbered.map(|(step, n)| format!("\n- Step {n}: ").len() + width(step).min(share));
        (used.sum::<usize>() <= room).then_some(share)
    });
    let share = texts.last().unwrap();
    steps.iter().map(|step| cut(step, share) + "\n").collect()
}

fn ending(step: &str, share: usize) -> String {
    let mut endings = step.char_indices().map(|(at, _)| &step[at..]);
    endings.find(|ending| width(ending) <= share).unwrap().to_owned()
}

#[test]
fn a_brief_keeps_more_facts_than_the_start_of_each_step() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&["--store", "memory"]);
    // For the tuning and the held-out projects: facts, and those kept by each method.
    let mut counts = [[0; 4]; 2];
    for project in serde_json::from_str::<Vec<Value>>(PROJECTS).unwrap() {
        let name = project["name"].as_str().unwrap();
        let row = &mut counts[usize::from(HELD_OUT.iter().any(|it| name.starts_with(it)))];
        for chain in project["chains"].as_array().unwrap() {
            let Some(facts) = chain["facts"].as_array().filter(|it| !it.is_empty()) else {
                continue;
            };
            let steps: Vec<_> =
                chain["steps"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
            for step in &steps {
                client.step(json!({ "thought": step, "chainId": chain["id"] }));
            }
            let reply = client.resume(json!({ "chain_id": chain["id"], "view": "brief" }));
            assert!(width(content(&reply)) <= 8_000);
            let texts = [
                steps.join("\n"),
                content(&reply).to_owned(),
                equal_shares(&steps, 7_800, clip),
                equal_shares(&steps, 7_800, ending),
            ];
            for (count, text) in row.iter_mut().zip(texts) {
                let text = line(&text, usize::MAX);
                let quotes = facts.iter().map(|it| line(it["quote"].as_str().unwrap(), usize::MAX));
                *count += quotes.filter(|quote| text.contains(quote)).count();
            }
        }
    }
    for (half, [facts, brief, starts, ends]) in ["tuning", "held out"].into_iter().zip(counts) {
        println!("{half}: of {facts} facts, the brief has {brief}, starts {starts}, ends {ends}");
        assert!(facts >= 20 && brief * 100 >= facts * 85 && brief > starts);
    }
}
