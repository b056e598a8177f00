//! Entries on their way to the server. Those of many calls and chains share one statement.

use std::collections::BTreeMap;

use seqthink_core::model::{Chain, ChainKey, Entry, Mark, Timestamp};
use seqthink_core::text::json;

use super::findings;
use super::session::Session;
use super::sql::{Sql, bytes, project_key, sql};

/// The server's clock ranks the chains, since all writers share it.
const APPEND: &str = "WITH
    entries AS (INSERT INTO seqthink.entries SELECT * FROM unnest($1, $2, $3)),
    unindexed AS (INSERT INTO seqthink.unindexed SELECT unnest($1))
    UPDATE seqthink.chains
    SET head = ($5)[array_position($4, key)],
        recency = (date_part('epoch', clock_timestamp()) * 1000)::bigint
    WHERE key = ANY ($4)";
const MARK: &str =
    concat!("INSERT INTO seqthink.marks VALUES ($1, $2, $3, ", project_key!("$4"), ", $5, $6, $7)");

const FULL_BYTES: usize = 1 << 20;
const FULL_CHAINS: usize = 256;

#[derive(Default)]
pub struct Appends {
    places: Vec<i64>,
    numbers: Vec<Option<i64>>,
    entries: Vec<String>,
    /// Each chain's head, by key.
    heads: BTreeMap<i64, String>,
    /// The statements that follow the entries.
    derived: Vec<Sql>,
    bytes: usize,
}

impl Appends {
    pub fn add(&mut self, chain: &Chain, entries: &[Entry]) {
        for entry in entries {
            let text = json(entry);
            self.bytes += text.len();
            self.places.push(chain.place(entry.position).packed());
            self.numbers.push(entry.step().map(|step| step.number.0.into()));
            self.entries.push(text);
            self.derived.extend(Mark::of(chain.key, entry).iter().map(|it| mark(chain, it)));
            self.derived.extend(findings::add(chain.key, entry));
        }
        self.heads.insert(chain.key.0, json(&chain.head));
    }

    pub fn backdate(&mut self, chain: ChainKey, recency: Timestamp) {
        let text = "UPDATE seqthink.chains SET recency = $2 WHERE key = $1";
        self.derived.push(sql!(text, chain.0, recency.0));
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= FULL_BYTES || self.heads.len() >= FULL_CHAINS
    }

    pub fn move_to(&mut self, session: &mut Session<'_>) {
        if self.heads.is_empty() && self.derived.is_empty() {
            return;
        }
        let Self { places, numbers, entries, heads, derived, .. } = std::mem::take(self);
        let (keys, heads): (Vec<_>, Vec<_>) = heads.into_iter().unzip();
        session.queue(sql!(APPEND, places, numbers, entries, keys, heads));
        derived.into_iter().for_each(|sql| session.queue(sql));
    }
}

fn mark(chain: &Chain, mark: &Mark) -> Sql {
    sql!(
        MARK,
        mark.kind as i64,
        chain.place(mark.subject).packed(),
        mark.place.packed(),
        bytes(&chain.project.0),
        mark.at.0,
        mark.number.map(|number| i64::from(number.0)),
        bytes(&mark.label),
    )
}
