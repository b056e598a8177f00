//! Runs calls against a store, and remembers what must last between a caller's calls.

use std::collections::HashMap;
use std::sync::Arc;

use crate::answer::{Answer, Resumed};
use crate::call::{Call, ResumeCall, View};
use crate::context::{Context, Env, Scope};
use crate::recall::Recall;
use crate::request::{Request, stand_in};
use crate::rules::{self, Caller, Writer};
use crate::store::{Access, ChainBy, Store, StoreError, StoreResult};
use crate::{Error, Result, brief, project, read, resume, search};

/// Past this many callers, the half that has been silent longest is forgotten.
const MAX_CALLERS: usize = 8192;
/// A caller's latest texts, which the loop brake compares, are forgotten once others have handled
/// between this many bytes of theirs and twice as many. A caller that loops is never silent so long.
const BRAKE_BYTES: u64 = 8 << 20;
/// How often a call that loses a race with another process is run.
const ATTEMPTS: usize = 8;

/// The scope in which each request ran, since its project may have been merged, and its answer.
type Committed = (Vec<Arc<Scope>>, Vec<Result<Answer>>);

/// Belongs to one store. Holds nothing whose loss would lose a step.
#[derive(Default)]
pub struct Engine {
    callers: HashMap<String, (u64, Caller)>,
    /// Advances with each call, by the bytes of text that its caller keeps.
    clock: u64,
    recall: Recall,
}

impl Engine {
    /// Answers requests in order. Neighbouring writes share one commit.
    pub fn run(
        &mut self,
        store: &mut dyn Store,
        env: &mut dyn Env,
        requests: &[Request],
    ) -> Vec<Result<Answer>> {
        let mut answers = Vec::with_capacity(requests.len());
        for group in requests.chunk_by(|a, b| a.call.writes() && b.call.writes()) {
            match group {
                [request @ Request { call: Call::Resume(call), .. }] => {
                    let resumed = self.resume(store, request, call);
                    if let (Ok(resumed), Some(caller)) = (&resumed, request.caller_key()) {
                        self.recall.resumed(&caller, resumed.target.as_ref().map(|it| it.chain()));
                    }
                    answers.push(resumed.map(Answer::Resumed));
                }
                [Request { call: Call::Search(call), context }] => {
                    let scope = (store.begin(Access::Read)).and_then(|mut it| {
                        project::current(&mut *it, &context.scope, Access::Read)
                    });
                    let hits = scope.and_then(|scope| {
                        let (embedder, project) = (scope.embedder.as_deref(), &scope.project.id);
                        search::search_with(store, embedder, Some(project), &call.query, call.limit)
                    });
                    answers.push(hits.map(Answer::Found).map_err(Error::from));
                }
                writes => answers.extend(self.write(store, env, writes, ATTEMPTS)),
            }
        }
        answers
    }

    pub fn run_one(
        &mut self,
        store: &mut dyn Store,
        env: &mut dyn Env,
        request: Request,
    ) -> Result<Answer> {
        let unanswered = || Err(Error::Invalid("The call went unanswered.".into()));
        self.run(store, env, &[request]).pop().unwrap_or_else(unanswered)
    }

    /// Frees what was remembered of removed chains' dead ends. The rest are read again when needed.
    pub fn forget_dead_ends(&mut self) {
        self.recall.forget_dead_ends();
    }

    /// Does some of the recall that later steps left for an idle moment, and says whether more is
    /// left. A failure costs a notice at most.
    pub fn use_pause(&mut self, store: &mut dyn Store) -> bool {
        self.recall.use_pause(store) == Ok(true)
    }

    /// Runs after the commit, so it holds no write lock, and its failure fails no saved step.
    fn add_recall(
        &mut self,
        store: &mut dyn Store,
        requests: &[Request],
        scopes: &[Arc<Scope>],
        answers: &mut [Result<Answer>],
    ) {
        for ((request, scope), answer) in requests.iter().zip(scopes).zip(answers) {
            if let Ok(Answer::Step(answer)) = answer {
                let context = &request.context;
                let caller = request.caller_key();
                let caller = caller.unwrap_or_else(|| stand_in(context, &answer.chain.handle()));
                let _ = self.recall.notify(store, scope, &caller, answer);
            }
        }
    }

    fn write(
        &mut self,
        store: &mut dyn Store,
        env: &mut dyn Env,
        requests: &[Request],
        attempts: usize,
    ) -> Vec<Result<Answer>> {
        let error = match self.commit(store, env, requests) {
            Ok((scopes, mut answers)) => {
                self.add_recall(store, requests, &scopes, &mut answers);
                return answers;
            }
            Err(error) => error,
        };
        if matches!(error, StoreError::Conflict(_)) && attempts > 1 {
            return requests
                .chunks(1)
                .flat_map(|one| self.write(store, env, one, attempts - 1))
                .collect();
        }
        requests.iter().map(|_| Err(error.clone().into())).collect()
    }

