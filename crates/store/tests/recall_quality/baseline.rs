//! Plain FTS5 with BM25, over whole chains and over steps, with our splitter and our stop words.

use rusqlite::Connection;
use seqthink_core::words;

use crate::set::Chain;

/// A step's row is its chain's index times this, plus its number.
const STEPS: usize = 1000;

pub struct Baseline(Connection);

fn terms(text: &str) -> Vec<String> {
    let folded = words::words(text).map(|word| words::fold(word.text).into_owned());
    folded.filter(|word| !word.is_empty() && !words::is_stop_word(word)).collect()
}

impl Baseline {
    pub fn new(chains: &[&Chain], crowd: &[Vec<String>]) -> Self {
        let db = Connection::open_in_memory().unwrap();
        for table in ["chains", "steps"] {
            let sql = format!("CREATE VIRTUAL TABLE {table} USING fts5 (text, tokenize = porter)");
            db.execute_batch(&sql).unwrap();
        }
        let insert = |table: &str, row: usize, text: &str| {
            let sql = format!("INSERT INTO {table} (rowid, text) VALUES (?, ?)");
            db.execute(&sql, (row as i64, terms(text).join(" "))).unwrap();
        };
        for (index, steps) in chains.iter().map(|it| &it.steps).chain(crowd).enumerate() {
            insert("chains", index, &steps.join(" "));
            (1..).zip(steps).for_each(|(at, step)| insert("steps", index * STEPS + at, step));
        }
        Self(db)
    }

    fn best(&self, table: &str, terms: Vec<String>, limit: i64) -> Vec<(usize, f64)> {
        let quoted: Vec<_> = terms.iter().map(|term| format!("\"{term}\"")).collect();
        if quoted.is_empty() {
            return Vec::new();
        }
        let sql = format!("SELECT rowid, -rank FROM {table}(?) ORDER BY rank LIMIT ?");
        let mut statement = self.0.prepare_cached(&sql).unwrap();
        let read = |row: &rusqlite::Row<'_>| Ok((row.get::<_, i64>(0)? as usize, row.get(1)?));
        statement
            .query_map((quoted.join(" OR "), limit), read)
            .unwrap()
            .map(Result::unwrap)
            .collect()
    }

    fn best_chains(&self, text: &str) -> Vec<(usize, f64)> {
        let mut telling = terms(text);
        telling.retain(|word| !words::is_everyday(&words::stem(word)));
        self.best("chains", telling, 2)
    }

    /// The lowest floor that at most 7% of these texts pass: chosen in hindsight, for this project.
    pub fn floor_for<'a>(&self, unrelated: impl Iterator<Item = &'a String>) -> f64 {
        let score = |text: &String| self.best_chains(text).first().map_or(0.0, |it| it.1);
        let mut scores: Vec<_> = unrelated.map(score).collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        scores[scores.len() * 7 / 100]
    }

    pub fn chains(&self, text: &str, floor: f64) -> Vec<usize> {
        self.best_chains(text).iter().filter(|it| it.1 > floor).map(|it| it.0).collect()
    }

    /// Ranks a step by its own score plus that of its whole chain.
    pub fn search(&self, query: &str) -> Vec<(usize, u32)> {
        let mut steps = self.best("steps", terms(query), 200);
        for (chain, score) in self.best("chains", terms(query), 20) {
            steps.iter_mut().filter(|it| it.0 / STEPS == chain).for_each(|it| it.1 += score);
        }
        steps.sort_by(|a, b| b.1.total_cmp(&a.1));
        steps.iter().take(10).map(|&(row, _)| (row / STEPS, (row % STEPS) as u32)).collect()
    }
}
