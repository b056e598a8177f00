//! Recall@10 on the model-labelled set, against plain BM25 over single steps.
#![cfg(test)]

mod search_support;

use rusqlite::Connection;
use search_support::{add_chain, steps};
use seqthink_core::model::{Place, Position};
use seqthink_core::search::search;
use seqthink_core::store::MemoryStore;

const SET: &str = include_str!("search_data/chains.txt");

struct Question {
    text: String,
    answers: Vec<Place>,
    is_held_out: bool,
}

fn load(store: &mut MemoryStore, plain: &Connection) -> Vec<Question> {
    plain.execute_batch("CREATE VIRTUAL TABLE steps USING fts5 (text, tokenize = porter)").unwrap();
    let lines: Vec<_> = SET.lines().filter(|line| !line.starts_with('#')).collect();
    let mut questions = Vec::new();
    for (index, block) in lines.split(|line| line.is_empty()).skip(1).enumerate() {
        let (asked, texts): (Vec<&str>, _) = block.iter().partition(|line| line.starts_with('?'));
        let chain = add_chain(store, "set", &"_".repeat(index + 1), steps(&texts));
        for (text, position) in texts.iter().zip(1..) {
            let row = (chain.place(Position(position)).packed(), text);
            plain.execute("INSERT INTO steps (rowid, text) VALUES (?, ?)", row).unwrap();
        }
        for (text, answers) in asked.iter().map(|line| line[2..].split_once(" = ").unwrap()) {
            let answers = answers.split(' ').map(|it| chain.place(Position(it.parse().unwrap())));
            let is_held_out = index % 2 == 1;
            questions.push(Question { text: text.into(), answers: answers.collect(), is_held_out });
        }
    }
    questions
}

fn plain_search(plain: &Connection, question: &str) -> Vec<Place> {
    let words = question.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let query = words.map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" OR ");
    let mut statement = plain.prepare("SELECT rowid FROM steps(?) ORDER BY rank LIMIT 10").unwrap();
    let rows = statement.query_map([query], |row| row.get(0).map(Place::unpack)).unwrap();
    rows.map(Result::unwrap).collect()
}

/// The mean recall in the first ten, and the mean reciprocal rank of the first answer.
fn score(questions: &[&Question], mut find: impl FnMut(&str) -> Vec<Place>) -> (f64, f64) {
    let (mut recall, mut reciprocal_rank) = (0.0, 0.0);
    for Question { text, answers, .. } in questions {
        let found = find(text);
        recall +=
            answers.iter().filter(|it| found.contains(it)).count() as f64 / answers.len() as f64;
        let first = found.iter().position(|it| answers.contains(it));
        reciprocal_rank += first.map_or(0.0, |index| 1.0 / (index + 1) as f64);
    }
    (recall / questions.len() as f64, reciprocal_rank / questions.len() as f64)
}

#[test]
fn recall_beats_plain_bm25_by_a_fifth() {
    let (mut store, plain) = (MemoryStore::default(), Connection::open_in_memory().unwrap());
    let questions = load(&mut store, &plain);
    for is_held_out in [false, true] {
        let half: Vec<_> = questions.iter().filter(|it| it.is_held_out == is_held_out).collect();
        let baseline = score(&half, |question| plain_search(&plain, question));
        let ours = score(&half, |question| {
            let hits = search(&mut store, None, question, 10).unwrap();
            hits.iter().map(|hit| hit.chain.place(hit.position)).collect()
        });
        println!(
            "held out: {is_held_out}, {} questions, (recall@10, MRR): {ours:.3?} against {baseline:.3?}",
            half.len()
        );
        assert!(ours.0 >= 1.2 * baseline.0 && ours.1 >= baseline.1);
    }
}
