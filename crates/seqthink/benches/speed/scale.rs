//! How each tool and command grows with the store, and with the chain.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::contender::round_trip;
use crate::corpus::Corpus;
use crate::measure::{duration, median, peak_megabytes, side_by_side, time};
use crate::support::{Client, Sandbox};

/// The first chain of each store is the one that is read and written.
const CHAIN: &str = "c-0";

struct Subject {
    sandbox: Sandbox,
    client: Client,
    corpus: Corpus,
    steps: u32,
}

pub fn run() {
    table("Steps in the store", &[(10, 100), (100, 100), (1_000, 100), (10_000, 100)]);
    println!();
    table("Steps in the chain", &[(1, 10), (1, 1_000), (1, 10_000), (1, 99_000)]);
}

/// `sizes` are numbers of chains, and of steps in each.
fn table(heading: &str, sizes: &[(u32, u32)]) {
    let line = |name: &str, cells: Vec<String>| println!("| {name} | {} |", cells.join(" | "));
    let times =
        |name: &str, micros: Vec<f64>| line(name, micros.into_iter().map(duration).collect());
    line(heading, sizes.iter().map(|(chains, steps)| (chains * steps).to_string()).collect());
    line("---", vec!["---".into(); sizes.len()]);
    let subjects =
        &mut sizes.iter().map(|&(chains, steps)| Subject::new(chains, steps)).collect::<Vec<_>>();
    times(
        "First search, which indexes everything",
        side_by_side(subjects, 1, |it| it.command(&["search", "index"])),
    );

    type Arguments = fn(&mut Subject) -> Value;
    let tools: [(&str, &str, Arguments); 6] = [
        (
            "A resume page",
            "sequential_resume",
            |it| json!({ "chain_id": CHAIN, "from_step": it.steps / 4 }),
        ),
        ("A chain's brief", "sequential_resume", |_| json!({ "chain_id": CHAIN, "view": "brief" })),
        ("The project's brief", "sequential_resume", |_| json!({})),
        ("A search", "sequential_search", |it| json!({ "query": it.corpus.phrase(6) })),
        (
            "A step",
            "sequentialthinking",
            |it| json!({ "thought": it.corpus.text(300), "chainId": CHAIN }),
        ),
        (
            "A conclusion",
            "sequential_conclude",
            |it| json!({ "conclusion": it.corpus.text(300), "chain_id": CHAIN }),
        ),
    ];
    let commands: [&[&str]; 4] =
        [&["brief"], &["list"], &["show", CHAIN], &["export", "--format", "jsonl"]];
    for command in commands {
        let cells = subjects.iter().map(|it| {
            format!(
                "{}, {:.0} MB",
                duration(median((0..3).map(|_| it.command(command)).collect())),
                it.peak(command)
            )
        });
        line(&format!("`{}`", command[0]), cells.collect());
    }
    for (name, tool, arguments) in tools {
        times(
            name,
            side_by_side(subjects, 15, |it| {
                let mut call = || {
                    let arguments = arguments(it);
                    round_trip(&mut it.client, tool, arguments)
                };
                median((0..9).map(|_| call()).collect())
            }),
        );
    }
    line("`import`", subjects.iter().map(Subject::import).collect());
    times("`rm`", side_by_side(subjects, 1, |it| it.command(&["rm", CHAIN, "--yes"])));
}

impl Subject {
    fn new(chains: u32, steps: u32) -> Self {
        let (sandbox, mut corpus) = (Sandbox::new(), Corpus::new(2));
        corpus.fill(&sandbox, "c", chains, steps, 100);
        Self { client: sandbox.server(&[]), sandbox, corpus, steps }
    }

    fn command(&self, arguments: &[&str]) -> f64 {
        time(|| {
            assert!(
                self.sandbox.command(arguments).stdout(Stdio::null()).status().unwrap().success()
            )
        })
    }

    fn peak(&self, arguments: &[&str]) -> f64 {
        watch(self.sandbox.command(arguments))
    }

    fn import(&self) -> String {
        let (file, target) = (self.sandbox.path("export.jsonl"), Sandbox::new());
        let mut export = self.sandbox.command(&["export", "--format", "jsonl"]);
        assert!(export.stdout(std::fs::File::create(&file).unwrap()).status().unwrap().success());
        let mut peak = 0.0;
        let micros = time(|| peak = watch(target.command(&["import", file.to_str().unwrap()])));
        format!("{}, {peak:.0} MB", duration(micros))
    }
}

/// The last peak that was seen before the command ended.
fn watch(mut command: std::process::Command) -> f64 {
    let (mut child, mut peak) = (command.stdout(Stdio::null()).spawn().unwrap(), 0.0);
    while child.try_wait().unwrap().is_none() {
        peak = peak_megabytes(child.id()).max(peak);
        std::thread::sleep(std::time::Duration::from_micros(200));
    }
    peak
}
