//! Reads any text as a query. Nothing in it is an operator.

use foldhash::HashMap;

use super::synonyms;
use super::terms::{Kind, Term, each_term};
use crate::words::{self, Languages};

/// A query is read up to this many bytes.
const QUERY_BYTES: usize = 8 << 10;
/// How many concepts a search keeps, and how many terms each may have.
const MAX_CONCEPTS: usize = 96;
const MAX_TERMS: usize = 16;
/// A subject keeps its most telling concepts up to this weight, since each costs a look-up.
const SUBJECT_WEIGHT: f32 = 26.0;
/// What a synonym counts for, against the word itself.
const SYNONYM: f32 = 0.5;
/// What a plain word counts for in a search. In a subject it counts for nothing.
const PLAIN: f32 = 0.3;

#[derive(Debug)]
pub struct Query {
    pub concepts: Vec<Concept>,
    /// A question may be answered by a step that shares no word with it. A word or two ask for
    /// just those words.
    pub is_question: bool,
    pub languages: Languages,
}

/// One thing that the query asks for.
#[derive(Debug)]
pub struct Concept {
    pub weight: f32,
    pub kind: Kind,
    /// The query's own term, then those that may stand in for it, each with what it counts for.
    pub terms: Vec<(String, f32)>,
}

impl Query {
    /// What someone searches for: every word counts, and so do its synonyms.
    pub fn parse(text: &str) -> Self {
        let text = opening(text);
        let is_question = text.split_whitespace().nth(2).is_some()
            || words::words(text).filter(|word| word.is_unspaced).nth(7).is_some();
        let is_phrase = text.split_whitespace().nth(1).is_some();
        let mut query = Self { concepts: Vec::new(), is_question, languages: Languages::of(text) };
        let mut previous: Option<(String, usize, usize)> = None;
        each_term(text, |term| {
            let before = previous.take();
            let Some(index) = query.concept(term, is_phrase) else { return };
            if term.kind == Kind::Word {
                // `time out` also finds `timeout`.
                if let Some((first, first_index, _)) = before.filter(|it| it.2 + 1 == term.at) {
                    let joined = words::stem(&(first + term.folded)).into_owned();
                    query.concepts[first_index].add_term(&joined, 1.0);
                    query.concepts[index].add_term(&joined, 1.0);
                }
                previous = Some((term.folded.to_owned(), index, term.at + term.written.len()));
            }
        });
        query
    }

    /// What a step, prompt or plan is about: its most telling words alone.
    pub fn subject_of(text: &str) -> Self {
        let text = opening(text);
        let languages = Languages::of(text);
        let (mut found, mut places) = (Vec::<(Concept, f32)>::new(), HashMap::default());
        // Stemming is most of the work, so each word is looked at once.
        let mut seen = HashMap::<Box<str>, Option<usize>>::default();
        each_term(text, |term| {
            let at = seen.get(term.folded).copied().unwrap_or_else(|| {
                let stem = term.stem();
                let at = (!term.is_plain(&stem, languages)).then(|| {
                    *places.entry(stem.to_string()).or_insert_with(|| {
                        found.push((Concept::new(term, &stem, languages), 0.0));
                        found.len() - 1
                    })
                });
                seen.insert(term.folded.into(), at);
                at
            });
            at.into_iter().for_each(|at| found[at].1 += 1.0);
        });
        for (concept, worth) in &mut found {
            *worth = concept.guessed_worth() * (1.0 + worth.ln());
        }
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut room = SUBJECT_WEIGHT;
        let concepts = found.into_iter().map(|(concept, _)| concept).take_while(|concept| {
            room -= concept.weight;
            room >= 0.0
        });
        Self { concepts: concepts.collect(), is_question: false, languages }
    }

    /// Finds or adds the concept of a term, unless the query is full.
    fn concept(&mut self, term: Term<'_>, has_synonyms: bool) -> Option<usize> {
        let stem = term.stem();
        let known = self.concepts.iter().position(|concept| concept.terms[0].0 == stem);
        if known.is_some() || self.concepts.len() == MAX_CONCEPTS {
            return known;
        }
        let mut concept = Concept::new(term, &stem, self.languages);
        if term.is_plain(&stem, self.languages) {
            concept.weight = PLAIN;
        }
        if has_synonyms {
            synonyms::of(&stem).iter().for_each(|synonym| concept.add_term(synonym, SYNONYM));
        }
        self.concepts.push(concept);
        Some(self.concepts.len() - 1)
    }
}

fn opening(text: &str) -> &str {
    let text = text.trim_start();
    &text[..text.floor_char_boundary(QUERY_BYTES)]
}

impl Concept {
    fn new(term: Term<'_>, stem: &str, languages: Languages) -> Self {
        let terms = std::iter::once(stem.to_owned()).chain(term.foreign_stems(languages));
        let terms = terms.map(|term| (term, 1.0)).collect();
        Self { weight: term.kind.weight(), kind: term.kind, terms }
    }

    fn add_term(&mut self, term: &str, share: f32) {
        if self.terms.len() < MAX_TERMS && self.terms.iter().all(|(known, _)| known != term) {
            self.terms.push((term.to_owned(), share));
        }
    }

    /// With no counts at hand, a longer term is taken to be a rarer one.
    pub fn guessed_worth(&self) -> f32 {
        let length = if self.kind == Kind::Pair { 10 } else { self.terms[0].0.chars().count() };
        self.weight * length.clamp(4, 10) as f32
    }
}
