//! A step and a hook on a store of one's own, against the same through `serve` on loopback.

use std::fs::File;

use serde_json::json;

use crate::CONFIG;
use crate::corpus::Corpus;
use crate::measure::{duration, side_by_side, time};
use crate::replica::{Replica, token};
use crate::support::{Sandbox, stdout_of};

const STEP_ROUNDS: usize = 1000;
const HOOK_ROUNDS: usize = 60;

pub fn run() {
    let [site, alone, teammate] = [(); 3].map(|()| Sandbox::new());
    let replica = Replica::start(&site, &[]);
    let (address, token) = (replica.address, token(&site, "shop", &[]));
    alone.write(CONFIG, "project = \"shop\"");
    teammate.write(CONFIG, format!("store = \"http://{address}\"\ntoken = {token:?}"));
    let mut machines = [&alone, &teammate];
    machines.iter().for_each(|it| Corpus::new(1).fill(it, "chain", 100, 20, 50));

    println!("| | Local | On loopback | Ratio |");
    println!("| --- | ---: | ---: | ---: |");
    let mut writers = machines.map(|it| (it.server(&[]), Corpus::new(2)));
    let step = side_by_side(&mut writers, STEP_ROUNDS, |(server, corpus)| {
        let step = json!({ "thought": corpus.text(800) });
        time(|| _ = server.step(step))
    });
    row("A step", &step);

    for (name, event, field, value) in [
        ("A hook at the start", "SessionStart", "source", "startup".to_owned()),
        ("A hook at a prompt", "UserPromptSubmit", "prompt", Corpus::new(1).text(200)),
    ] {
        let mut conversation = 0;
        let hook = side_by_side(&mut machines, HOOK_ROUNDS, |machine| {
            conversation += 1;
            let (id, cwd) = (format!("{event}{conversation}"), machine.project());
            let event =
                json!({ "hook_event_name": event, field: value, "session_id": id, "cwd": cwd });
            let event = File::open(machine.write("event", event.to_string())).unwrap();
            let mut hook = machine.command(&["hook", "claude-code"]);
            time(|| assert!(!stdout_of(hook.stdin(event)).contains("the hook failed")))
        });
        row(name, &hook);
    }
    println!(
        "\nMedians of {STEP_ROUNDS} steps and {HOOK_ROUNDS} hooks, in turns. The goal is at most 3x."
    );
}

fn row(name: &str, medians: &[f64]) {
    let (local, remote) = (medians[0], medians[1]);
    println!("| {name} | {} | {} | {:.1}x |", duration(local), duration(remote), remote / local);
}
