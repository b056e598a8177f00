//! Times the three checks on every step, and counts their false alarms on unrelated conversations.
//!
//! `cargo run --release -p seqthink-store --example step_checks FILE`, where each line of the file
//! is one conversation: `{"calls": [{"thought": "…"}, …]}`.

#[expect(dead_code, reason = "the rest is for the tests")]
#[path = "../../core/tests/labelled/dead_ends.rs"]
mod labelled;

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use seqthink_core::brake::Brake;
use seqthink_core::secrets::mask;
use seqthink_core::text::{line, sentences};
use serde_json::Value;

/// The fastest of several runs.
fn time<T>(mut prepare: impl FnMut() -> T, mut run: impl FnMut(T)) -> Duration {
    let times = (0..15).map(|_| {
        let input = prepare();
        let start = Instant::now();
        run(input);
        start.elapsed()
    });
    times.min().unwrap_or_default()
}

fn read_conversations() -> Result<Vec<Vec<String>>, Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a file of conversations")?;
    let mut conversations = Vec::new();
    for line in serde_json::Deserializer::from_str(&std::fs::read_to_string(path)?).into_iter() {
        let line: Value = line?;
        let calls = line["calls"].as_array().into_iter().flatten();
        conversations.push(calls.filter_map(|it| Some(it["thought"].as_str()?.into())).collect());
    }
    Ok(conversations)
}

fn main() -> Result<(), Box<dyn Error>> {
    let conversations = read_conversations()?;
    let steps = conversations.concat();
    let all = steps.join("\n");
    let first = steps.first().ok_or("the file has no steps")?;
    let large = all.repeat((1 << 20) / all.len() + 1);
    let report = |name: &str, check: &mut dyn FnMut(&str)| {
        let each = time(|| (), |()| steps.iter().for_each(|step| check(step)));
        let per_thousand = each.mul_f64(1000.0 / all.len() as f64);
        let per_mib =
            time(|| (), |()| check(&large)).mul_f64(f64::from(1 << 20) / large.len() as f64);
        println!("{name}: {per_thousand:.1?} per 1,000 bytes, {per_mib:.1?} for a step of 1 MiB");
    };

    let masked = steps.iter().filter(|&step| mask(&mut step.clone())).count();
    println!("{} steps, {masked} masked", steps.len());
    report("secrets", &mut |step| _ = black_box(mask(&mut step.to_owned())));

    let counts = conversations.iter().flat_map(|steps| {
        steps.iter().scan(Brake::default(), |brake, step| Some(brake.observe(step).times))
    });
    println!("highest repeat count: {}", counts.max().unwrap_or_default());
    let mut brake = Brake::default();
    report("brake", &mut |step| _ = black_box(brake.observe(step)));

    for total in [1000, 10_000] {
        let approaches = labelled::approaches(total);
        let mut kept = Vec::new();
        let start = time(
            || approaches.clone(),
            |approaches| {
                let mut dead_ends = labelled::project(approaches);
                black_box(dead_ends.proposed_in(first));
                kept.push(dead_ends);
            },
        );
        println!("{total} dead ends: {start:.1?} to add them and check a first step");
        let mut dead_ends = labelled::project(approaches.clone());
        let mut flagged = 0;
        for step in &steps {
            if let Some(&place) = dead_ends.proposed_in(step).first() {
                flagged += 1;
                let sentence =
                    sentences(step).find(|it| dead_ends.proposed_in(it).contains(&place));
                let approach = &approaches[place.packed() as usize];
                println!("  {approach}: {}", line(sentence.unwrap_or(step), 200));
            }
        }
        println!("  {flagged} of {} steps flagged", steps.len());
        report("  dead ends", &mut |step| _ = black_box(dead_ends.proposed_in(step)));
    }
    Ok(())
}
