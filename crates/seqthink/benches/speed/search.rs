//! Search at a million steps, beside a plain FTS5 OR query ordered by rank. Both run in this process,
//! and skip the same stop words.

use std::hint::black_box;

use rusqlite::Connection;
use seqthink_core::model::{Project, ProjectId};
use seqthink_core::search::search;
use seqthink_core::words::is_stop_word;
use seqthink_store::Location;
use serde_json::Value;

use crate::corpus::Corpus;
use crate::measure::{duration, median, scaled, side_by_side, time};
use crate::support::Sandbox;

const CHAINS: usize = 100_000;
const STEPS_PER_CHAIN: u32 = 10;
const QUERIES: usize = 9;

pub fn run() {
    let (sandbox, corpus) = (&Sandbox::new(), &mut Corpus::new(5));
    sandbox.write(crate::CONFIG, "project = 'large'");
    corpus.fill(sandbox, "c", scaled(CHAINS) as u32, STEPS_PER_CHAIN, 100);
    let plain = std::thread::scope(|scope| {
        scope.spawn(|| sandbox.run(&["index"]));
        plain_index(sandbox)
    });
    let mut plain = plain.prepare("SELECT text FROM steps(?) ORDER BY rank LIMIT 10").unwrap();
    let store = &mut *Location::Sqlite(sandbox.store()).open().unwrap();
    let project: ProjectId = Project::named("large").id;

    println!("| Query | seqthink | Plain FTS5 | Ratio |\n| --- | ---: | ---: | ---: |");
    for (name, opening, words, ranks) in [
        ("A question", "why is the ", 4, 20..50_000),
        ("Three keywords", "", 3, 20..50_000),
        ("Three common words", "", 3, 20..50),
        ("Twelve keywords", "", 12, 20..50_000),
        ("One word", "", 1, 20..10_000),
        ("One rare word", "", 1, 10_000..50_000),
    ] {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..scaled(QUERIES) {
            let words: Vec<_> = (0..words).map(|_| corpus.word_among(ranks.clone())).collect();
            let query = format!("{opening}{}", words.join(" "));
            let (any_word, mut counts) = (without_stop_words(&query).join(" OR "), [0, 0]);
            let medians = side_by_side(&mut [true, false], 3, |&mut is_ours| {
                time(|| {
                    counts[usize::from(is_ours)] = if is_ours {
                        black_box(search(store, Some(&project), &query, 10).unwrap()).len()
                    } else {
                        let rows = plain.query_map([&any_word], |it| it.get(0));
                        black_box(rows.unwrap().map(Result::unwrap).collect::<Vec<String>>()).len()
                    };
                })
            });
            assert!(counts[1] >= counts[0], "{query}: {counts:?}");
            times.iter_mut().zip(medians).for_each(|(times, micros)| times.push(micros));
        }
        let [ours, theirs] = times.map(median);
        println!("| {name} | {} | {} | {:.1}x |", duration(ours), duration(theirs), theirs / ours);
    }
}

pub fn without_stop_words(text: &str) -> Vec<&str> {
    text.split([' ', '.'])
        .filter(|word| !word.is_empty() && !is_stop_word(&word.to_lowercase()))
        .collect()
}

/// Merged into one segment and mapped into memory, which is FTS5 at its quickest.
fn plain_index(sandbox: &Sandbox) -> Connection {
    let plain = Connection::open(sandbox.path("plain.db")).unwrap();
    let create = "PRAGMA mmap_size = 2000000000; PRAGMA cache_size = -200000;
                  CREATE VIRTUAL TABLE steps USING fts5 (text, tokenize = porter); BEGIN";
    plain.execute_batch(create).unwrap();
    for line in sandbox.run(&["export"]).lines() {
        if let Some(text) = serde_json::from_str::<Value>(line).unwrap()["text"].as_str() {
            let text = without_stop_words(text).join(" ");
            plain.prepare_cached("INSERT INTO steps VALUES (?)").unwrap().execute([text]).unwrap();
        }
    }
    plain.execute_batch("INSERT INTO steps (steps) VALUES ('optimize'); COMMIT").unwrap();
    plain
}
