//! Imports an export: checks all of it, and then writes it in short transactions.

use std::collections::{BTreeSet, HashMap};
use std::io::{BufRead, Seek};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::history::EntryId;
use super::merge::Merge;
use super::reader::{Incoming, Line, Reader};
use super::settle::contradictions;
use crate::context::Scope;
use crate::model::{ArtifactId, Chain, ChainId, Entry, MarkKind, ProjectId, Timestamp};
use crate::store::{Access, MarkBy, NewChain, Store, StoreError, Transaction, advance_head};
use crate::{Error, Result, project, read};

/// How much one transaction takes on, in bytes of the file.
const BATCH_BYTES: usize = 512 << 10;
/// What writing a row costs, as so many bytes.
const ROW_BYTES: usize = 256;
/// What remembering an entry that is already stored costs, likewise.
const STORED_ENTRY_BYTES: usize = 8;
const LABELS_PER_BATCH: usize = 256;

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Imported {
    /// Chains that are new or have grown.
    pub chains: u64,
    pub entries: u64,
    /// Chains that were already there in full.
    pub unchanged: u64,
    /// Chains that were already there with no name, and now have one.
    pub named: u64,
    /// Chains that were already there, and stay in another project.
    pub elsewhere: u64,
    /// Chains that were left alone, since they are in a project that the caller cannot reach.
    pub out_of_reach: u64,
    /// Names that another chain holds, each with the name given instead.
    pub renamed: Vec<(String, String)>,
}

pub trait Input: BufRead + Seek {}

impl<T: BufRead + Seek> Input for T {}

pub struct Importer<'a> {
    pub store: &'a mut dyn Store,
    pub scope: Arc<Scope>,
    pub now: Timestamp,
    /// Nothing is imported if an artifact has this id. If not, all is, in one transaction.
    pub unless_known: Option<&'a str>,
    /// Called between transactions, to let other writers in.
    pub pause: &'a dyn Fn(),
}

/// One chain's share of a batch.
struct Part {
    merge: Merge,
    missing: Vec<Incoming>,
    labels: BTreeSet<i64>,
    added: u64,
}

impl Importer<'_> {
    /// [`Error::Invalid`] means that nothing was written. After any other error each chain holds a
    /// first part of what it lacked, and another run adds the rest.
    pub fn run(mut self, input: &mut dyn Input) -> Result<Imported> {
        if is_known(&mut *self.store.begin(Access::Read)?, &self.scope, self.unless_known)? {
            return Ok(Imported::default());
        }
        self.check(Reader::new(input))?;
        input.rewind().map_err(|cause| Error::Invalid(cause.to_string()))?;
        self.write(Reader::new(input)).map_err(|error| match error {
            Error::Invalid(cause) => StoreError::Failed(cause).into(),
            error => error,
        })
    }

    /// Merges in memory alone.
    fn check(&mut self, mut reader: Reader<'_>) -> Result<()> {
        let mut current = None;
        let mut artifacts = HashMap::<ArtifactId, (ChainId, EntryId)>::new();
        loop {
            let (transaction, mut bytes) = (&mut *self.store.begin(Access::Read)?, 0);
            while bytes < BATCH_BYTES {
                let Some((line, length)) = reader.next()? else { return Ok(()) };
                bytes += length;
                match (line, &mut current) {
                    (Line::Header(header), _) => {
                        current.insert(Merge::new(header)).catch_up(transaction, &self.scope)?;
                    }
                    (Line::Entry(incoming), Some(merge)) if merge.lacks(&incoming) => {
                        let own = (merge.header.chain, incoming.id);
                        let entry = merge.add(incoming).map_err(|cause| reader.refusal(&cause))?;
                        if let Some(artifact) = entry.conclusion().map(|it| it.artifact)
                            && (*artifacts.entry(artifact).or_insert(own) != own
                                || is_anothers(transaction, artifact, own.0, &entry)?)
                        {
                            let cause =
                                format!("artifact {artifact} is already another conclusion's");
                            return Err(reader.refusal(&cause));
                        }
                    }
                    (Line::Entry(_), _) => {}
                }
            }
        }
    }

    fn write(&mut self, mut reader: Reader<'_>) -> Result<Imported> {
        let (mut imported, mut labels) = (Imported::default(), BTreeSet::new());
        let (mut parts, mut has_more) = (Vec::new(), true);
        while has_more {
            has_more = self.read_batch(&mut reader, &mut parts)?;
            if parts.iter().any(Part::has_news) {
                let mut transaction = self.store.begin(Access::Write)?;
                self.scope = project::current(&mut *transaction, &self.scope, Access::Write)?;
                let scope = &self.scope;
                if is_known(&mut *transaction, scope, self.unless_known)? {
                    return Ok(imported);
                }
                for part in parts.iter_mut().filter(|part| part.has_news()) {
                    part.write(&mut *transaction, scope, self.now, &mut imported)?;
                }
                transaction.commit()?;
                (self.pause)();
            }
            // The last chain may go on in the next batch.
            let done = parts.len().saturating_sub(has_more.into());
            for part in parts.drain(..done) {
                part.finish(&self.scope, &mut imported, &mut labels);
            }
        }
        self.settle(&Vec::from_iter(labels))?;
        Ok(imported)
    }

    /// Does the slow work, with no lock held. Says whether more lines may follow.
    fn read_batch(&mut self, reader: &mut Reader<'_>, parts: &mut Vec<Part>) -> Result<bool> {
        let (transaction, mut bytes) = (&mut *self.store.begin(Access::Read)?, 0);
        while bytes < BATCH_BYTES || self.unless_known.is_some() {
            let Some((line, length)) = reader.next()? else { return Ok(false) };
            bytes += length + ROW_BYTES;
            match (line, parts.last_mut()) {
                (Line::Header(header), _) => {
                    let mut merge = Merge::new(header);
                    merge.catch_up(transaction, &self.scope)?;
                    bytes += 4 * ROW_BYTES + merge.history.last().0 as usize * STORED_ENTRY_BYTES;
                    parts.push(Part { merge, missing: vec![], labels: BTreeSet::new(), added: 0 });
                }
                (Line::Entry(incoming), Some(part)) => {
                    // Even if the step is there: an earlier run may have ended before it settled.
                    for finding in incoming.entry.step().into_iter().flat_map(|it| &it.findings) {
                        part.labels.insert(finding.label_key());
                        bytes += 2 * ROW_BYTES;
                    }
                    part.missing.extend(part.merge.lacks(&incoming).then_some(incoming));
                }
                (Line::Entry(_), None) => {}
            }
        }
        Ok(true)
    }

    fn settle(&mut self, labels: &[(ProjectId, i64)]) -> Result<()> {
        for labels in labels.chunks(LABELS_PER_BATCH) {
            let (mut transaction, mut found) = (self.store.begin(Access::Read)?, Vec::new());
            for (project, label) in labels {
                found.extend(contradictions(&mut *transaction, project, *label)?);
            }
            drop(transaction);
            for batch in found.chunks(LABELS_PER_BATCH) {
                let mut transaction = self.store.begin(Access::Write)?;
                batch.iter().try_for_each(|it| it.settle(&mut *transaction))?;
                transaction.commit()?;
                (self.pause)();
            }
        }
        Ok(())
    }
}