    /// The rules refuse a call before they write, so a refusal spoils nothing for its neighbours.
    fn commit(
        &mut self,
        store: &mut dyn Store,
        env: &mut dyn Env,
        requests: &[Request],
    ) -> StoreResult<Committed> {
        // Hashing may be slow, so it is done before the write lock is taken.
        let files: Vec<_> = requests.iter().map(rules::fingerprints).collect();
        let mut transaction = store.begin(Access::Write)?;
        let scopes = project::current_for_writes(
            &mut *transaction,
            requests.iter().map(|it| &it.context.scope),
        )?;
        if requests.len() > 1 {
            let chains: Vec<_> = requests.iter().filter_map(|it| self.likely_chain(it)).collect();
            transaction.reserve(&chains)?;
        }
        let mut changed = HashMap::new();
        let mut answers = Vec::with_capacity(requests.len());
        for ((request, files), scope) in requests.iter().zip(files).zip(&scopes) {
            let moved = (scope.project != request.context.scope.project)
                .then(|| Context { scope: scope.clone(), ..request.context.clone() });
            let mut stranger = Caller::default();
            let caller = match request.caller_key() {
                Some(key) => changed.entry(key).or_insert_with_key(|key| self.caller(key)),
                None => &mut stranger,
            };
            let mut writer = Writer {
                transaction: &mut *transaction,
                env: &mut *env,
                context: moved.as_ref().unwrap_or(&request.context),
                caller,
            };
            match writer.apply(&request.call, files) {
                Err(Error::Store(error)) => return Err(error),
                answer => answers.push(answer),
            }
        }
        for scope in &scopes {
            self.recall.poll(&mut *transaction, &scope.project.id)?;
        }
        let outcome = transaction.commit();
        for (key, after) in changed {
            let caller = if outcome.is_ok() { after } else { self.caller(&key).or_perhaps(after) };
            self.remember(key, caller);
        }
        outcome.map(|()| (scopes, answers))
    }

    fn likely_chain<'a>(&self, request: &'a Request) -> Option<ChainBy<'a>> {
        let project = &request.context.scope.project.id;
        match request.call.chain() {
            Some(id) => Some(id.parse().map_or(ChainBy::Name(project, id), ChainBy::Id)),
            None => self.callers.get(&request.caller_key()?)?.1.latest().map(ChainBy::Key),
        }
    }

    fn resume(
        &mut self,
        store: &mut dyn Store,
        request: &Request,
        call: &ResumeCall,
    ) -> Result<Resumed> {
        let transaction = &mut *store.begin(Access::Read)?;
        let scope = &project::current(transaction, &request.context.scope, Access::Read)?;
        let Some(id) = &call.id else {
            let (content, next_cursor) = brief::project_page(transaction, scope, call.cursor)?;
            return Ok(Resumed {
                target: None,
                content,
                next_cursor,
                is_adopted: false,
                remote_id: None,
            });
        };
        let target = read::find(transaction, scope, id)?;
        let (content, next_cursor) = match call.view {
            View::Brief => (brief::of_chain(transaction, scope, &target)?, None),
            View::Full => resume::page(transaction, scope, &target, call.cursor)?,
        };
        let mut is_adopted = false;
        if let Some(key) = request.caller_key() {
            let mut caller = self.caller(&key);
            let context = Context { scope: scope.clone(), ..request.context.clone() };
            caller.catch_up(transaction, &context, &request.call)?;
            is_adopted = caller.resume(transaction, &target)?;
            self.remember(key, caller);
        }
        Ok(Resumed { target: Some(target), content, next_cursor, is_adopted, remote_id: None })
    }

    fn caller(&self, key: &str) -> Caller {
        self.callers.get(key).map(|(_, caller)| caller.clone()).unwrap_or_default()
    }

    fn remember(&mut self, key: String, caller: Caller) {
        let period = self.clock / BRAKE_BYTES;
        self.clock += 1 + caller.brake.bytes() as u64;
        if self.clock / BRAKE_BYTES > period {
            let silent = self.callers.values_mut().filter(|(time, _)| time / BRAKE_BYTES < period);
            silent.for_each(|(_, caller)| caller.brake = Default::default());
        }
        self.callers.insert(key, (self.clock, caller));
        if self.callers.len() > MAX_CALLERS {
            let mut times: Vec<u64> = self.callers.values().map(|&(time, _)| time).collect();
            let median = *times.select_nth_unstable(MAX_CALLERS / 2).1;
            self.callers.retain(|_, (time, _)| *time >= median);
        }
    }
}
