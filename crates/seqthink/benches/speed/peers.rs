//! seqthink beside its peers, in a project that has 1,000 dead ends.

use std::time::Duration;

use crate::contender::Kind::{Durable, Echo, Floor, Native, Reference, Seqthink, SeqthinkInMemory};
use crate::contender::{Contender, Kind};
use crate::corpus::Corpus;
use crate::measure::{duration, median, peak_megabytes, side_by_side, time};
use crate::support::Sandbox;

/// About the mean length of real agents' steps.
const STEP_CHARS: usize = 800;

pub fn run() {
    let (sandbox, corpus) = (&Sandbox::new(), &mut Corpus::new(1));
    corpus.fill(sandbox, "earlier", 100, 10, 1);
    sandbox.run(&["search", "index"]);
    println!("| Measure | seqthink | Peer | Peer's | Ratio |\n| --- | --- | --- | --- | --- |");

    let ready = side_by_side(&mut [Seqthink, Reference, Native], 41, |&mut kind| {
        launch(kind, sandbox, &[])
    });
    row("Launch to tool list", ready[0], "reference", ready[1]);
    row("Launch to tool list", ready[0], "native", ready[2]);

    let ten = side_by_side(
        &mut [(Seqthink, false), (Seqthink, true), (Reference, false)],
        31,
        |&mut (kind, is_new)| {
            let texts: Vec<_> = (0..10).map(|_| corpus.text(STEP_CHARS)).collect();
            launch(kind, is_new.then(Sandbox::new).as_ref().unwrap_or(sandbox), &texts)
        },
    );
    row("Launch and ten synced steps", ten[0], "reference", ten[2]);
    row("The same, making a new store", ten[1], "reference", ten[2]);

    for (size, characters) in [("", STEP_CHARS), (" of 9,000 characters", 9_000)] {
        let kinds = [Seqthink, SeqthinkInMemory, Durable, Reference, Native, Floor, Echo];
        let running = &mut kinds.map(|kind| Contender::launch(kind, sandbox));
        let mut step = |contender: &mut Contender| contender.step(&corpus.text(characters));
        // An agent does other things between its steps, so the server is woken from idle.
        let paced = side_by_side(running, 300, |contender| {
            std::thread::sleep(Duration::from_millis(2));
            step(contender)
        });
        let looped = side_by_side(running, 31, |contender| {
            median((0..100).map(|_| step(contender)).collect())
        });
        for (when, step) in [("paced", paced), ("in a loop", looped)] {
            let (fastest, best) =
                if step[3] < step[4] { ("reference", step[3]) } else { ("native", step[4]) };
            let synced = format!("One synced step{size}, {when}");
            row(&synced, step[0], "durable", step[2]);
            row(&synced, step[0], &format!("{fastest}, which saves nothing"), best);
            row(&synced, step[0], "the floor", step[5]);
            row(&format!("One step{size}, {when}, `--store memory`"), step[1], fastest, best);
            row("The same for a server that does nothing", step[6], fastest, best);
        }
    }

    let [ours, theirs] = [Seqthink, Reference].map(|kind| {
        let mut contender = Contender::launch(kind, sandbox);
        [10_000, 90_000].map(|steps| {
            (0..steps).for_each(|_| _ = contender.step(&corpus.text(STEP_CHARS)));
            peak_megabytes(contender.client.child.id())
        })
    });
    for (at, steps) in ["10,000", "100,000"].into_iter().enumerate() {
        let (ours, theirs) = (ours[at], theirs[at]);
        println!(
            "| Peak memory over {steps} steps | {ours:.1} MB | reference | {theirs:.0} MB | {:.1}x |",
            theirs / ours
        );
    }
}

fn launch(kind: Kind, sandbox: &Sandbox, texts: &[String]) -> f64 {
    let mut launched = None;
    let micros = time(|| {
        let contender = launched.insert(Contender::launch(kind, sandbox));
        texts.iter().for_each(|text| _ = contender.step(text));
    });
    // Ours closes its store as it would under a host; a peer may not exit by itself.
    launched.filter(|_| kind == Seqthink).map(|contender| contender.client.finish());
    micros
}

fn row(measure: &str, ours: f64, peer: &str, theirs: f64) {
    let digits = if theirs / ours < 3.0 { 2 } else { 1 };
    println!(
        "| {measure} | {} | {peer} | {} | {:.digits$}x |",
        duration(ours),
        duration(theirs),
        theirs / ours
    );
}
