//! Measures the dead-end matcher on the model-labelled set. Shared by a test and the `step_checks`
//! example.

use seqthink_core::dead_end::DeadEnds;
use seqthink_core::model::Place;

const SET: &str = include_str!("../data/dead_ends.txt");

pub struct Case {
    pub approach: &'static str,
    pub is_held_out: bool,
    /// Each with its sign: `+` a retry, `-` a near miss, `~` a paraphrase.
    pub steps: Vec<(&'static str, &'static str)>,
}

pub fn cases(set: &'static str) -> Vec<Case> {
    let mut cases = Vec::<Case>::new();
    for line in set.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match (line.split_once(' '), cases.last_mut()) {
            (Some(step @ ("+" | "-" | "~", _)), Some(case)) => case.steps.push(step),
            _ => cases.push(Case {
                approach: line,
                is_held_out: cases.len() % 2 == 1,
                steps: Vec::new(),
            }),
        }
    }
    cases
}

/// The set's approaches, each at the place of its index, then others made of a verb of one and the
/// ends of two more, up to a total.
pub fn approaches(total: usize) -> Vec<String> {
    let named: Vec<_> = cases(SET).iter().map(|case| case.approach).collect();
    let words: Vec<Vec<_>> = named.iter().map(|it| it.split(' ').collect()).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut pick = || &words[rng.usize(..words.len())];
    let picks = std::iter::repeat_with(|| {
        (pick()[0], pick().last().unwrap_or(&""), pick().last().unwrap_or(&""))
    });
    let distinct = picks.filter(|(_, first, second)| first.get(..4) != second.get(..4));
    let made = distinct.map(|(verb, first, second)| format!("{verb} the {first} {second}"));
    named.iter().map(|it| it.to_string()).chain(made).take(total).collect()
}

pub fn project(approaches: Vec<String>) -> DeadEnds {
    let mut dead_ends = DeadEnds::default();
    for (approach, index) in approaches.into_iter().zip(0..) {
        dead_ends.add(Place::unpack(index), approach);
    }
    dead_ends
}

/// The steps of one sign in one half of the set, with whether each was flagged for its own approach
/// among 1,000. `around` is put before and after each step.
pub fn flagged(sign: &str, is_held_out: bool, around: &str) -> Vec<(&'static str, bool)> {
    let mut dead_ends = project(approaches(1000));
    let mut results = Vec::new();
    for (case, index) in cases(SET).iter().zip(0..).filter(|(it, _)| it.is_held_out == is_held_out)
    {
        for &(_, step) in case.steps.iter().filter(|step| step.0 == sign) {
            let found = dead_ends.proposed_in(&format!("{around}\n\n{step}\n\n{around}"));
            results.push((step, found.contains(&Place::unpack(index))));
        }
    }
    results
}

pub fn share(results: &[(&str, bool)]) -> f64 {
    results.iter().filter(|(_, is_flagged)| *is_flagged).count() as f64 / results.len() as f64
}
