//! Timing, and where the pinned tools are.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// A size or a number of rounds, times the variable `SCALE`. At least 1.
pub fn scaled(full: usize) -> usize {
    let scale = std::env::var("SCALE").map_or(1.0, |it| it.parse().expect("SCALE is no number"));
    ((full as f64 * scale) as usize).max(1)
}

/// Microseconds that a job takes.
pub fn time(job: impl FnOnce()) -> f64 {
    let start = Instant::now();
    job();
    start.elapsed().as_secs_f64() * 1e6
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Each contender's median. They take turns, so that a slow spell of the machine hits them alike,
/// and in a shuffled order, so that none always runs behind another's background work.
pub fn side_by_side<T>(
    contenders: &mut [T],
    rounds: usize,
    mut sample: impl FnMut(&mut T) -> f64,
) -> Vec<f64> {
    let mut samples = vec![Vec::new(); contenders.len()];
    let (mut order, mut random) =
        (Vec::from_iter(0..contenders.len()), fastrand::Rng::with_seed(1));
    for _ in 0..scaled(rounds) {
        random.shuffle(&mut order);
        order.iter().for_each(|&at| samples[at].push(sample(&mut contenders[at])));
    }
    samples.into_iter().map(median).collect()
}

pub fn duration(micros: f64) -> String {
    match micros {
        ..1e3 => format!("{micros:.0} µs"),
        ..1e5 => format!("{:.1} ms", micros / 1e3),
        ..1e6 => format!("{:.0} ms", micros / 1e3),
        _ => format!("{:.1} s", micros / 1e6),
    }
}

/// A row of a table that has seqthink's time, a peer, its time and their ratio.
pub fn row(measure: &str, ours: f64, peer: &str, theirs: f64) {
    let (ratio, ours, theirs) = (theirs / ours, duration(ours), duration(theirs));
    let digits = if ratio < 3.0 { 2 } else { 1 };
    println!("| {measure} | {ours} | {peer} | {theirs} | {ratio:.digits$}x |");
}

/// The microseconds of one run, and the last peak of memory that was seen before it ended.
pub fn time_and_peak(mut command: Command) -> (f64, f64) {
    let mut peak = 0.0;
    let micros = time(|| {
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            peak = peak_megabytes(child.id()).max(peak);
            std::thread::sleep(Duration::from_micros(200));
        }
        assert!(child.wait().unwrap().success(), "{command:?}");
    });
    (micros, peak)
}

/// The most memory that a process has held, in MB; 0 once it has ended. Linux only.
pub fn peak_megabytes(process: u32) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM"));
    line.map_or(0.0, |line| {
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    })
}

/// Something that `scripts/bench` installed.
pub fn tool(relative: impl AsRef<Path>) -> PathBuf {
    Path::new(&std::env::var_os("TOOLS").expect("run this through scripts/bench")).join(relative)
}
