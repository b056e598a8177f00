//! Reads an export into a transaction, a line at a time. On any error, drop the transaction.

use serde::{Deserialize, Serialize};

use super::{FORMAT, Header, check};
use crate::model::{
    Body, Chain, ChainId, Entry, FindingId, MarkKind, Position, Project, ProjectId, Retraction,
    StepRef, Timestamp,
};
use crate::rules::{check_room, opposites, retraction_of};
use crate::store::{ChainBy, FindingRow, FindingsBy, MarkBy, NewChain, PAGE_BYTES, Transaction};
use crate::{Error, Result, limits, read, text};

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Imported {
    /// Chains that are new or have grown.
    pub chains: u64,
    pub entries: u64,
    /// Chains that were already there in full.
    pub unchanged: u64,
    /// Chains that were already there, and stay in another project.
    pub elsewhere: u64,
    /// Names that another chain holds, each with the name given instead.
    pub renamed: Vec<(String, String)>,
}

pub struct Importer<'a> {
    transaction: &'a mut dyn Transaction,
    project: &'a Project,
    now: Timestamp,
    current: Option<Incoming>,
    /// The findings that were added, each with its project.
    findings: Vec<(ProjectId, FindingId)>,
    imported: Imported,
}

/// The chain whose entries are being read.
struct Incoming {
    chain: Chain,
    stored: Position,
    read: Position,
    expected: Position,
    unsaved: Vec<Entry>,
    unsaved_bytes: usize,
}

impl<'a> Importer<'a> {
    pub fn new(transaction: &'a mut dyn Transaction, project: &'a Project, now: Timestamp) -> Self {
        Self {
            now,
            transaction,
            project,
            current: None,
            findings: Vec::new(),
            imported: Imported::default(),
        }
    }

