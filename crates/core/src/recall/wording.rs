//! Words what is recalled. All stored text is quoted and attributed, and none is a tool's output.

use std::cmp::Reverse;

use super::Told;
use crate::brief::excerpt;
use crate::model::{Body, Chain, Entry, Place, Position, Timestamp};
use crate::read::{self, FindingInChain};
use crate::search::query::Query;
use crate::search::snippet::best_stretch;
use crate::store::{FindingRow, FindingsBy, StoreResult, Transaction};
use crate::text::{count, quoted};

const AUTHOR_CHARS: usize = 40;
const TITLE_CHARS: usize = 80;
const LABEL_CHARS: usize = 200;
const REASON_CHARS: usize = 400;
/// A quotation is left out where it would have to be shorter.
const SHORTEST_QUOTE: usize = 50;
const FINDINGS_READ: usize = 64;
/// How far from a chain's end its last step or conclusion is looked for.
const LOOK_BACK: u32 = 4;

pub fn dead_end(FindingInChain { row, entry, chain }: &FindingInChain) -> String {
    let reason = entry.step().map(|step| excerpt(&step.text, REASON_CHARS)).unwrap_or_default();
    format!(
        "{} was ruled out; check whether that applies here. Recorded {} in chain {}, step {}: {} If \
         it no longer holds, send {} in withdraws.",
        quoted(&row.finding.label, LABEL_CHARS),
        byline(&row.author, row.at),
        chain.id,
        row.number,
        quoted(&reason, REASON_CHARS),
        row.finding.id,
    )
}

/// A related chain in at most `max_chars`: what it is, its entry at `place`, how it ended, and
/// its standing findings, those closest to `text` first.
///
/// `None` if it was told already, is gone, or cannot even be named in that room.
pub fn describe(
    transaction: &mut dyn Transaction,
    place: Place,
    text: &str,
    told: &mut Told,
    max_chars: usize,
) -> StoreResult<Option<String>> {
    let chain = transaction.peek(place.chain)?;
    let Some(chain) = chain.filter(|chain| !told.chains.contains(&chain.id)) else {
        return Ok(None);
    };
    let all = FindingsBy::Steps(chain.key, Position::FIRST..=chain.head.last);
    let (mut findings, withdrawn): (Vec<_>, Vec<_>) =
        transaction.findings(all, FINDINGS_READ)?.into_iter().partition(FindingRow::stands);

    let (opening, closing) = frame(&chain, withdrawn.len());
    let Some(mut room) = max_chars.checked_sub(chars(&opening) + chars(&closing)) else {
        return Ok(None);
    };
    told.chains.insert(chain.id);

    let query = Query::subject_of(text);
    findings.sort_by_cached_key(|row| Reverse(best_stretch(&row.finding.label, &query).0));
    let listed = list(&findings, told, room * 3 / 5);
    room -= chars(&listed);

    let entries = quotable(transaction, &chain, place)?;
    let mut quotes = String::new();
    for (index, entry) in entries.iter().enumerate() {
        let sharing = (entries.len() - index).min(room / (2 * SHORTEST_QUOTE)).max(1);
        let quote = quote(entry, &chain, room / sharing).unwrap_or_default();
        room -= chars(&quote);
        quotes += &quote;
    }
    Ok(Some([opening, quotes, listed, closing].concat()))
}

fn frame(chain: &Chain, withdrawn: usize) -> (String, String) {
    let (id, head) = (chain.id, &chain.head);
    let opening = format!(
        "Earlier work that may bear on this: {id} {} ({}, {}).",
        quoted(&head.title, TITLE_CHARS),
        head.status,
        byline(last_author(chain), head.updated_at),
    );
    let caution = match withdrawn {
        0 => String::new(),
        _ => format!(" It had {}, since withdrawn.", count(withdrawn as u64, "other finding")),
    };
    (opening, format!("{caution} To read it, call sequential_resume with that chain_id."))
}

fn last_author(chain: &Chain) -> &str {
    chain.head.authors.iter().max_by_key(|tip| tip.position).map_or("", |tip| &tip.author)
}

/// As many findings as fit and are news, with a count of the rest.
fn list(findings: &[FindingRow], told: &mut Told, max_chars: usize) -> String {
    let rest = |number| format!(" And {}.", count(number, "more finding"));
    let Some(room) = max_chars.checked_sub(chars(&rest(FINDINGS_READ as u64))) else {
        return String::new();
    };
    let (mut listed, mut left_out) = (String::new(), 0);
    for FindingRow { finding, label_key, .. } in findings {
        let (heading, label) = (finding.kind.heading(false), quoted(&finding.label, LABEL_CHARS));
        let item = format!(" {heading}: {label} ({}).", finding.id);
        if chars(&listed) + chars(&item) > room {
            left_out += u64::from(!told.labels.contains(label_key));
        } else if told.labels.insert(*label_key) {
            listed += &item;
        }
    }
    if left_out > 0 { listed + &rest(left_out) } else { listed }
}

/// The entry at a place and the chain's last word, where they are reasoning that still stands.
fn quotable(
    transaction: &mut dyn Transaction,
    chain: &Chain,
    place: Place,
) -> StoreResult<Vec<Entry>> {
    let last = chain.head.last.0;
    let ending = (last.saturating_sub(LOOK_BACK) + 1..=last).rev().map(Position);
    let mut entries = Vec::from_iter(standing_entry(transaction, place)?);
    for position in ending.take_while(|&position| position > place.position) {
        if let Some(entry) = standing_entry(transaction, chain.place(position))? {
            entries.push(entry);
            break;
        }
    }
    Ok(entries)
}

pub(super) fn standing_entry(
    transaction: &mut dyn Transaction,
    place: Place,
) -> StoreResult<Option<Entry>> {
    let Some(entry) = transaction.entry(place)? else { return Ok(None) };
    let own = FindingsBy::Steps(place.chain, place.position..=place.position);
    let stands = match &entry.body {
        Body::Step(step) => {
            !read::is_revised(transaction, place)?
                && (step.findings.is_empty()
                    || transaction.findings(own, usize::MAX)?.iter().all(FindingRow::stands))
        }
        body => matches!(body, Body::Conclusion(_)),
    };
    Ok(stands.then_some(entry))
}

fn quote(entry: &Entry, chain: &Chain, max_chars: usize) -> Option<String> {
    let (mut lead, text) = match &entry.body {
        Body::Step(step) => (format!(" Step {}", step.number), &step.text),
        _ => (" Conclusion".to_owned(), &entry.conclusion()?.text),
    };
    if entry.author != last_author(chain) {
        lead += &format!(" by {}", quoted(&entry.author, AUTHOR_CHARS));
    }
    // Escapes make a quotation longer than its text.
    let lengths = std::iter::successors(Some(max_chars), |length| Some(length * 7 / 8));
    (lengths.take_while(|&length| length >= SHORTEST_QUOTE))
        .map(|length| format!("{lead}: {}", quoted(&excerpt(text, length), length)))
        .find(|quote| chars(quote) <= max_chars)
}

pub(super) fn byline(author: &str, at: Timestamp) -> String {
    let date = at.date().map(|date| format!(" on {date}")).unwrap_or_default();
    format!("by {}{date}", quoted(author, AUTHOR_CHARS))
}

fn chars(text: &str) -> usize {
    text.chars().count()
}
