//! What is indexed for an entry. A change to the terms needs a migration that rebuilds the index.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::{HashMap, HashMapExt};
use serde_json::Value;

use super::Posting;
use super::terms::{Kind, Term, each_term};
use crate::model::{Body, ChainKey, Entry, FindingKind, Place, Position};
use crate::words::Languages;

/// Ends a term that its entry repeats, or has in a title, decision or dead end.
pub const STRESS: char = '_';
/// Terms that say what an entry is. No text gives them.
pub const DECISION: &str = "_decision";
pub const DEAD_END: &str = "_deadend";
pub const CONCLUSION: &str = "_conclusion";
/// How much of a telling word one character of an unspaced script is.
const CHARACTER_LENGTH: f32 = 0.3;
const REMEMBERED_STEMS: usize = 14_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Document {
    pub posting: Posting,
    /// Distinct and in no order. Each is at most 65 bytes of `a-z`, `0-9`, `_` and characters
    /// beyond ASCII. The largest entry can have 700,000.
    pub terms: Vec<String>,
}

/// Makes the documents of one batch. Stemming is most of the work, so each word is stemmed once.
#[derive(Default)]
pub struct Indexer {
    stems: HashMap<Box<str>, Rc<str>>,
}

impl Indexer {
    /// A chain's name is given with its first entry or with a conclusion, and is indexed there.
    pub fn document(&mut self, chain: ChainKey, name: Option<&str>, entry: &Entry) -> Document {
        let is_naming = entry.position == Position::FIRST || entry.conclusion().is_some();
        let mut fields = fields(entry);
        fields.extend(name.filter(|_| is_naming).map(Field::heading));

        let languages = fields.first().map(|it| Languages::of(&it.text)).unwrap_or_default();
        let (mut stressed, mut length) = (HashMap::with_capacity(100), 0.0);
        for field in &fields {
            each_term(&field.text, |term| {
                length += match term.kind {
                    Kind::Word if !languages.has_function_word(term.folded) => 1.0,
                    Kind::Character => CHARACTER_LENGTH,
                    Kind::Word | Kind::Whole | Kind::Pair => 0.0,
                };
                let foreign = term.foreign_stems(languages).into_iter().map(Rc::from);
                for stem in foreign.chain([self.stem(term)]) {
                    stressed.entry(stem).and_modify(|it| *it = true).or_insert(field.is_heading);
                }
            });
        }
        let terms = stressed.into_iter().map(|(stem, is_stressed)| {
            let mut term = String::with_capacity(stem.len() + 1) + &stem;
            term.extend(is_stressed.then_some(STRESS));
            term
        });
        let roles = [
            entry.step().filter(|step| step.has(FindingKind::Decision)).map(|_| DECISION),
            entry.step().filter(|step| step.has(FindingKind::DeadEnd)).map(|_| DEAD_END),
            entry.conclusion().map(|_| CONCLUSION),
        ];
        Document {
            posting: Posting::new(Place { chain, position: entry.position }, length as usize),
            terms: terms.chain(roles.into_iter().flatten().map(str::to_owned)).collect(),
        }
    }

    fn stem(&mut self, term: Term<'_>) -> Rc<str> {
        if let Some(known) = self.stems.get(term.folded) {
            return known.clone();
        }
        let stem = Rc::<str>::from(term.stem());
        if self.stems.len() < REMEMBERED_STEMS {
            self.stems.insert(term.folded.into(), stem.clone());
        }
        stem
    }
}

pub struct Field<'a> {
    pub text: Cow<'a, str>,
    is_heading: bool,
}

impl<'a> Field<'a> {
    fn body(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), is_heading: false }
    }

    fn heading(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), is_heading: true }
    }
}

/// An entry's searchable texts, the main one first.
pub fn fields(entry: &Entry) -> Vec<Field<'_>> {
    match &entry.body {
        Body::Step(step) => {
            let mut fields = vec![Field::body(&step.text)];
            fields.extend(step.findings.iter().map(|finding| Field::heading(&finding.label)));
            fields.extend(step.next_step.iter().map(Field::body));
            fields.extend(step.files.iter().map(|file| Field::body(&file.path)));
            if let Some(call) = &step.tool_call {
                let mut text = call.tool.clone();
                call.parameters.values().for_each(|value| push_values(value, &mut text));
                fields.push(Field::body(text));
            }
            fields
        }
        Body::Conclusion(it) => vec![Field::body(&it.text), Field::heading(&it.title)],
        Body::Outcome(outcome) => vec![Field::body(outcome.text())],
        Body::Upload(_) | Body::Retraction(_) => Vec::new(),
    }
}

/// Not as JSON, where the `n` of an escaped line break would stick to the next word.
fn push_values(value: &Value, text: &mut String) {
    match value {
        Value::String(string) => text.extend([" ", string]),
        Value::Number(number) => text.extend([" ", &number.to_string()]),
        Value::Array(items) => items.iter().for_each(|item| push_values(item, text)),
        Value::Object(members) => members.values().for_each(|item| push_values(item, text)),
        Value::Null | Value::Bool(_) => {}
    }
}
