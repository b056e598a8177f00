//! Reads as much of a chain as is worth weighing, so that a brief costs no more on a huge chain.

use std::collections::BTreeMap;

use super::importance;
use super::passage::Passage;
use crate::model::{Body, Position};
use crate::read::{Note, Target, Walk};
use crate::store::{StoreResult, Transaction};

/// Reads start small, since an entry may be a megabyte.
fn read_sizes() -> impl Iterator<Item = u32> {
    [2, 6].into_iter().chain(std::iter::repeat(16))
}

/// How much is read of one end of a chain. Reading stops at whichever comes first.
#[derive(Clone, Copy)]
pub struct Extent {
    pub entries: u32,
    pub bytes: usize,
}

/// Some of a chain's entries, in order.
#[derive(Default)]
pub struct Sample(BTreeMap<Position, Note>);

impl Sample {
    pub fn of_ends(
        transaction: &mut dyn Transaction,
        target: &Target,
        start: Extent,
        end: Extent,
    ) -> StoreResult<Self> {
        let mut sample = Self::default();
        let (mut first, mut last, mut bytes) = (1, target.end().0, 0);
        for size in read_sizes() {
            if first > last.min(start.entries) || bytes >= start.bytes {
                break;
            }
            let to = (first + size - 1).min(start.entries).min(last);
            bytes += sample.read(transaction, target, first, to)?;
            first = to + 1;
        }
        (first, bytes) = (first.max((last + 1).saturating_sub(end.entries)), 0);
        for size in read_sizes() {
            if first > last || bytes >= end.bytes {
                break;
            }
            let from = (last + 1).saturating_sub(size).max(first);
            bytes += sample.read(transaction, target, from, last)?;
            last = from - 1;
        }
        Ok(sample)
    }

    pub fn add(
        &mut self,
        transaction: &mut dyn Transaction,
        target: &Target,
        position: Position,
    ) -> StoreResult<()> {
        if !self.0.contains_key(&position) {
            self.read(transaction, target, position.0, position.0)?;
        }
        Ok(())
    }

    /// Says how many bytes of text it read.
    fn read(
        &mut self,
        transaction: &mut dyn Transaction,
        target: &Target,
        mut from: u32,
        to: u32,
    ) -> StoreResult<usize> {
        let (mut walk, mut bytes) = (Walk::new(target, Position(from)), 0);
        while from <= to
            && let notes = walk.read(transaction, to - from + 1)?
            && let Some(last) = notes.last()
        {
            from = last.entry.position.0 + 1;
            for note in notes {
                bytes += match &note.entry.body {
                    Body::Outcome(outcome) => outcome.text().len(),
                    _ => text_of(&note).map_or(0, str::len),
                };
                self.0.insert(note.entry.position, note);
            }
        }
        Ok(bytes)
    }

    pub fn notes(&self) -> impl Iterator<Item = &Note> {
        self.0.values()
    }

    /// The steps and conclusions, each with its scored sentences.
    pub fn passages(&self) -> Vec<(&Note, Passage)> {
        let with_text = self.notes().filter_map(|it| Some((it, Passage::split(text_of(it)?))));
        let (notes, mut passages): (Vec<_>, Vec<_>) = with_text.unzip();
        importance::score(&mut passages);
        notes.into_iter().zip(passages).collect()
    }
}

/// Never a tool's output: hooks inject briefs, and it may come from a hostile page.
fn text_of(note: &Note) -> Option<&str> {
    match &note.entry.body {
        Body::Step(step) => Some(&step.text),
        Body::Conclusion(conclusion) => Some(&conclusion.text),
        _ => None,
    }
}
