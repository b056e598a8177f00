//! Adds `dead_end` and `related` notices to the answers of steps that are already saved.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::labels::{self, Labels};
use super::related::related_with;
use super::{FLOOR, Related, Told, wording};
use crate::answer::{NoticeKind, StepAnswer};
use crate::context::Scope;
use crate::model::{Chain, ChainKey, FindingKind, Place, Position, ProjectId, Step};
use crate::read;
use crate::store::{Access, FindingsBy, Store, StoreResult, Transaction};

const DEAD_ENDS_PER_STEP: usize = 3;
/// How many touched labels are looked up, and how many standing dead ends for each.
const LABELS_CHECKED: usize = 12;
const REPEATS_CHECKED: usize = 32;
/// Less of a label will do where the step also takes up the subject of its chain.
const RELATED_LABEL_FLOOR: f32 = 0.55;
const CHAINS_PER_STEP: usize = 2;
const RELATED_CHARS: usize = 900;
/// A chain has many later steps, and each is a chance of noise.
const LATER_STEP_FLOOR: f32 = FLOOR * 1.15;
/// A caller is taken to remember this many of its own steps.
const RECENT_STEPS: usize = 16;
/// How many later steps may wait for a pause, and how many are matched with no pause between.
const MAX_WAITING: usize = 32;
const MAX_HURRIED: usize = 4;
const WAITING_BYTES: usize = 8 << 10;
const MAX_CONVERSATIONS: usize = 8192;

/// An engine's memory for recall. Losing it only means that something is said again.
#[derive(Default)]
pub struct Recall {
    dead_ends: HashMap<ProjectId, DeadEnds>,
    conversations: HashMap<String, Conversation>,
    clock: usize,
    /// Finding related chains takes longer than saving a step, so a chain's later steps wait here
    /// for a pause, and their caller hears of the result in its next reply.
    waiting: VecDeque<WaitingStep>,
    hurried: usize,
}

#[derive(Default)]
struct DeadEnds {
    labels: Labels,
    is_current: bool,
}

#[derive(Default)]
struct Conversation {
    told: Told,
    /// Its own steps, latest last.
    recent: VecDeque<Place>,
    /// Found during a pause, and not told yet.
    found: Vec<Related>,
    last_used: usize,
}

struct WaitingStep {
    caller: String,
    scope: Arc<Scope>,
    text: String,
}

impl Recall {
    /// Notes whether a project has new dead ends. It is one look into a transaction that is open
    /// anyway, and spares most steps a transaction of their own.
    pub fn poll(
        &mut self,
        transaction: &mut dyn Transaction,
        project: &ProjectId,
    ) -> StoreResult<()> {
        if let Some(known) = self.dead_ends.get_mut(project).filter(|it| it.is_current) {
            let newer = FindingsBy::DeadEndsAfter(project, known.labels.serial);
            known.is_current = transaction.findings(newer, 1)?.is_empty();
        }
        Ok(())
    }

    pub fn forget_dead_ends(&mut self) {
        self.dead_ends.clear();
    }

    /// Notes that a caller has read a chain, or with `None` the project's brief. To ask for that,
    /// or for one's own chain, is the sign of a compaction, so all may be said again.
    pub fn resumed(&mut self, caller: &str, chain: Option<&Chain>) {
        let conversation = self.conversation(caller);
        if chain.is_none_or(|chain| conversation.chains().contains(&chain.key)) {
            *conversation =
                Conversation { last_used: conversation.last_used, ..Default::default() };
        }
        conversation.told.chains.extend(chain.map(|chain| chain.id));
    }

    /// Matches one waiting step, and says whether more are waiting.
    pub fn use_pause(&mut self, store: &mut dyn Store) -> StoreResult<bool> {
        self.hurried = 0;
        if let Some(step) = self.waiting.pop_front() {
            self.match_waiting(store, &step)?;
        }
        Ok(!self.waiting.is_empty())
    }

    pub fn notify(
        &mut self,
        store: &mut dyn Store,
        scope: &Arc<Scope>,
        caller: &str,
        answer: &mut StepAnswer,
    ) -> StoreResult<()> {
        let (place, text) = (answer.chain.place(answer.position), proposals(&answer.step));
        self.conversation(caller).wrote(place);
        let is_first = place.position == Position::FIRST;
        if !scope.is_home_or_root {
            self.hurry(store, caller)?;
            if !is_first {
                self.wait(scope, caller, &text);
            }
            // No reply may follow a chain's last step.
            if !answer.step.next_needed {
                self.hurry(store, caller)?;
            }
        }
        let has_related = is_first || !self.conversation(caller).found.is_empty();
        let floor = if has_related { RELATED_LABEL_FLOOR } else { labels::FLOOR };
        let mut touched = self.touched(store, &scope.project.id, &answer.step, &text, floor)?;
        let conversation = self.conversation(caller);
        touched.truncate(LABELS_CHECKED);
        touched.retain(|(label, _)| !conversation.told.warnings.contains(label));
        if touched.is_empty() && !has_related {
            return Ok(());
        }

        let transaction = &mut *store.begin(Access::Read)?;
        let mut found = std::mem::take(&mut conversation.found);
        if is_first {
            found.splice(..0, conversation.related(transaction, scope, &text, true)?);
        }
        let own_chain = scope.is_home_or_root.then_some(place.chain);
        let dead_ends = conversation.dead_ends(transaction, scope, own_chain, &touched, &found)?;
        answer.notices.extend(dead_ends.into_iter().map(|it| NoticeKind::DeadEnd.says(it)));
        for Related { place, .. } in found.into_iter().take(CHAINS_PER_STEP) {
            let told = &mut conversation.told;
            let message = wording::describe(transaction, place, &text, told, RELATED_CHARS)?;
            answer.notices.extend(message.map(|it| NoticeKind::Related.says(it)));
        }
        Ok(())
    }

