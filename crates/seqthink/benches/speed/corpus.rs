//! Seeded text with a natural spread of words, and stores filled with it.

use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use serde_json::json;

use crate::support::Sandbox;

const COMMON: &str = "the of to and a in is it that for on with this so but not when after because \
    request test cache query build error server file config user timeout index queue worker token \
    fails returns shows check change call slow missing retry lock memory thread migration deploy";
const VOCABULARY: Range<u32> = 1..50_000;

pub struct Corpus {
    random: fastrand::Rng,
    common: Vec<String>,
}

impl Corpus {
    pub fn new(seed: u64) -> Self {
        Self::with_words(seed, COMMON.split_whitespace().map(str::to_owned).collect())
    }

    /// With these real words, the commonest first.
    pub fn with_words(seed: u64, common: Vec<String>) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), common }
    }

    /// Ranks start at 1 and follow Zipf's law: real words first, then made-up ones.
    pub fn word_among(&mut self, ranks: Range<u32>) -> String {
        let (from, to) = (f64::from(ranks.start), f64::from(ranks.end));
        let rank = (from * (to / from).powf(self.random.f64())) as usize - 1;
        self.common.get(rank).map_or_else(
            || {
                let mut letters = fastrand::Rng::with_seed(rank as u64);
                let mut pick = |from: &str| char::from(letters.choice(from.bytes()).unwrap());
                (0..2 + rank % 3).flat_map(|_| [pick("bcdfghklmnprstvw"), pick("aeiou")]).collect()
            },
            String::clone,
        )
    }

    pub fn phrase(&mut self, words: usize) -> String {
        (0..words).map(|_| self.word_among(VOCABULARY)).collect::<Vec<_>>().join(" ")
    }

    /// Sentences of about this many characters in all.
    pub fn text(&mut self, characters: usize) -> String {
        let mut text = String::new();
        while text.len() < characters {
            let words = self.random.usize(6..20);
            text += &(self.phrase(words) + ". ");
        }
        text
    }

    /// Imports what [`Self::write`] makes.
    pub fn fill(
        &mut self,
        sandbox: &Sandbox,
        name: &str,
        chains: u32,
        steps: u32,
        steps_per_dead_end: u32,
    ) {
        let path = sandbox.path("fill.jsonl");
        self.write(&path, name, chains, steps, steps_per_dead_end);
        sandbox.run(&["import", path.to_str().unwrap()]);
        std::fs::remove_file(path).unwrap();
    }

    /// Writes an export of chains named `{name}-0` and up, which every release can import. One step
    /// in ten has a decision, and one in `steps_per_dead_end` a dead end.
    pub fn write(
        &mut self,
        path: &Path,
        name: &str,
        chains: u32,
        steps: u32,
        steps_per_dead_end: u32,
    ) {
        let mut file = BufWriter::new(std::fs::File::create(path).unwrap());
        for chain in 0..chains {
            let id = format!("ch_{:016x}", self.random.u64(..));
            let header = json!({ "seqthink": 1, "chain": id, "name": format!("{name}-{chain}"), "entries": steps });
            writeln!(file, "{header}").unwrap();
            for number in 1..=steps {
                let mut step = json!({
                    "position": number, "at": "2026-01-01T00:00:00Z", "author": "bench", "kind": "step",
                    "number": number, "total": steps, "text": self.text(300), "next_needed": true,
                });
                if number % 10 == 5 {
                    step["decided"] = self.phrase(6).into();
                }
                if (chain * steps + number).is_multiple_of(steps_per_dead_end) {
                    step["ruled_out"] = self.phrase(7).into();
                }
                writeln!(file, "{step}").unwrap();
            }
        }
        file.flush().unwrap();
    }
}