    /// Takes the next line that is not blank.
    pub fn line(&mut self, line: &str) -> Result<()> {
        let Some(mut incoming) = self.current.take() else { return self.header(line) };
        let entry = Entry::from_json(line).map_err(|error| {
            let (position, chain) = (incoming.read.next().0, incoming.chain.id);
            expected(&format!("entry {position} of chain {chain}"), &error)
        })?;
        self.entry(&mut incoming, entry)?;
        incoming.unsaved_bytes += line.len();
        let is_whole = incoming.read == incoming.expected;
        if !incoming.unsaved.is_empty() && (is_whole || incoming.unsaved_bytes > PAGE_BYTES) {
            self.save(&mut incoming)?;
        }
        self.current = (!is_whole).then_some(incoming);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Imported> {
        match self.current.take() {
            None => self.settle_contradictions().map(|()| self.imported),
            Some(Incoming { chain, read, expected, .. }) => Err(Error::Invalid(format!(
                "the file ends after {} of the {} entries of chain {}",
                read.0, expected.0, chain.id
            ))),
        }
    }

    /// Of a decision and a dead end with one label, the later stands, as when a step records it.
    fn settle_contradictions(&mut self) -> Result<()> {
        for (project, id) in std::mem::take(&mut self.findings) {
            let found = self.transaction.findings(FindingsBy::Id(id), 1)?.pop();
            let Some(new) = found.filter(FindingRow::stands) else { continue };
            for other in opposites(self.transaction, &project, &new)? {
                let is_later = (new.at, new.serial) > (other.at, other.serial);
                let (later, earlier) = if is_later { (&new, &other) } else { (&other, &new) };
                self.withdraw(earlier, later)?;
                if !is_later {
                    break;
                }
            }
        }
        Ok(())
    }

    fn withdraw(&mut self, earlier: &FindingRow, later: &FindingRow) -> Result<()> {
        let by = self.transaction.peek(later.place.chain)?;
        let by = by.map(|chain| StepRef { chain: chain.id, number: later.number });
        let body = Body::Retraction(Retraction { by, ..retraction_of(earlier) });
        if let Some(mut chain) = self.transaction.chain(ChainBy::Key(earlier.place.chain))? {
            check_room(&chain, &body)?;
            let (position, author) = (chain.head.last.next(), later.author.clone());
            let entry = Entry { position, at: chain.head.updated_at, author, body };
            chain.head.apply(&entry);
            self.transaction.append(&chain, &[entry])?;
            self.transaction.backdate(chain.key, chain.recency)?;
        }
        Ok(())
    }

    fn header(&mut self, line: &str) -> Result<()> {
        let format = parse::<serde_json::Value>(line, "a chain's header")?["seqthink"].as_u64();
        if let Some(format) = format.filter(|&format| format > FORMAT.into()) {
            return Err(Error::Invalid(format!(
                "a newer seqthink wrote it (format {format}); upgrade"
            )));
        }
        let header: Header = parse(line, "a chain's header")?;
        let expected = Position(header.entries);
        if !(1..=limits::ENTRIES_PER_CHAIN).contains(&header.entries) {
            return Err(Error::Invalid(format!(
                "a chain has 1 to {} entries",
                limits::ENTRIES_PER_CHAIN
            )));
        }
        let chain = match self.transaction.chain(ChainBy::Id(header.chain))? {
            Some(chain) => chain,
            None => self.create(header)?,
        };
        let stored = chain.head.last;
        self.imported.chains += u64::from(expected > stored);
        self.imported.unchanged += u64::from(expected <= stored);
        self.imported.elsewhere += u64::from(chain.project != self.project.id);
        let (read, unsaved) = (Position(0), Vec::new());
        self.current = Some(Incoming { chain, stored, read, expected, unsaved, unsaved_bytes: 0 });
        Ok(())
    }

    fn create(&mut self, Header { chain: id, mut name, continues, .. }: Header) -> Result<Chain> {
        if let Some(wanted) = &mut name {
            check::name("name", wanted).map_err(Error::Invalid)?;
            if wanted.parse::<ChainId>().is_ok() {
                return Err(Error::Invalid("name must not be shaped like a chain id".into()));
            }
            let given = read::free_name(self.transaction, &[&self.project.id], wanted)?;
            if given != *wanted {
                self.imported.renamed.push((std::mem::replace(wanted, given.clone()), given));
            }
        }
        let new = NewChain { id, project: self.project, name: name.as_deref(), continues };
        Ok(self.transaction.create_chain(&new)?)
    }

    fn entry(&mut self, incoming: &mut Incoming, mut entry: Entry) -> Result<()> {
        incoming.read = incoming.read.next();
        let (id, position) = (incoming.chain.id, incoming.read.0);
        if entry.position != incoming.read {
            return Err(Error::Invalid(format!(
                "position is {} where {position} is due",
                entry.position.0
            )));
        }
        if entry.position <= incoming.stored {
            let mut stored = self.transaction.entry(incoming.chain.place(entry.position))?;
            if stored.as_ref() != Some(&entry) {
                // Either may come from a release that masked less.
                stored.iter_mut().chain([&mut entry]).for_each(check::mask);
            }
            let differs =
                || format!("entry {position} of chain {id} differs from the one in this store");
            return if stored == Some(entry) { Ok(()) } else { Err(Error::Invalid(differs())) };
        }
        check::entry(&incoming.chain.head, &entry).map_err(Error::Invalid)?;
        check_room(&incoming.chain, &entry.body)?;
        check::mask(&mut entry);
        if let Some(conclusion) = entry.conclusion() {
            self.save(incoming)?;
            let artifact = conclusion.artifact.to_string();
            if !self
                .transaction
                .marks(MarkKind::Artifact, MarkBy::LabelPrefix(&artifact), 1)?
                .is_empty()
            {
                return Err(Error::Invalid(format!(
                    "artifact {artifact} is already another conclusion's"
                )));
            }
        }
        let findings = entry.step().into_iter().flat_map(|step| &step.findings);
        self.findings.extend(findings.map(|it| (incoming.chain.project.clone(), it.id)));
        incoming.chain.head.apply(&entry);
        incoming.unsaved.push(entry);
        Ok(())
    }

    fn save(&mut self, incoming: &mut Incoming) -> Result<()> {
        self.transaction.append(&incoming.chain, &incoming.unsaved)?;
        // Old work does not push today's aside, and no clock puts a chain ahead of the present.
        let Chain { key, recency, head, .. } = &incoming.chain;
        self.transaction.backdate(*key, head.updated_at.min(self.now).max(*recency))?;
        self.imported.entries += incoming.unsaved.len() as u64;
        incoming.unsaved.clear();
        incoming.unsaved_bytes = 0;
        Ok(())
    }
}

fn parse<T: serde::de::DeserializeOwned>(line: &str, what: &str) -> Result<T> {
    serde_json::from_str(line).map_err(|error| expected(what, &error))
}

fn expected(what: &str, error: &serde_json::Error) -> Error {
    let cause = error.to_string().replace(" at line 1 column ", " at column ");
    Error::Invalid(format!("expected {what}: {}", text::line(&cause, 300)))
}
