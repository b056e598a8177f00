//! Cuts a chain's Markdown into pages that hosts pass on whole.

use crate::context::Scope;
use crate::model::Position;
use crate::read::{Target, Walk, ancestors, byline, preamble, section};
use crate::store::Transaction;
use crate::{Error, Result, brief, limits, text};

/// A cursor is an entry's position, plus this for each part of the entry that was already read.
const PART_STRIDE: u32 = limits::ENTRIES_PER_CHAIN + 1;
const PART_BYTES: usize = 4_000;
/// Room for the reply's fields other than the content, the title and the chain's name.
const ENVELOPE_BYTES: usize = 800;
const ANCESTRY_BYTES: usize = 11_000;

/// One page and the cursor of the next. With no cursor, a chain too long for one page gives its
/// brief, and 1 to go on with.
pub fn page(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    target: &Target,
    cursor: Option<u32>,
) -> Result<(String, Option<u32>)> {
    let start = cursor.unwrap_or(1);
    let (from, skipped_parts) = (Position(start % PART_STRIDE), start / PART_STRIDE);
    if !(Position::FIRST..=target.end()).contains(&from) {
        return Err(Error::Invalid(format!(
            "from_step {start} is past the end of this chain, which has {}. Send 1, or the \
             next_from_step of the last reply.",
            text::count(target.step_count(), "step"),
        )));
    }
    let envelope = ENVELOPE_BYTES + json_len(target.title()) + json_len(&target.chain().handle());
    let mut page = Page { text: String::new(), room: limits::REPLY_BYTES.saturating_sub(envelope) };
    page.add(&preamble(target));
    if start == 1 {
        page.add(&ancestry(transaction, scope, target)?);
    }
    let next = page.fill(transaction, target, from, skipped_parts)?;
    if next.is_some() && cursor.is_none() {
        return Ok((brief::of_chain(transaction, scope, target)?, Some(1)));
    }
    Ok((page.text, next))
}

struct Page {
    text: String,
    /// Bytes left, as the text will be once it is a JSON string.
    room: usize,
}

impl Page {
    fn add(&mut self, text: &str) {
        self.room = self.room.saturating_sub(json_len(text));
        self.text.push_str(text);
    }

    fn fill(
        &mut self,
        transaction: &mut dyn Transaction,
        target: &Target,
        from: Position,
        skipped_parts: u32,
    ) -> Result<Option<u32>> {
        let mut walk = Walk::new(target, from);
        loop {
            let notes = walk.read(transaction, 32)?;
            if notes.is_empty() {
                return Ok(None);
            }
            for note in notes {
                let Some((heading, body)) = section(target, &note) else { continue };
                let position = note.entry.position;
                let skipped = if position == from { skipped_parts } else { 0 };
                let heading =
                    format!("\n\n{heading}{}\n", if skipped > 0 { ", continued" } else { "" });
                // Only an entry that opens a page is ever split.
                if position != from && json_len(&heading) + json_len(&body) > self.room {
                    return Ok(Some(position.0));
                }
                self.add(&heading);
                for (index, part) in (0..).zip(parts(&body)).skip(skipped as usize) {
                    if index > skipped && json_len(part) > self.room {
                        return Ok(Some(
                            PART_STRIDE.saturating_mul(index).saturating_add(position.0),
                        ));
                    }
                    self.add(part);
                }
            }
        }
    }
}

/// The same pieces every time, ending between words where one ends near.
fn parts(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let full = rest.bytes().position(|byte| {
            bytes += escaped_len(byte);
            bytes > PART_BYTES
        });
        let end = full.map_or(rest.len(), |at| {
            let at = rest.floor_char_boundary(at);
            rest[..at].rfind([' ', '\n']).filter(|gap| at - gap < 80).map_or(at, |gap| gap + 1)
        });
        let (part, after) = rest.split_at(end);
        rest = after;
        (!part.is_empty()).then_some(part)
    })
}

/// The conclusions that the chain builds on, whole while there is room.
fn ancestry(transaction: &mut dyn Transaction, scope: &Scope, target: &Target) -> Result<String> {
    let mut page = Page { text: String::new(), room: ANCESTRY_BYTES };
    for artifact in ancestors(transaction, scope, target.chain())? {
        let conclusion = &artifact.conclusion;
        let heading = format!(
            "\n\n## Builds on: {} (artifact {}; by {})\n",
            text::line(&conclusion.title, 100),
            conclusion.artifact,
            byline(&artifact.author, artifact.at),
        );
        let shortened = format!(
            "{} (Resume that artifact for the rest.)",
            brief::excerpt(&conclusion.text, 400)
        );
        let fitting = [&conclusion.text, &shortened]
            .into_iter()
            .find(|text| json_len(&heading) + json_len(text) <= page.room);
        let Some(text) = fitting else { break };
        page.add(&heading);
        page.add(text);
    }
    Ok(page.text)
}

fn json_len(text: &str) -> usize {
    text.bytes().map(escaped_len).sum()
}

fn escaped_len(byte: u8) -> usize {
    match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        ..0x20 => 6,
        _ => 1,
    }
}
