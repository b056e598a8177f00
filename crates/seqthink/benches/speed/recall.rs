//! What recall costs in a large store: steps beside the durable peer, hooks beside an empty `node`,
//! and a hook with the model beside the recall peer.

use std::collections::HashMap;
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::contender::{Contender, Kind, PACE, STEP_CHARS};
use crate::corpus::Corpus;
use crate::hooks::{context, empty_node, first_hook, make_repository, prompt_hook};
use crate::measure::{peak_megabytes, row, scaled, side_by_side, time, time_and_peak};
use crate::model;
use crate::recall_peer::{self, RecallPeer};
use crate::recall_sets::{self, Project, SETS};
use crate::support::{Sandbox, stdout_of};

const CHAINS: usize = 10_000;
const STEPS_PER_CHAIN: u32 = 10;
const STEPS_PER_DEAD_END: u32 = 100;
/// Long enough for a server to index and embed the step before, as it does while a model thinks.
const PAUSE: Duration = Duration::from_millis(300);
const FILE_WITH_FINDING: &str = "src/export.rs";
const OTHER_FILE: &str = "src/other.rs";

pub fn run() {
    let projects = SETS.into_iter().flat_map(recall_sets::load);
    let projects: &Vec<_> = &projects.filter(Project::is_english).collect();
    let projects = &projects[..scaled(projects.len())];
    let [words, meaning] = &std::thread::scope(|scope| {
        let filling = [false, true].map(|has_model| scope.spawn(move || fill(projects, has_model)));
        filling.map(|it| it.join().unwrap())
    });
    let prompts: Vec<_> = projects.iter().flat_map(|it| &it.prompts).map(|it| &*it.text).collect();
    println!("| Measure | seqthink | Peer | Peer's | Ratio |\n| --- | --- | --- | --- | --- |");
    hooks_by_words(words, &prompts);
    hook_with_model(meaning, &prompts, &steps_of(projects));
    steps(words, meaning, &long_steps(&steps_of(projects)));
}

fn steps_of(projects: &[Project]) -> Vec<&str> {
    projects.iter().flat_map(|it| &it.chains).flat_map(|it| &it.steps).map(|it| &**it).collect()
}

/// The recall sets' chains among generated ones, whose commonest words are those of the sets. So
/// each word that is timed has many steps to its name, and the model can read what is timed.
fn fill(projects: &[Project], has_model: bool) -> Sandbox {
    let sandbox = Sandbox::new();
    make_repository(&sandbox);
    for file in [FILE_WITH_FINDING, OTHER_FILE] {
        sandbox.write(format!("app/{file}"), "fn main() {}");
    }
    sandbox.server(&[]).step(json!({
        "thought": "A retry takes the locks in the same order, and so deadlocks again.",
        "ruledOut": "retrying the batch", "files": [FILE_WITH_FINDING], "nextThoughtNeeded": false,
    }));
    projects.iter().flat_map(|it| &it.chains).for_each(|chain| _ = chain.record(&sandbox));
    if has_model {
        model::install(&sandbox);
        sandbox.run(&["index"]);
    }
    let (written, chains) = (steps_of(projects), scaled(CHAINS) as u32);
    let mut corpus = Corpus::with_words(6, by_frequency(&written));
    corpus.fill(&sandbox, "c", chains, STEPS_PER_CHAIN, STEPS_PER_DEAD_END);
    stdout_of(&mut model::without(&sandbox, &["index"]));
    if has_model {
        let random = model::add_random_vectors(&sandbox);
        assert_eq!(random as u32, chains * STEPS_PER_CHAIN);
        println!(
            "Stored and indexed: {random} generated steps with {} dead ends, and {} written steps. \
             The model embedded the written ones; the generated ones have random vectors.\n",
            chains * STEPS_PER_CHAIN / STEPS_PER_DEAD_END,
            written.len() + 1
        );
    }
    sandbox
}

fn by_frequency(texts: &[&str]) -> Vec<String> {
    let mut counts = HashMap::<_, u32>::new();
    let words = texts.iter().flat_map(|text| text.split(|it: char| !it.is_alphabetic()));
    words
        .filter(|it| !it.is_empty())
        .for_each(|it| *counts.entry(it.to_lowercase()).or_default() += 1);
    let mut counts = Vec::from_iter(counts.into_iter().map(|(word, count)| (count, word)));
    counts.sort();
    counts.into_iter().rev().map(|(_, word)| word).collect()
}

/// Each step joined to those that follow it, to about the usual length.
fn long_steps(steps: &[&str]) -> Vec<String> {
    let from = |first| {
        let text = steps.iter().cycle().skip(first).flat_map(|it| it.chars().chain([' ']));
        text.take(STEP_CHARS).collect()
    };
    (0..steps.len()).map(from).collect()
}