    /// The labels that a step touches, but for those that it rules out itself in other words.
    fn touched(
        &mut self,
        store: &mut dyn Store,
        project: &ProjectId,
        step: &Step,
        text: &str,
        floor: f32,
    ) -> StoreResult<Vec<(i64, f32)>> {
        let DeadEnds { labels, is_current } = self.dead_ends.entry(project.clone()).or_default();
        if !*is_current {
            let newer = FindingsBy::DeadEndsAfter(project, labels.serial);
            let rows = store.begin(Access::Read)?.findings(newer, usize::MAX)?;
            rows.into_iter().for_each(|row| labels.add(row));
            *is_current = true;
        }
        let mut touched = labels.touched_by(text, floor);
        for own in step.findings.iter().filter(|it| it.kind == FindingKind::DeadEnd) {
            let agreed = labels.touched_by(&own.label, labels::FLOOR);
            touched.retain(|(label, _)| agreed.iter().all(|(other, _)| other != label));
        }
        Ok(touched)
    }

    fn wait(&mut self, scope: &Arc<Scope>, caller: &str, text: &str) {
        self.waiting.retain(|step| step.caller != caller);
        if self.waiting.len() == MAX_WAITING {
            self.waiting.pop_front();
        }
        let text = text[..text.floor_char_boundary(WAITING_BYTES)].to_owned();
        self.waiting.push_back(WaitingStep { caller: caller.into(), scope: scope.clone(), text });
    }

    /// Matches a caller's waiting step now, unless steps keep coming faster than a model writes.
    fn hurry(&mut self, store: &mut dyn Store, caller: &str) -> StoreResult<()> {
        if self.hurried < MAX_HURRIED
            && let Some(at) = self.waiting.iter().position(|step| step.caller == caller)
            && let Some(step) = self.waiting.remove(at)
        {
            self.hurried += 1;
            self.match_waiting(store, &step)?;
        }
        Ok(())
    }

    fn match_waiting(&mut self, store: &mut dyn Store, step: &WaitingStep) -> StoreResult<()> {
        let transaction = &mut *store.begin(Access::Read)?;
        let conversation = self.conversation(&step.caller);
        let found = conversation.related(transaction, &step.scope, &step.text, false)?;
        conversation.found.splice(..0, found);
        Ok(())
    }

    fn conversation(&mut self, caller: &str) -> &mut Conversation {
        self.clock += 1;
        if self.conversations.len() > MAX_CONVERSATIONS {
            self.conversations.retain(|_, it| it.last_used + MAX_CONVERSATIONS / 2 > self.clock);
        }
        let conversation = self.conversations.entry(caller.to_owned()).or_default();
        conversation.last_used = self.clock;
        conversation
    }
}

impl Conversation {
    fn wrote(&mut self, place: Place) {
        if self.recent.len() == RECENT_STEPS {
            self.recent.pop_front();
        }
        self.recent.push_back(place);
        self.found.retain(|related| related.place.chain != place.chain);
    }

    fn chains(&self) -> Vec<ChainKey> {
        self.recent.iter().map(|place| place.chain).collect()
    }

    /// Chains that were told keep their places, or a subject with many would bring new ones forever.
    fn related(
        &self,
        transaction: &mut dyn Transaction,
        scope: &Scope,
        text: &str,
        is_first_step: bool,
    ) -> StoreResult<Vec<Related>> {
        let floor = if is_first_step { FLOOR } else { LATER_STEP_FLOOR };
        let embedder = scope.embedder.as_deref().filter(|_| is_first_step);
        let best = related_with(transaction, scope, embedder, text, &self.chains())?.into_iter();
        Ok(best.take(CHAINS_PER_STEP).filter(|it| it.score >= floor).collect())
    }

    /// Words the touched dead ends that stand, and that are not the caller's own recent ones.
    fn dead_ends(
        &mut self,
        transaction: &mut dyn Transaction,
        scope: &Scope,
        only_chain: Option<ChainKey>,
        touched: &[(i64, f32)],
        related: &[Related],
    ) -> StoreResult<Vec<String>> {
        let mut chosen = Vec::new();
        for &(label, score) in touched {
            let is_enough = score >= labels::FLOOR;
            if chosen.len() == DEAD_ENDS_PER_STEP || !is_enough && related.is_empty() {
                break;
            }
            let by = FindingsBy::Label(&scope.project.id, FindingKind::DeadEnd, label);
            let rows = transaction.findings(by, REPEATS_CHECKED)?;
            if rows.iter().all(|row| !self.recent.contains(&row.place)) {
                chosen.extend(rows.into_iter().find(|row| {
                    let chain = row.place.chain;
                    only_chain.is_none_or(|only| only == chain)
                        && (is_enough || related.iter().any(|it| it.place.chain == chain))
                }));
            }
        }
        for keys in [&mut self.told.labels, &mut self.told.warnings] {
            keys.extend(chosen.iter().map(|row| row.label_key));
        }
        Ok(read::in_chains(transaction, chosen)?.iter().map(wording::dead_end).collect())
    }
}

/// All that a step says or means to do.
fn proposals(step: &Step) -> String {
    let decisions = step.findings.iter().filter(|it| it.kind == FindingKind::Decision);
    let parts = decisions.map(|it| &it.label).chain(&step.next_step).chain([&step.text]);
    parts.map(String::as_str).collect::<Vec<_>>().join("\n")
}
