//! How each tool, command, hook and page grows with the store, and with the chain.

use std::process::Command;

use serde_json::{Value, json};

use crate::agent::Agent;
use crate::contender::round_trip;
use crate::corpus::Corpus;
use crate::measure::{duration, median, scaled, side_by_side, time, time_and_peak};
use crate::postgres::Postgres;
use crate::replica::{Replica, token};
use crate::support::{Client, Sandbox, stdout_of};
use crate::viewer::Viewer;

/// The first chain of each store is the one that is read and written.
const CHAIN: &str = "c-0";

/// Numbers of chains, and of steps in each.
type Sizes = [(u32, u32)];

pub fn run() {
    let stores = [(10, 100), (100, 100), (1_000, 100), (10_000, 100)];
    table("Steps in the store", &stores, None);
    // The last leaves room for the steps that are timed.
    table("Steps in the chain", &[(1, 10), (1, 1_000), (1, 10_000), (1, 99_000)], None);
}

pub fn run_on_postgres() {
    let stores = [(10, 100), (100, 100), (1_000, 100)];
    table("Steps in the store", &stores, Some(&mut Postgres::start()));
}

fn table(heading: &str, sizes: &Sizes, mut postgres: Option<&mut Postgres>) {
    let shrunk = |&(chains, steps): &(u32, u32)| match chains {
        1 => (1, scaled(steps as usize).max(10) as u32),
        _ => (scaled(chains as usize) as u32, steps),
    };
    let sizes: Vec<_> = sizes.iter().map(shrunk).collect();
    line(heading, sizes.iter().map(|(chains, steps)| (chains * steps).to_string()));
    line("---", sizes.iter().map(|_| "---:".into()));
    let mut sandbox = || {
        let (sandbox, mut config) = (Sandbox::new(), "project = 'bench'\n".to_owned());
        if let Some(postgres) = &mut postgres {
            let url = postgres.run(&format!("postgres_database d{}", fastrand::u64(..)));
            config += &format!("store = '{url}'");
        }
        sandbox.write(crate::CONFIG, config);
        sandbox
    };
    let subject = |&(chains, steps): &(u32, u32)| Subject::new(sandbox(), chains, steps);
    let subjects = &mut sizes.iter().map(subject).collect::<Vec<_>>()[..];
    once("First search after an import", subjects, &["search", "index"]);
    subjects.iter().for_each(|it| _ = it.sandbox.run(&["index"]));
    commands(subjects);
    pages(subjects);
    hooks(subjects);
    tools(subjects);
    line("`import`", subjects.iter().map(|it| it.import_into(&sandbox())));
    once("`retract`", subjects, &["retract", CHAIN, "5"]);
    once("`rm`", subjects, &["rm", CHAIN, "--yes"]);
    println!();
}

fn line(name: &str, cells: impl Iterator<Item = String>) {
    println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
}

fn row(name: &str, subjects: &mut [Subject], mut sample: impl FnMut(&mut Subject) -> f64) {
    let round = |it: &mut Subject| median((0..5).map(|_| sample(it)).collect());
    line(name, side_by_side(subjects, 15, round).into_iter().map(duration));
}

fn once(name: &str, subjects: &[Subject], arguments: &[&str]) {
    line(name, subjects.iter().map(|it| one_run(it.sandbox.command(arguments))));
}

fn commands(subjects: &mut [Subject]) {
    row("`brief`", subjects, |it| time(|| _ = it.sandbox.run(&["brief"])));
    row("`search`", subjects, |it| {
        let query = it.corpus.phrase(6);
        time(|| _ = it.sandbox.run(&["search", &query]))
    });
    once("`list`", subjects, &["list"]);
    once("`show`", subjects, &["show", CHAIN, "--width", "100"]);
    for format in ["jsonl", "md", "adr", "html"] {
        once(&format!("`export` as {format}"), subjects, &["export", "--format", format]);
    }
    once("`export` as mermaid", subjects, &["export", CHAIN, "--format", "mermaid"]);
}

fn pages(subjects: &mut [Subject]) {
    for (name, page) in [("chains", ""), ("a chain", CHAIN), ("decisions", "findings")] {
        row(&format!("Viewer: {name}"), subjects, |it| time(|| _ = it.viewer.fetch(page)));
    }
}

fn hooks(subjects: &mut [Subject]) {
    for it in &mut *subjects {
        let step = json!({ "thought": it.corpus.text(300), "chainId": CHAIN });
        let event = json!({
            "hook_event_name": "PostToolUse", "tool_name": "mcp__seqthink__sequentialthinking",
            "tool_input": step, "tool_response": it.client.step(step.clone()),
        });
        it.hook(event, "{}");
    }
    for (name, source) in [("a fresh start", "startup"), ("a compaction", "compact")] {
        let event = json!({ "hook_event_name": "SessionStart", "source": source });
        row(&format!("Hook: {name}"), subjects, |it| it.hook(event.clone(), CHAIN));
    }
}

fn tools(subjects: &mut [Subject]) {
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
    for (name, tool, arguments) in tools {
        row(name, subjects, |it| {
            let arguments = arguments(it);
            round_trip(&mut it.client, tool, arguments)
        });
        row(&format!("{name}, over HTTP"), subjects, |it| {
            let call = json!({ "name": tool, "arguments": arguments(it) });
            let (request, mut response) = (it.agent.message("tools/call", call), None);
            let micros = time(|| response = Some(it.agent.post(request)));
            response.unwrap().reply().unwrap();
            micros
        });
    }
}

struct Subject {
    client: Client,
    agent: Agent,
    viewer: Viewer,
    _replica: Replica,
    sandbox: Sandbox,
    corpus: Corpus,
    steps: u32,
}

impl Subject {
    fn new(sandbox: Sandbox, chains: u32, steps: u32) -> Self {
        let mut corpus = Corpus::new(2);
        corpus.fill(&sandbox, "c", chains, steps, 100);
        let replica = Replica::start(&sandbox, &[]);
        let agent = Agent::new(replica.address, "bench", &token(&sandbox, "bench", &[]));
        let (client, viewer) = (sandbox.server(&[]), Viewer::start(&sandbox));
        Self { client, agent, viewer, _replica: replica, sandbox, corpus, steps }
    }

    fn hook(&self, mut event: Value, expected: &str) -> f64 {
        event["session_id"] = "bench".into();
        let event = std::fs::File::open(self.sandbox.write("event", event.to_string())).unwrap();
        let mut hook = self.sandbox.command(&["hook", "claude-code"]);
        time(|| assert!(stdout_of(hook.stdin(event)).contains(expected)))
    }

    fn import_into(&self, target: &Sandbox) -> String {
        let file = target.path("export.jsonl");
        let mut export = self.sandbox.command(&["export"]);
        assert!(export.stdout(std::fs::File::create(&file).unwrap()).status().unwrap().success());
        one_run(target.command(&["import", file.to_str().unwrap()]))
    }
}

fn one_run(command: Command) -> String {
    let (micros, peak) = time_and_peak(command);
    format!("{}, {peak:.0} MB", duration(micros))
}
