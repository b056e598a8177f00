//! seqthink beside its peers and an earlier release, in a project that has 1,000 dead ends.

use std::process::Command;

use crate::contender::Kind::{
    Durable, Echo, Floor, Native, Previous, PreviousInMemory, Reference, Seqthink, SeqthinkInMemory,
};
use crate::contender::{Contender, Kind, PACE, STEP_CHARS, previous};
use crate::corpus::Corpus;
use crate::measure::{median, peak_megabytes, row, scaled, side_by_side, time};
use crate::support::{Sandbox, stdout_of};

/// The earlier release cannot open this one's store, so it has its own, with the same text.
struct Stores {
    current: Sandbox,
    previous: Sandbox,
}

pub fn run() {
    let (stores, corpus) = (&Stores::filled(), &mut Corpus::new(2));
    println!("| Measure | seqthink | Peer | Peer's | Ratio |\n| --- | --- | --- | --- | --- |");
    launches(stores, corpus);
    steps(stores, corpus, "", STEP_CHARS);
    steps(stores, corpus, " of 9,000 characters", 9_000);
    memory(stores, corpus);
}

impl Stores {
    fn filled() -> Self {
        let stores = Self { current: Sandbox::new(), previous: Sandbox::new() };
        let chains = stores.current.path("chains.jsonl");
        Corpus::new(1).write(&chains, "earlier", 100, 10, 1);
        for kind in with_previous(&[Seqthink], &[Previous]) {
            stdout_of(stores.command(kind).arg("import").arg(&chains));
            stores.index(kind);
        }
        stores
    }

    fn of(&self, kind: Kind) -> &Sandbox {
        if kind == Previous { &self.previous } else { &self.current }
    }

    fn command(&self, kind: Kind) -> Command {
        match previous().filter(|_| kind == Previous) {
            Some(binary) => self.previous.program(binary),
            None => self.current.command(&[]),
        }
    }

    /// Does what a server would have done in its first pause.
    fn index(&self, kind: Kind) {
        match kind {
            Seqthink => stdout_of(self.command(kind).arg("index")),
            // 0.1.0 has no `index`, but indexes before it searches.
            Previous => stdout_of(self.command(kind).args(["search", "index"])),
            _ => return,
        };
    }
}

/// The `earlier` contenders come last, if there is an earlier release to time.
fn with_previous<T: Copy>(contenders: &[T], earlier: &[T]) -> Vec<T> {
    contenders.iter().chain(earlier.iter().filter(|_| previous().is_some())).copied().collect()
}

fn previous_row(measure: &str, ours: f64, theirs: Option<&f64>) {
    theirs.inspect(|&&theirs| row(measure, ours, "previous", theirs));
}

fn launches(stores: &Stores, corpus: &mut Corpus) {
    let kinds = &mut with_previous(&[Seqthink, Reference, Native], &[Previous]);
    let ready = side_by_side(kinds, 41, |&mut kind| launch(kind, stores.of(kind), &[]));
    row("Launch to tool list", ready[0], "reference", ready[1]);
    row("Launch to tool list", ready[0], "native", ready[2]);
    previous_row("Launch to tool list", ready[0], ready.get(3));

    let kinds = &mut with_previous(
        &[(Seqthink, false), (Seqthink, true), (Reference, false)],
        &[(Previous, false), (Previous, true)],
    );
    let ten = side_by_side(kinds, 31, |&mut (kind, is_new)| {
        let texts: Vec<_> = (0..10).map(|_| corpus.text(STEP_CHARS)).collect();
        let micros =
            launch(kind, is_new.then(Sandbox::new).as_ref().unwrap_or(stores.of(kind)), &texts);
        stores.index(kind);
        micros
    });
    for (at, measure) in
        ["Launch and ten synced steps", "The same, making a new store"].iter().enumerate()
    {
        row(measure, ten[at], "reference", ten[2]);
        previous_row(measure, ten[at], ten.get(3 + at));
    }
}

fn launch(kind: Kind, sandbox: &Sandbox, texts: &[String]) -> f64 {
    let mut launched = None;
    let micros = time(|| {
        let contender = launched.insert(Contender::launch(kind, sandbox));
        texts.iter().for_each(|text| _ = contender.step(text));
    });
    // Ours closes its store as it would under a host; a peer may not exit by itself.
    launched.filter(|_| matches!(kind, Seqthink | Previous)).map(|it| it.client.finish());
    micros
}

fn steps(stores: &Stores, corpus: &mut Corpus, size: &str, characters: usize) {
    let kinds = [Seqthink, SeqthinkInMemory, Durable, Reference, Native, Floor, Echo];
    let kinds = with_previous(&kinds, &[Previous, PreviousInMemory]);
    let launch = |&kind: &Kind| Contender::launch(kind, stores.of(kind));
    let running = &mut kinds.iter().map(launch).collect::<Vec<_>>();
    let mut step = |contender: &mut Contender| contender.step(&corpus.text(characters));
    let paced = side_by_side(running, 300, |contender| {
        std::thread::sleep(PACE);
        step(contender)
    });
    let looped =
        side_by_side(running, 15, |contender| median((0..100).map(|_| step(contender)).collect()));
    for (when, step) in [("paced", paced), ("in a loop", looped)] {
        let (fastest, best) =
            if step[3] < step[4] { ("reference", step[3]) } else { ("native", step[4]) };
        let synced = format!("One synced step{size}, {when}");
        row(&synced, step[0], "durable", step[2]);
        row(&synced, step[0], &format!("{fastest}, which saves nothing"), best);
        row(&synced, step[0], "the floor", step[5]);
        previous_row(&synced, step[0], step.get(7));
        let in_memory = format!("One step{size}, {when}, `--store memory`");
        row(&in_memory, step[1], fastest, best);
        previous_row(&in_memory, step[1], step.get(8));
        row("The same for a server that does nothing", step[6], fastest, best);
    }
    running.clear();
    // Or the next servers would be timed while they index these steps.
    kinds.iter().for_each(|&kind| stores.index(kind));
}

fn memory(stores: &Stores, corpus: &mut Corpus) {
    let steps = scaled(10_000);
    let [ours, theirs] = [Seqthink, Reference].map(|kind| {
        let mut contender = Contender::launch(kind, stores.of(kind));
        [steps, 9 * steps].map(|steps| {
            (0..steps).for_each(|_| _ = contender.step(&corpus.text(STEP_CHARS)));
            peak_megabytes(contender.client.child.id())
        })
    });
    for (at, steps) in [steps, 10 * steps].into_iter().enumerate() {
        let (ours, theirs) = (ours[at], theirs[at]);
        println!(
            "| Peak memory over {steps} steps | {ours:.1} MB | reference | {theirs:.0} MB | {:.1}x |",
            theirs / ours
        );
    }
}
