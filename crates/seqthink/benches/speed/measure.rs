//! Timing, and where the pinned tools are.

use std::path::{Path, PathBuf};
use std::time::Instant;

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
    for _ in 0..rounds {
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
