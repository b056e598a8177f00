//! Chains, questions and prompts that were written without sight of the code.

use serde_json::json;

use crate::model;
pub use crate::set::{Chain, Project, Prompt};
use crate::support::{Client, Sandbox};

pub const SETS: [&str; 2] = ["recall-short", "recall-long"];

pub fn load(set: &str) -> Vec<Project> {
    let path = format!("{}/../core/tests/data/{set}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

impl Chain {
    /// Writes it with no name and no labels, as most agents do, and gives its id.
    pub fn record(&self, sandbox: &Sandbox) -> String {
        let mut server = Client::start(&mut model::without(sandbox, &[]));
        let (total, mut id) = (self.steps.len(), String::new());
        for (text, number) in self.steps.iter().zip(1..) {
            let reply = server.step(json!({
                "thought": text, "thoughtNumber": number, "totalThoughts": total,
                "nextThoughtNeeded": number < total,
            }));
            id = reply["chainId"].as_str().unwrap().into();
        }
        server.finish();
        id
    }
}