impl Part {
    fn has_news(&self) -> bool {
        !self.missing.is_empty() || self.merge.chain.is_some() && self.merge.new_name().is_some()
    }

    fn write(
        &mut self,
        transaction: &mut dyn Transaction,
        scope: &Scope,
        now: Timestamp,
        imported: &mut Imported,
    ) -> Result<()> {
        self.merge.catch_up(transaction, scope)?;
        let mut chain = self.named_chain(transaction, scope, imported)?;
        let mut entries = Vec::new();
        for incoming in self.missing.drain(..) {
            if self.merge.lacks(&incoming) {
                let entry = self.merge.add(incoming).map_err(Error::Invalid)?;
                advance_head(transaction, &mut chain, &entry)?;
                entries.push(entry);
            }
        }
        if !entries.is_empty() {
            transaction.append(&chain, &entries)?;
            // Old work does not push today's aside, and no clock puts a chain ahead of the present.
            transaction.backdate(chain.key, chain.head.updated_at.min(now).max(chain.recency))?;
            self.added += entries.len() as u64;
        }
        self.merge.chain = Some(chain);
        Ok(())
    }

    /// Makes the chain if it is new, and gives it the file's name if it has none.
    fn named_chain(
        &mut self,
        transaction: &mut dyn Transaction,
        scope: &Scope,
        imported: &mut Imported,
    ) -> Result<Chain> {
        let Merge { header, chain, .. } = &self.merge;
        let mut name = None;
        if let Some(wanted) = self.merge.new_name() {
            let project = chain.as_ref().map_or(&scope.project.id, |chain| &chain.project);
            let given = name.insert(read::free_name(transaction, &[project], wanted)?);
            imported.renamed.extend((given != wanted).then(|| (wanted.to_owned(), given.clone())));
        }
        Ok(match (chain.clone(), name.as_deref()) {
            (Some(chain), None) => chain,
            (Some(chain), given) => {
                transaction.rename_chain(chain.key, given)?;
                imported.named += 1;
                Chain { name, ..chain }
            }
            (None, name) => {
                let (id, project, continues) = (header.chain, &scope.project, header.continues);
                transaction.create_chain(&NewChain { id, project, name, continues })?
            }
        })
    }

    fn finish(self, scope: &Scope, imported: &mut Imported, all: &mut BTreeSet<(ProjectId, i64)>) {
        let Some(chain) = self.merge.chain.filter(|_| !self.merge.is_out_of_reach) else {
            imported.out_of_reach += 1;
            return;
        };
        imported.entries += self.added;
        imported.chains += u64::from(self.added > 0);
        imported.unchanged += u64::from(self.added == 0);
        imported.elsewhere += u64::from(chain.project != scope.project.id);
        all.extend(self.labels.into_iter().map(|label| (chain.project.clone(), label)));
    }
}

fn is_known(transaction: &mut dyn Transaction, scope: &Scope, id: Option<&str>) -> Result<bool> {
    Ok(id.map(|id| read::find_artifact(transaction, scope, id)).transpose()?.flatten().is_some())
}

/// Another import of the same file may have stored this very conclusion a moment ago.
fn is_anothers(
    transaction: &mut dyn Transaction,
    artifact: ArtifactId,
    chain: ChainId,
    entry: &Entry,
) -> Result<bool> {
    let by = MarkBy::LabelPrefix(&artifact.to_string());
    let Some(mark) = transaction.marks(MarkKind::Artifact, by, 1)?.pop() else { return Ok(false) };
    let is_same_chain = transaction.peek(mark.place.chain)?.is_some_and(|it| it.id == chain);
    Ok(!is_same_chain || mark.place.position < entry.position)
}
