//! What stores may rely on in the terms that they are given.

mod seeded;

use proptest::prelude::*;
use seqthink_core::model::{Body, ChainKey, Entry, Position, Step, StepNumber, Timestamp};
use seqthink_core::search::Indexer;

proptest! {
    #![proptest_config(seeded::config(256))]

    #[test]
    fn terms_are_short_distinct_and_need_no_quoting(text in "(.|[a-zA-Z0-9_.é]{1,40}|ising){0,30}") {
        let body = Body::Step(Step::new(StepNumber(1), text));
        let entry = Entry { position: Position(2), at: Timestamp(0), author: String::new(), body };
        let mut terms = Indexer::default().document(ChainKey(1), None, &entry).terms;
        let is_plain = |c: char| !c.is_ascii() || matches!(c, 'a'..='z' | '0'..='9' | '_');
        for term in &terms {
            prop_assert!((1..=65).contains(&term.len()) && term.chars().all(is_plain), "{term:?}");
        }
        terms.sort();
        prop_assert!(terms.windows(2).all(|pair| pair[0] != pair[1]));
    }
}
