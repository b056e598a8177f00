//! Reads any text as a query. Nothing in it is an operator.

use super::synonyms;
use super::terms::{Kind, each_term};
use crate::words::{self, is_stop_word, stem};

/// A query is read up to this many bytes, and keeps this many concepts.
const QUERY_BYTES: usize = 8 << 10;
const CONCEPTS: usize = 96;
/// What a synonym counts for, against the word itself.
const SYNONYM: f32 = 0.6;

#[derive(Debug)]
pub struct Query {
    pub concepts: Vec<Concept>,
    /// A question may be answered by a step that shares no word with it. A word or two ask for
    /// just those words.
    pub is_question: bool,
}

/// One thing that the query asks for.
#[derive(Debug)]
pub struct Concept {
    pub weight: f32,
    /// The query's own term, then those that may stand in for it, each with what it counts for.
    pub terms: Vec<(String, f32)>,
}

impl Query {
    pub fn parse(text: &str) -> Self {
        let text = text.trim_start();
        let text = &text[..text.floor_char_boundary(QUERY_BYTES)];
        let is_question = text.split_whitespace().nth(2).is_some()
            || words::words(text).filter(|word| word.is_unspaced).nth(7).is_some();
        let is_phrase = text.split_whitespace().nth(1).is_some();
        let mut query = Self { concepts: Vec::new(), is_question };
        let mut previous: Option<(String, usize)> = None;
        each_term(text, |term, kind, _| {
            let before = previous.take();
            if is_stop_word(term) {
                return;
            }
            let Some(index) = query.concept(term, kind, is_phrase) else { return };
            if kind == Kind::Word {
                // `time out` also finds `timeout`.
                if let Some((first, first_index)) = before.filter(|_| is_phrase) {
                    let joined = stem(&(first + term)).into_owned();
                    query.concepts[first_index].admit(&joined, 1.0);
                    query.concepts[index].admit(&joined, 1.0);
                }
                previous = Some((term.to_owned(), index));
            }
        });
        query
    }

    /// Finds or adds the concept of a term, unless the query is full.
    fn concept(&mut self, term: &str, kind: Kind, has_synonyms: bool) -> Option<usize> {
        let own = stem(term);
        let known = self.concepts.iter().position(|concept| concept.terms[0].0 == own);
        if known.is_some() || self.concepts.len() == CONCEPTS {
            return known;
        }
        let weight = match kind {
            Kind::Character => 0.3,
            Kind::Word if is_vague(term) => 0.3,
            Kind::Word | Kind::Whole | Kind::Pair => 1.0,
        };
        let mut concept = Concept { weight, terms: vec![(own.to_string(), 1.0)] };
        if has_synonyms {
            synonyms::of(&own).iter().for_each(|synonym| concept.admit(synonym, SYNONYM));
        }
        self.concepts.push(concept);
        Some(self.concepts.len() - 1)
    }
}

impl Concept {
    fn admit(&mut self, term: &str, share: f32) {
        if self.terms.len() < 12 && self.terms.iter().all(|(known, _)| known != term) {
            self.terms.push((term.to_owned(), share));
        }
    }
}

/// Words that questions are asked with. Being rare in steps does not make them telling.
#[rustfmt::skip]
fn is_vague(word: &str) -> bool {
    matches!(word,
        "after" | "again" | "ago" | "all" | "already" | "anyone" | "anything" | "approach"
        | "before" | "cause" | "caused" | "causes" | "causing" | "change" | "changed" | "choose"
        | "chose" | "come" | "consider" | "considered" | "decide" | "decided" | "done" | "earlier"
        | "end" | "ended" | "ever" | "find" | "fix" | "fixed" | "fixes" | "found" | "get" | "gets"
        | "getting" | "go" | "going" | "got" | "happen" | "happened" | "happens" | "help" | "helped"
        | "issue" | "keep" | "kept" | "know" | "last" | "learn" | "learned" | "long" | "made"
        | "make" | "many" | "much" | "need" | "no" | "not" | "now" | "out" | "pick" | "prevent"
        | "problem" | "really" | "reason" | "resolve" | "resolved" | "root" | "said" | "say"
        | "solution" | "solve" | "solved" | "something" | "source" | "still" | "stop" | "take"
        | "tell" | "thing" | "things" | "think" | "too" | "tried" | "try" | "turn" | "turned" | "up"
        | "use" | "used" | "using" | "way" | "went" | "work" | "worked" | "worth" | "wrong")
}
