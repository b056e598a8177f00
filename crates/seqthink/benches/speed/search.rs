//! Times search against a plain FTS5 OR query ordered by rank, on the same generated steps.
//!
//! `cargo run --release -p seqthink-store --example search_speed [STEPS]`

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use seqthink_core::model::{Body, ChainId, Entry, Project, ProjectId, Step, StepNumber, Timestamp};
use seqthink_core::search::search;
use seqthink_core::store::{Access, NewChain, Store};
use seqthink_store::Location;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const VOCABULARY: f64 = 50_000.0;
const STOP_WORDS: [&str; 10] = ["the", "is", "to", "of", "and", "in", "it", "that", "a", "we"];
const STEPS_PER_CHAIN: u32 = 10;
/// Queries of each kind.
const QUERIES: u32 = 9;

/// A pronounceable word for a rank.
fn word(mut rank: usize) -> String {
    let mut word = String::new();
    while rank > 0 {
        word.extend([b"bdfgklmnprtvz"[rank % 13], b"aiou"[rank / 13 % 4]].map(char::from));
        rank /= 52;
    }
    word + "k"
}

/// A word whose rank lies in a range, by Zipf's law.
fn zipf(rng: &mut fastrand::Rng, from: f64, to: f64) -> String {
    word((from * (to / from).powf(rng.f64())) as usize)
}

fn step_text(rng: &mut fastrand::Rng) -> String {
    let words = (0..rng.usize(10..60)).map(|_| match STOP_WORDS.get(rng.usize(..25)) {
        Some(&stop_word) => stop_word.to_owned(),
        None => zipf(rng, 10.0, VOCABULARY),
    });
    words.collect::<Vec<_>>().join(" ")
}

/// One chain in a thousand is in the project `small`, and the oldest step has two common words that
/// are nowhere else together.
fn fill(store: &mut dyn Store, plain: &Connection, steps: u32) -> Result<()> {
    let rng = &mut fastrand::Rng::with_seed(1);
    plain
        .execute_batch("CREATE VIRTUAL TABLE steps USING fts5 (text, tokenize = porter); BEGIN")?;
    let mut insert = plain.prepare("INSERT INTO steps VALUES (?)")?;
    let mut transaction = store.begin(Access::Write)?;
    for index in 0..steps / STEPS_PER_CHAIN {
        let project = &Project::named(if index % 1000 == 1 { "small" } else { "large" });
        let new = NewChain { id: ChainId(index.into()), project, name: None, continues: None };
        let mut chain = transaction.create_chain(&new)?;
        for number in 1..=STEPS_PER_CHAIN {
            let text = step_text(rng)
                + match (index, number) {
                    (0, 1) => " walrus teapot",
                    (_, 3) => " walrus",
                    (_, 4) => " teapot",
                    _ => "",
                };
            insert.execute([&text])?;
            let body = Body::Step(Step::new(StepNumber(number), text));
            let position = chain.head.last.next();
            let entry = Entry { position, at: Timestamp(1), author: "bench".into(), body };
            chain.head.apply(&entry);
            transaction.append(&chain, &[entry])?;
        }
    }
    transaction.commit()?;
    Ok(plain.execute_batch("COMMIT")?)
}

fn median(queries: &[String], mut run: impl FnMut(&str) -> Result<()>) -> Result<Duration> {
    let mut times = Vec::new();
    for query in queries {
        // The second run is timed, so that neither side pays for a cold cache.
        run(query)?;
        let start = Instant::now();
        run(query)?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[times.len() / 2])
}

fn main() -> Result<()> {
    let steps = std::env::args().nth(1).map_or(Ok(1_000_000), |it| it.parse())?;
    let folder = tempfile::tempdir()?;
    let store = &mut *Location::Sqlite(folder.path().join("store.db")).open()?;
    let plain = Connection::open(folder.path().join("plain.db"))?;
    fill(store, &plain, steps)?;
    let start = Instant::now();
    let large = ProjectId("large".into());
    let first = search(store, Some(&large), "walrus teapot", 1)?.pop().ok_or("nothing found")?;
    println!("{steps} steps indexed in {:.1?}", start.elapsed());
    if (first.chain.id, first.position.0) != (ChainId(0), 1) {
        return Err("the oldest step was not found by its pair of common words".into());
    }

    let rng = &mut fastrand::Rng::with_seed(2);
    let kinds = [
        ("question", "why is the ", 4, 10.0, VOCABULARY),
        ("3 keywords", "", 3, 10.0, VOCABULARY),
        ("3 common words", "", 3, 10.0, 50.0),
        ("12 keywords", "", 12, 10.0, VOCABULARY),
        ("1 rare word", "", 1, 10_000.0, VOCABULARY),
    ];
    let mut statement = plain.prepare("SELECT text FROM steps(?) ORDER BY rank LIMIT 10")?;
    println!(
        "{:16}{:>12}{:>12}{:>8}{:>14}{:>15}",
        "median", "plain FTS5", "seqthink", "ratio", "all projects", "small project"
    );
    for (name, opening, count, from, to) in kinds {
        let mut query = || (0..count).map(|_| zipf(rng, from, to)).collect::<Vec<_>>().join(" ");
        let queries: Vec<_> = (0..QUERIES).map(|_| opening.to_owned() + &query()).collect();
        let baseline = median(&queries, |query| {
            let rows = statement.query_map([query.replace(' ', " OR ")], |row| row.get(0))?;
            black_box(rows.collect::<rusqlite::Result<Vec<String>>>()?);
            Ok(())
        })?;
        let mut time = |project: Option<&ProjectId>| {
            median(&queries, |query| {
                Ok(search(store, project, query, 10).map(|it| drop(black_box(it)))?)
            })
        };
        let (ours, all) = (time(Some(&large))?, time(None)?);
        let small = time(Some(&ProjectId("small".into())))?;
        let ratio = baseline.div_duration_f64(ours);
        println!("{name:16}{baseline:>12.2?}{ours:>12.2?}{ratio:>7.1}x{all:>14.2?}{small:>15.2?}");
    }
    Ok(())
}
