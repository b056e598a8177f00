//! Operations that read entries.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use seqthink_core::answer::Artifact;
use seqthink_core::context::Context;
use seqthink_core::model::{ChainId, MarkKind, Place, Position, Step, StepNumber};
use seqthink_core::read::{self, Note, Target, Walk};
use seqthink_core::store::{Access, MarkBy, PAGE_BYTES, Store};
use seqthink_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::operation::{Operation, chain_in};

const ENTRIES_PER_PAGE: u32 = 256;

/// One page from the start of a range. Entries never change, so pages that are read at different
/// times fit together.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReadEntries {
    pub chain: ChainId,
    pub range: RangeInclusive<Position>,
    /// No entry past this is read, nor drawn as a link.
    pub as_of: Position,
    /// Asks for the page's [`Links`], with revisions of up to this many entries before it.
    pub links: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct Page {
    /// Never empty.
    pub notes: Vec<Note>,
    pub links: Links,
}

/// What drawing a page takes beyond its entries.
#[derive(Default, Serialize, Deserialize)]
pub struct Links {
    /// Each revised entry with the step that revises it. Absent in a chain with no revisions.
    pub revisions: Option<Vec<(Position, Position)>>,
    /// The conclusions that were uploaded, each with the id of its copy.
    pub remote_ids: Vec<(Position, String)>,
}

impl ReadEntries {
    pub fn new(target: &Target, range: RangeInclusive<Position>) -> Self {
        Self { chain: target.chain().id, range, as_of: target.end(), links: None }
    }

    /// The request for the rest of the range, if any is left.
    pub fn after(self, page: &Page) -> Option<Self> {
        let range = page.notes.last()?.entry.position.next()..=*self.range.end();
        (!range.is_empty()).then_some(Self { range, ..self })
    }
}

impl Operation for ReadEntries {
    type Reply = Page;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Page> {
        let transaction = &mut *store.begin(Access::Read)?;
        let mut chain = chain_in(transaction, scope, self.chain)?;
        chain.head.last = chain.head.last.min(self.as_of);
        let (key, (from, to)) = (chain.key, self.range.clone().into_inner());
        let count = to.next().0.saturating_sub(from.0).min(ENTRIES_PER_PAGE);
        let notes = Walk::new(&Target::Chain(chain), from).read(transaction, count)?;
        let last = notes.last().ok_or_else(|| Error::NotFound(self.chain.to_string()))?;

        let mut links = Links::default();
        let Some(look_back) = self.links else { return Ok(Page { notes, links }) };
        let mut revisions = |subjects, limit| {
            transaction.marks(MarkKind::Revision, MarkBy::Subject(key, subjects), limit)
        };
        if !revisions(Position::FIRST..=self.as_of, 1)?.is_empty() {
            let near = Position(from.0.saturating_sub(look_back))..=last.entry.position;
            let pairs = revisions(near, usize::MAX)?.into_iter();
            let pairs = pairs.map(|mark| (mark.subject, mark.place.position));
            links.revisions = Some(pairs.filter(|&(_, by)| by <= self.as_of).collect());
        }
        for entry in notes.iter().map(|note| &note.entry).filter(|it| it.conclusion().is_some()) {
            let id = read::remote_id(transaction, Place { chain: key, position: entry.position })?;
            links.remote_ids.extend(id.map(|id| (entry.position, id)));
        }
        Ok(Page { notes, links })
    }
}

/// The step at each of these positions, for as many of the first as make a page.
#[derive(Serialize, Deserialize)]
pub struct ReadSteps {
    pub chain: ChainId,
    pub positions: Vec<Position>,
}

impl Operation for ReadSteps {
    type Reply = Vec<Option<Step>>;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Self::Reply> {
        let transaction = &mut *store.begin(Access::Read)?;
        let chain = chain_in(transaction, scope, self.chain)?;
        let (mut steps, mut bytes) = (Vec::new(), 0);
        for &position in self.positions.iter().take(ENTRIES_PER_PAGE as usize) {
            let step = transaction.entry(chain.place(position))?.and_then(|it| it.step().cloned());
            bytes += step.as_ref().map_or(0, |step| step.text.len());
            steps.push(step);
            if bytes > PAGE_BYTES {
                break;
            }
        }
        Ok(steps)
    }
}

/// Where the latest step with a number stands.
#[derive(Serialize, Deserialize)]
pub struct FindStep(pub ChainId, pub StepNumber);

impl Operation for FindStep {
    type Reply = Position;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Position> {
        let (transaction, &Self(id, number)) = (&mut *store.begin(Access::Read)?, self);
        let chain = chain_in(transaction, scope, id)?;
        let missing = || Error::Invalid(format!("This chain has no step {number}."));
        transaction.numbered(chain.key, number, 1)?.pop().ok_or_else(missing)
    }
}

/// The project's conclusions that asked for a remote copy and have none, oldest first.
#[derive(Serialize, Deserialize)]
pub struct PendingUploads;

impl Operation for PendingUploads {
    type Reply = Vec<Artifact>;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Self::Reply> {
        let mut transaction = store.begin(Access::Read)?;
        let all = MarkBy::Project { project: &scope.project.id, before: None };
        let mut marks = |kind| transaction.marks(kind, all.clone(), usize::MAX);
        let (wanted, uploads) = (marks(MarkKind::WantsUpload)?, marks(MarkKind::Upload)?);
        let done: HashSet<_> =
            uploads.iter().map(|mark| Place { position: mark.subject, ..mark.place }).collect();
        let mut artifacts = Vec::new();
        for place in wanted.iter().rev().map(|mark| mark.place).filter(|it| !done.contains(it)) {
            let found = transaction.peek(place.chain)?.zip(transaction.entry(place)?);
            artifacts.extend(found.and_then(|(chain, entry)| Artifact::new(chain, entry)));
        }
        Ok(artifacts)
    }
}
