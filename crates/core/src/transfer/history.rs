//! What one copy of a chain holds, in terms that are the same in every copy.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use twox_hash::XxHash3_64;

use crate::limits::{ENTRIES_PER_CHAIN, STEPS_PER_CHAIN};
use crate::model::{Body, Entry, FindingId, FindingKind, Position, Step, Timestamp};
use crate::store::StatusChange;
use crate::text;

/// Knows an entry again in any copy of its chain, wherever it stands there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct EntryId {
    content: ContentHash,
    /// How many equal entries come before it. Only a writer with no clock makes any.
    repeat: u32,
}

/// A hash of what an entry's author wrote, and of the entries that it points at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ContentHash(u64);

impl EntryId {
    pub fn content(self) -> ContentHash {
        self.content
    }
}

#[derive(Default)]
pub struct History {
    /// In order of position.
    ids: Vec<EntryId>,
    positions: HashMap<EntryId, Position>,
    repeats: HashMap<ContentHash, u32>,
    /// By the step that records them.
    findings: HashMap<Position, Vec<FindingState>>,
    recorded: HashSet<(FindingId, Timestamp)>,
    steps: u32,
    conclusions: u32,
}

struct FindingState {
    id: FindingId,
    kind: FindingKind,
    /// The revisions and retractions that no undo has lifted.
    withdrawals: Vec<Position>,
}

impl History {
    pub fn last(&self) -> Position {
        Position(self.ids.len() as u32)
    }

    pub fn steps(&self) -> u32 {
        self.steps
    }

    pub fn id(&self, position: Position) -> Option<EntryId> {
        self.ids.get((position.0 as usize).checked_sub(1)?).copied()
    }

    pub fn position(&self, id: EntryId) -> Option<Position> {
        self.positions.get(&id).copied()
    }

    /// What keeps a step's finding withdrawn, in order; `None` if the step has no such finding.
    pub fn withdrawals(&self, step: Position, finding: FindingId) -> Option<&[Position]> {
        Some(&self.findings.get(&step)?.iter().find(|it| it.id == finding)?.withdrawals)
    }

    /// A finding of this entry that an earlier one records.
    pub fn doubled_finding(&self, entry: &Entry) -> Option<FindingId> {
        let mut ids = entry.step()?.findings.iter().map(|finding| finding.id);
        ids.find(|&id| self.recorded.contains(&(id, entry.at)))
    }

    /// The limit that one more such entry would pass.
    pub fn passed_limit(&self, body: &Body) -> Option<String> {
        let (held, limit, what) = match body {
            _ if self.last().0 >= ENTRIES_PER_CHAIN => (u32::MAX, ENTRIES_PER_CHAIN, "entries"),
            Body::Step(_) => (self.steps, STEPS_PER_CHAIN, "steps"),
            Body::Conclusion(_) => (self.conclusions, STEPS_PER_CHAIN, "conclusions"),
            _ => return None,
        };
        (held >= limit).then(|| format!("{limit} {what}"))
    }

    /// Leaves out all that depends on the copy. The entry must be masked, since one copy may come
    /// from a release that masked less.
    pub fn hash(&self, entry: &Entry) -> ContentHash {
        let mut bare = Entry { position: Position(0), ..entry.clone() };
        let targets: Vec<_> = (pointers(&mut bare.body).into_iter())
            .map(|to| self.id(std::mem::take(to)).map(|id| (id.content.0, id.repeat)))
            .collect();
        match &mut bare.body {
            Body::Conclusion(it) => (it.step_count, it.unseen_steps) = (0, 0),
            Body::Retraction(it) => it.unseen_withdrawals.clear(),
            // A tool such as `jq` may have put an export's keys in another order.
            Body::Step(Step { tool_call: Some(call), .. }) => {
                call.parameters.sort_keys();
                call.parameters.values_mut().for_each(Value::sort_all_objects);
            }
            Body::Outcome(it) => it.content.iter_mut().for_each(Value::sort_all_objects),
            _ => {}
        }
        ContentHash(XxHash3_64::oneshot(text::json(&(bare, targets)).as_bytes()))
    }

    /// Takes the copy's next entry.
    pub fn push(&mut self, entry: &Entry, content: ContentHash) -> EntryId {
        let mut id = EntryId { content, repeat: 0 };
        if self.positions.contains_key(&id) {
            id.repeat = *self.repeats.entry(content).and_modify(|it| *it += 1).or_insert(1);
        }
        self.ids.push(id);
        self.positions.insert(id, entry.position);
        self.conclusions += u32::from(entry.conclusion().is_some());
        self.steps += u32::from(entry.step().is_some());
        for finding in entry.step().into_iter().flat_map(|step| &step.findings) {
            let state = FindingState { id: finding.id, kind: finding.kind, withdrawals: vec![] };
            self.findings.entry(entry.position).or_default().push(state);
            self.recorded.insert((finding.id, entry.at));
        }
        self.change_status(entry);
        id
    }

    fn change_status(&mut self, entry: &Entry) {
        if let Body::Retraction(undo) = &entry.body
            && undo.undo
        {
            let states = self.findings.get_mut(&undo.step).into_iter().flatten();
            for state in states.filter(|it| it.id == undo.finding.id) {
                state.withdrawals.clone_from(&undo.unseen_withdrawals);
            }
        } else if let Some(change) = StatusChange::of(entry) {
            let states = self.findings.get_mut(&change.step).into_iter().flatten();
            for state in states.filter(|it| change.covers(it.id, it.kind)) {
                state.withdrawals.push(entry.position);
            }
        }
    }
}

/// The positions of the entries that one points at.
pub fn pointers(body: &mut Body) -> Vec<&mut Position> {
    match body {
        Body::Step(step) => [&mut step.revises, &mut step.branch_from]
            .into_iter()
            .filter_map(|pointer| pointer.as_mut()?.position.as_mut())
            .collect(),
        Body::Outcome(outcome) => vec![&mut outcome.step],
        Body::Retraction(retraction) => vec![&mut retraction.step],
        Body::Upload(upload) => vec![&mut upload.conclusion],
        Body::Conclusion(_) => Vec::new(),
    }
}