fn hooks_by_words(sandbox: &Sandbox, prompts: &[&str]) {
    let (mut prompts, mut told) = (prompts.iter().cycle(), Vec::new());
    let at_file = |file: &str| {
        let input = json!({ "file_path": sandbox.project().join(file) });
        let event =
            json!({ "hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": input });
        let (micros, text) = timed(first_hook(sandbox, event));
        assert_eq!(text.is_empty(), file == OTHER_FILE, "{text}");
        micros
    };
    let ways: &mut [&mut dyn FnMut() -> f64] = &mut [
        &mut || empty_node(sandbox),
        &mut || at_prompt(sandbox, prompts.next().unwrap(), &mut told),
        &mut || at_file(FILE_WITH_FINDING),
        &mut || at_file(OTHER_FILE),
    ];
    let times = side_by_side(ways, 61, |way| way());
    row(&format!("Prompt hook by words ({})", tally(&told)), times[1], "empty `node`", times[0]);
    row("File hook, with a finding", times[2], "empty `node`", times[0]);
    row("File hook, with none", times[3], "empty `node`", times[0]);
}

/// The peer holds only the written steps, which is in its favour.
fn hook_with_model(sandbox: &Sandbox, prompts: &[&str], steps: &[&str]) {
    let peer = RecallPeer::new();
    let mut server = peer.server();
    for step in steps {
        recall_peer::call(&mut server, "memory_store", json!({ "content": step }));
    }
    drop(server);
    let (mut ours, mut theirs) = (prompts.iter().cycle(), prompts.iter().cycle());
    let (mut told, mut their_peak) = (Vec::new(), f64::INFINITY);
    let ways: &mut [&mut dyn FnMut() -> f64] =
        &mut [&mut || at_prompt(sandbox, ours.next().unwrap(), &mut told), &mut || {
            let (query, mut running) = (json!({ "query": theirs.next(), "limit": 2 }), None);
            let micros = time(|| {
                let found =
                    recall_peer::call(running.insert(peer.server()), "memory_search", query);
                assert!(found.contains("Hash: "), "{found}");
            });
            their_peak = their_peak.min(peak_megabytes(running.unwrap().child.id()));
            micros
        }];
    let times = side_by_side(ways, 11, |way| way());
    let name = format!("{} from cold, with {} steps", recall_peer::NAME, steps.len());
    row(&format!("Prompt hook with the model ({})", tally(&told)), times[0], &name, times[1]);
    let peaks = prompts.iter().take(told.len()).map(|it| time_and_peak(prompt_hook(sandbox, it)).1);
    let peak = peaks.fold(0.0, f64::max);
    println!(
        "| Its highest peak of memory | {peak:.0} MB | the same, its lowest | {their_peak:.0} MB | {:.1}x |",
        their_peak / peak
    );
}

fn timed(mut hook: Command) -> (f64, String) {
    let mut text = String::new();
    (time(|| text = context(&mut hook)), text)
}

/// Notes whether the prompt got any text.
fn at_prompt(sandbox: &Sandbox, prompt: &str, told: &mut Vec<bool>) -> f64 {
    let (micros, text) = timed(prompt_hook(sandbox, prompt));
    told.push(!text.is_empty());
    micros
}

fn tally(told: &[bool]) -> String {
    format!("{} of {} got text", told.iter().filter(|&&it| it).count(), told.len())
}

fn steps(words: &Sandbox, meaning: &Sandbox, texts: &[String]) {
    let launches = side_by_side(&mut [words, meaning], 101, |sandbox| {
        let mut launched = None;
        let micros = time(|| launched = Some(Contender::launch(Kind::Seqthink, sandbox)));
        launched.map(|it| it.client.finish());
        micros
    });
    row("Launch with the model", launches[1], "without it", launches[0]);

    // Each is sent the same texts, and no text twice in a row.
    let entrants =
        &mut [(Kind::Seqthink, words), (Kind::Seqthink, meaning), (Kind::Durable, words)]
            .map(|(kind, sandbox)| (kind, sandbox, texts.iter().cycle()));
    let fresh = side_by_side(entrants, 11, |(kind, sandbox, texts)| {
        let mut contender = Contender::launch(*kind, sandbox);
        let micros = contender.step(texts.next().unwrap());
        if *kind == Kind::Seqthink {
            contender.client.finish();
            sandbox.run(&["index"]);
        }
        micros
    });
    rows("A fresh process's first step", &fresh);

    let running = &mut entrants.each_mut().map(|(kind, sandbox, texts)| {
        let mut contender = Contender::launch(*kind, sandbox);
        contender.step(texts.next().unwrap());
        (contender, texts)
    });
    for (name, is_first, pause, rounds) in [
        ("A chain's first step, in a warm server", true, PAUSE, 21),
        ("A later step, after a pause", false, PAUSE, 21),
        ("A later step, paced", false, PACE, 300),
    ] {
        let times = side_by_side(running, rounds, |(contender, texts)| {
            if is_first {
                contender.end_chain();
            }
            std::thread::sleep(pause);
            contender.step(texts.next().unwrap())
        });
        rows(name, &times);
        if !is_first {
            row(&format!("{name}, with the model"), times[1], "without it", times[0]);
        }
    }
}

fn rows(name: &str, times: &[f64]) {
    row(&format!("{name}, by words"), times[0], "durable", times[2]);
    row(&format!("{name}, with the model"), times[1], "durable", times[2]);
}
