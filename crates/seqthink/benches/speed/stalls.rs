//! An agent's longest wait while another process works on its store.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::agent::Agent;
use crate::corpus::Corpus;
use crate::measure::{duration, scaled, time};
use crate::replica::{Replica, token};
use crate::support::{Client, Sandbox};

const CHAINS: [usize; 2] = [100, 10_000];
const STEPS_PER_CHAIN: u32 = 100;
const PAUSE: Duration = Duration::from_millis(10);
/// Servers go on with a command's work after it, so the agents go on for this long too.
const AFTERWARDS: Duration = Duration::from_secs(1);
const JOBS: [(&str, &[&str]); 6] = [
    ("`import` of all the steps", &["import", "../chains.jsonl"]),
    ("The first search", &["search", "cache"]),
    ("`index --rebuild`", &["index", "--rebuild"]),
    ("`export`", &["export"]),
    ("Nothing (`--version`)", &["--version"]),
    ("`rm`", &["rm", "c-0", "--yes"]),
];

const STEP: &str = "sequentialthinking";

/// A job's time, and the waits on stdio and through `serve`.
type Waits = (f64, [Wait; 2]);

#[derive(Default)]
struct Wait {
    longest: f64,
    /// Steps that got an error, as one does that waits too long for the store.
    refused: usize,
}

impl Wait {
    fn cell(&self) -> String {
        match self.refused {
            0 => duration(self.longest),
            steps => format!("{}, {steps} refused", duration(self.longest)),
        }
    }
}

pub fn run() {
    let chains = CHAINS.map(|chains| scaled(chains) as u32);
    let [small, large] = chains.map(|chains| chains * STEPS_PER_CHAIN);
    println!(
        "| During | Agent | {small} steps | {large} steps | Ratio (at most 2) | The job's time |"
    );
    println!("| --- | --- | ---: | ---: | ---: | ---: |");
    let [small, large] = chains.map(measure);
    for (((name, _), small), large) in JOBS.iter().zip(small).zip(large) {
        for (at, agent) in ["stdio", "`serve`"].into_iter().enumerate() {
            let waits = [&small.1[at], &large.1[at]].map(Wait::cell).join(" | ");
            let ratio = large.1[at].longest / small.1[at].longest;
            let jobs = [small.0, large.0].map(duration);
            println!("| {name} | {agent} | {waits} | {ratio:.1} | {} |", jobs.join(", "));
        }
    }
    println!(
        "\nThe longest wait for a step, in one run. Both agents write at once, every {PAUSE:?}, \
         until {AFTERWARDS:?} after the job."
    );
}

fn measure(chains: u32) -> [Waits; JOBS.len()] {
    let sandbox = &Sandbox::new();
    sandbox.write(crate::CONFIG, "project = 'bench'");
    Corpus::new(7).write(&sandbox.path("chains.jsonl"), "c", chains, STEPS_PER_CHAIN, 100);
    let replica = Replica::start(sandbox, &[]);
    let mut agent = Agent::new(replica.address, "bench", &token(sandbox, "bench", &[]));
    let (mut client, mut corpus) = (sandbox.server(&[]), Corpus::new(8));
    client.step(json!({ "thought": corpus.text(300), "chainId": "stdio" }));
    agent.step(json!({ "thought": corpus.text(300), "chainId": "serve" }));
    JOBS.map(|(_, arguments)| during(sandbox.command(arguments), &mut client, &mut agent))
}

fn during(mut job: Command, client: &mut Client, agent: &mut Agent) -> Waits {
    let ended = &std::sync::OnceLock::<Instant>::new();
    let longest_wait = |chain: &str, step: &mut dyn FnMut(Value) -> Result<Value, String>| {
        let (mut corpus, mut wait) = (Corpus::new(fastrand::u64(..)), Wait::default());
        while ended.get().is_none_or(|at| at.elapsed() < AFTERWARDS) {
            let arguments = json!({ "thought": corpus.text(300), "chainId": chain });
            let micros = time(|| wait.refused += usize::from(step(arguments).is_err()));
            wait.longest = wait.longest.max(micros);
            std::thread::sleep(PAUSE);
        }
        wait
    };
    std::thread::scope(|scope| {
        let agents = [
            scope.spawn(|| longest_wait("stdio", &mut |it| client.try_call(STEP, it))),
            scope.spawn(|| longest_wait("serve", &mut |it| agent.call(STEP, it))),
        ];
        let mut status = None;
        let micros = time(|| status = job.stdout(Stdio::null()).status().ok());
        ended.set(Instant::now()).unwrap();
        assert!(status.is_some_and(|it| it.success()), "{job:?}");
        (micros, agents.map(|it| it.join().unwrap()))
    })
}
