//! Measures recall and search on model-labelled sets, beside plain FTS5.
//!
//! `-- --nocapture` prints the tables. `RECALL_CROWD=FILE` adds a column in which the chains of that
//! file, a JSON list of lists of step texts, share the project.
#![cfg(test)]

mod baseline;
mod model;
mod recorded;
mod set;

use std::collections::BTreeMap;

use crate::baseline::Baseline;
use crate::recorded::{Model, Recorded};
use crate::set::{Project, Question};

/// The values of each measure.
#[derive(Default)]
struct Column(BTreeMap<&'static str, Vec<f64>>);

impl Column {
    fn note(&mut self, measure: &'static str, value: impl Into<f64>) {
        self.0.entry(measure).or_default().push(value.into());
    }

    fn percent(&self, measure: &str) -> Option<f64> {
        self.0.get(measure).map(|all| 100.0 * all.iter().sum::<f64>() / all.len() as f64)
    }

    fn note_search(&mut self, names: [&'static str; 2], question: &Question, hits: &[Option<u32>]) {
        let is_answer = |hit: &Option<u32>| hit.is_some_and(|step| question.steps.contains(&step));
        let found = hits.iter().take(3).filter(|hit| is_answer(hit)).count();
        self.note(names[0], found as f64 / question.steps.len() as f64);
        self.note(
            names[1],
            hits.iter().position(is_answer).map_or(0.0, |at| 1.0 / (at + 1) as f64),
        );
    }

    /// Measures some projects as one.
    fn measure(&mut self, projects: &[&Project], crowd: &[Vec<String>], model: Model<'_>) {
        let chains: Vec<_> = projects.iter().flat_map(|project| &project.chains).collect();
        let mut labelled = Recorded::new(&chains, crowd, true, model);
        let mut plain = Recorded::new(&chains, crowd, false, model);
        let baseline = Baseline::new(&chains, crowd);
        let unrelated_prompts = || projects.iter().flat_map(|it| &it.unrelated_prompts);
        let unrelated_steps = || projects.iter().flat_map(|it| &it.unrelated_steps);
        let prompt_floor = baseline.floor_for(unrelated_prompts());
        let step_floor = unrelated_steps().next().map(|_| baseline.floor_for(unrelated_steps()));

        for (index, chain) in chains.iter().enumerate() {
            for dead_end in &chain.dead_ends {
                let [retry, paraphrase] = &dead_end.retries;
                let label: String = dead_end.label.chars().take(40).collect();
                self.note("retry told of its dead end", labelled.notices(retry).contains(&label));
                self.note("retry led to its chain", plain.is_led_to(index, retry));
                self.note("paraphrase led to its chain", labelled.is_led_to(index, paraphrase));
                if let Some(floor) = step_floor {
                    let is_led = baseline.chains(retry, floor).contains(&index);
                    self.note("retry led to its chain (FTS5)", is_led);
                }
            }
            for question in &chain.questions {
                let own = |hits: Vec<(usize, u32)>| -> Vec<_> {
                    hits.iter().map(|&(chain, step)| (chain == index).then_some(step)).collect()
                };
                let names = ["search recall@3", "search MRR@10"];
                self.note_search(names, question, &own(plain.search(&question.q)));
                let names = ["search recall@3 (FTS5)", "search MRR@10 (FTS5)"];
                self.note_search(names, question, &own(baseline.search(&question.q)));
            }
        }
        for prompt in projects.iter().flat_map(|project| &project.prompts) {
            let index = &chains.iter().position(|chain| chain.id == prompt.chain).unwrap();
            self.note("prompt led to its chain", plain.related(&prompt.text).contains(index));
            let is_led = baseline.chains(&prompt.text, prompt_floor).contains(index);
            self.note("prompt led to its chain (FTS5)", is_led);
        }
        for text in unrelated_prompts() {
            self.note("unrelated prompt has a chain", !plain.related(text).is_empty());
        }
        for text in unrelated_steps() {
            self.note("unrelated step gets a notice", !labelled.notices(text).is_empty());
        }
    }
}

/// `noise` is the most that unrelated text may get, in percent.
fn check(name: &str, json: &str, noise: f64, model: Model<'_>) {
    let projects: Vec<Project> = serde_json::from_str(json).unwrap();
    let (english, others): (Vec<_>, Vec<_>) = projects.iter().partition(|it| it.is_english());
    let mut columns: [Column; 4] = Default::default();
    let [apart, pooled, not_english, crowded] = &mut columns;
    english.iter().for_each(|project| apart.measure(&[project], &[], model));
    pooled.measure(&english, &[], model);
    others.iter().for_each(|project| not_english.measure(&[project], &[], model));
    if let Some(path) = std::env::var_os("RECALL_CROWD") {
        let crowd: Vec<_> = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        crowded.measure(&english, &crowd, model);
    }

    let mut table = format!("{name:32}       apart      pooled not English     crowded\n");
    for measure in columns[0].0.keys() {
        let cell =
            |it: &Column| it.percent(measure).map_or(" ".repeat(12), |it| format!("{it:12.0}"));
        table += &format!("{measure:32}{}\n", columns.iter().map(cell).collect::<String>());
    }
    println!("{table}");

    // The least and the most that each may be, in English and otherwise.
    let mut bounds = vec![
        ("retry told of its dead end", 90.0..=100.0, 80.0..=100.0),
        ("retry led to its chain", 90.0..=100.0, 60.0..=100.0),
        ("prompt led to its chain", 35.0..=100.0, 35.0..=100.0),
        ("search recall@3", 70.0..=100.0, 70.0..=100.0),
        ("unrelated prompt has a chain", 0.0..=noise, 0.0..=noise),
        ("unrelated step gets a notice", 0.0..=noise, 0.0..=noise),
    ];
    if model.is_some() {
        // A little below the worst set, since quantised arithmetic differs between processors.
        bounds.extend([
            ("prompt led to its chain", 60.0..=100.0, 0.0..=100.0),
            ("paraphrase led to its chain", 55.0..=100.0, 0.0..=100.0),
            ("search MRR@10", 75.0..=100.0, 0.0..=100.0),
        ]);
    }
    for (measure, english, other) in &bounds {
        assert!(columns[0].percent(measure).is_some() || measure.starts_with("unrelated step"));
        for (column, bounds) in columns.iter().zip([english, english, other]) {
            let is_within = column.percent(measure).is_none_or(|it| bounds.contains(&it.round()));
            assert!(is_within, "{measure} must be within {bounds:?}\n{table}");
        }
    }
}

const SHORT: &str = include_str!("../../../core/tests/data/recall-short.json");
const LONG: &str = include_str!("../../../core/tests/data/recall-long.json");
const MIXED: &str = include_str!("../../../core/tests/data/recall-mixed.json");
const HELD_OUT: &str = include_str!("../../../core/tests/data/recall-held-out.json");

#[test]
fn the_short_set() {
    check("short", SHORT, 7.0, None);
}

#[test]
fn the_long_set() {
    check("long", LONG, 7.0, None);
}

#[test]
fn the_mixed_set() {
    check("mixed", MIXED, 10.0, None);
}

/// Nothing is tuned on this one.
#[test]
fn the_held_out_set() {
    check("held out", HELD_OUT, 10.0, None);
}

#[test]
#[ignore = "run by tests/model/run"]
fn the_short_set_with_the_model() {
    check("short, with the model", SHORT, 7.0, Some(&model::load()));
}

#[test]
#[ignore = "run by tests/model/run"]
fn the_long_set_with_the_model() {
    check("long, with the model", LONG, 14.0, Some(&model::load()));
}

#[test]
#[ignore = "run by tests/model/run"]
fn the_mixed_set_with_the_model() {
    check("mixed, with the model", MIXED, 10.0, Some(&model::load()));
}

#[test]
#[ignore = "run by tests/model/run"]
fn the_held_out_set_with_the_model() {
    check("held out, with the model", HELD_OUT, 17.0, Some(&model::load()));
}
