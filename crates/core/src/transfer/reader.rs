//! Reads an export a line at a time, and checks all that needs no store.

use std::io::{BufRead, Read};

use super::history::{EntryId, History, pointers};
use super::{FORMAT, Header, check};
use crate::limits::{ENTRIES_PER_CHAIN, MESSAGE_BYTES};
use crate::model::{Body, ChainId, Entry};
use crate::{Error, Result, text};

#[expect(clippy::large_enum_variant, reason = "nearly every line is the large variant")]
pub enum Line {
    Header(Header),
    Entry(Incoming),
}

/// A masked entry, with ids for the positions that it holds, which are the file's own.
pub struct Incoming {
    pub entry: Entry,
    pub id: EntryId,
    /// What its [`pointers`] point at.
    pub targets: Vec<EntryId>,
    /// The withdrawals that it undoes.
    pub lifts: Vec<EntryId>,
}

pub struct Reader<'a> {
    input: &'a mut dyn BufRead,
    line: String,
    number: u64,
    /// The chain whose entries are being read, and how many it has.
    chain: Option<(ChainId, u32)>,
    history: History,
}

impl<'a> Reader<'a> {
    pub fn new(input: &'a mut dyn BufRead) -> Self {
        Self { input, line: String::new(), number: 0, chain: None, history: History::default() }
    }

    /// The next line that is neither blank nor a comment, and its length.
    pub fn next(&mut self) -> Result<Option<(Line, usize)>> {
        let unfinished = self.chain.filter(|&(_, entries)| self.history.last().0 < entries);
        let line = match (self.advance()?, unfinished) {
            (true, Some((chain, _))) => self.entry(chain).map(Line::Entry),
            (true, None) => self.header().map(Line::Header),
            (false, None) => return Ok(None),
            (false, Some((chain, entries))) => {
                let read = self.history.last().0;
                return Err(Error::Invalid(format!(
                    "the file ends after {read} of the {entries} entries of chain {chain}"
                )));
            }
        };
        Ok(Some((line.map_err(|cause| self.refusal(&cause))?, self.line.len())))
    }

    /// Names the line that was read last.
    pub fn refusal(&self, cause: &str) -> Error {
        Error::Invalid(format!("line {}: {cause}", self.number))
    }

    fn advance(&mut self) -> Result<bool> {
        loop {
            self.number += 1;
            self.line.clear();
            let length =
                (&mut *self.input).take(MESSAGE_BYTES as u64 + 1).read_line(&mut self.line);
            match length.map_err(|cause| self.refusal(&cause.to_string()))? {
                0 => return Ok(false),
                length if length > MESSAGE_BYTES => {
                    let (number, limit) = (self.number, MESSAGE_BYTES >> 20);
                    let problem = format!("line {number} is over the limit of {limit} MiB");
                    return Err(Error::Invalid(problem));
                }
                _ if self.text().is_empty()
                    || self.text().starts_with('#')
                    || self.text().starts_with("//") => {}
                _ => return Ok(true),
            }
        }
    }

    fn text(&self) -> &str {
        self.line.trim_start_matches('\u{feff}').trim()
    }

    fn header(&mut self) -> Result<Header, String> {
        let unreadable = |error| expected("a chain's header", &error);
        let value: serde_json::Value = serde_json::from_str(self.text()).map_err(unreadable)?;
        if let Some(format) = value["seqthink"].as_u64().filter(|&it| it > FORMAT.into()) {
            return Err(format!("a newer seqthink wrote it (format {format}); upgrade"));
        }
        let header: Header = serde_json::from_str(self.text()).map_err(unreadable)?;
        if !(1..=ENTRIES_PER_CHAIN).contains(&header.entries) {
            return Err(format!("a chain has 1 to {ENTRIES_PER_CHAIN} entries"));
        }
        header.name.as_deref().map(check::chain_name).transpose()?;
        (self.chain, self.history) = (Some((header.chain, header.entries)), History::default());
        Ok(header)
    }

    fn entry(&mut self, chain: ChainId) -> Result<Incoming, String> {
        let due = self.history.last().next().0;
        let mut entry = Entry::from_json(self.text())
            .map_err(|error| expected(&format!("entry {due} of chain {chain}"), &error))?;
        if entry.position.0 != due {
            return Err(format!("position is {} where {due} is due", entry.position.0));
        }
        let history = &mut self.history;
        let targets = pointers(&mut entry.body).into_iter().map(|to| history.id(*to));
        let targets = (targets.collect::<Option<_>>())
            .ok_or("it points at an entry that does not come before it")?;
        check::entry(history, &entry)?;
        check::mask(&mut entry);
        let lifts = match &entry.body {
            Body::Retraction(it) if it.undo => (history.withdrawals(it.step, it.finding.id))
                .unwrap_or_default()
                .iter()
                .filter(|position| it.unseen_withdrawals.binary_search(position).is_err())
                .filter_map(|&position| history.id(position))
                .collect(),
            _ => Vec::new(),
        };
        let id = history.push(&entry, history.hash(&entry));
        Ok(Incoming { entry, id, targets, lifts })
    }
}

fn expected(what: &str, error: &serde_json::Error) -> String {
    let cause = error.to_string().replace(" at line 1 column ", " at column ");
    format!("expected {what}: {}", text::line(&cause, 300))
}
