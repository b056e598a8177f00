//! Search at a million steps, beside a plain FTS5 OR query ordered by rank. Both run in this process.

use std::hint::black_box;

use rusqlite::Connection;
use seqthink_core::model::{Project, ProjectId};
use seqthink_core::search::search;
use seqthink_store::Location;
use serde_json::Value;

use crate::corpus::Corpus;
use crate::measure::{duration, median, side_by_side, time};
use crate::support::Sandbox;

const CHAINS: u32 = 100_000;
const STEPS_PER_CHAIN: u32 = 10;
const QUERIES: usize = 9;

pub fn run() {
    let (sandbox, corpus) = (&Sandbox::new(), &mut Corpus::new(5));
    sandbox.write("home/.config/seqthink/config.toml", "project = 'large'");
    corpus.fill(sandbox, "c", CHAINS, STEPS_PER_CHAIN, 100);
    sandbox.run(&["search", "index"]);
    let plain = plain_index(sandbox);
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
        for _ in 0..QUERIES {
            let words: Vec<_> = (0..words).map(|_| corpus.word_among(ranks.clone())).collect();
            let query = format!("{opening}{}", words.join(" "));
            let medians = side_by_side(&mut [true, false], 3, |&mut is_ours| {
                time(|| {
                    let found = if is_ours {
                        black_box(search(store, Some(&project), &query, 10).unwrap()).len()
                    } else {
                        let rows = plain.query_map([query.replace(' ', " OR ")], |it| it.get(0));
                        black_box(rows.unwrap().map(Result::unwrap).collect::<Vec<String>>()).len()
                    };
                    assert_eq!(found, 10, "{query}");
                })
            });
            times.iter_mut().zip(medians).for_each(|(times, micros)| times.push(micros));
        }
        let [ours, theirs] = times.map(median);
        println!("| {name} | {} | {} | {:.1}x |", duration(ours), duration(theirs), theirs / ours);
    }
}

fn plain_index(sandbox: &Sandbox) -> Connection {
    let plain = Connection::open(sandbox.path("plain.db")).unwrap();
    let create = "CREATE VIRTUAL TABLE steps USING fts5 (text, tokenize = porter); BEGIN";
    plain.execute_batch(create).unwrap();
    for line in sandbox.run(&["export"]).lines() {
        if let Some(text) = serde_json::from_str::<Value>(line).unwrap()["text"].as_str() {
            plain.prepare_cached("INSERT INTO steps VALUES (?)").unwrap().execute([text]).unwrap();
        }
    }
    plain.execute_batch("COMMIT").unwrap();
    plain
}
