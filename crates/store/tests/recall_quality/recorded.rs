//! A set's chains in a memory store, sent and probed through the engine as an agent would.

use std::sync::Arc;

use seqthink_core::answer::{Answer, NoticeKind, StepAnswer};
use seqthink_core::context::{Context, Env, Scope};
use seqthink_core::dialect::{self, Dialect, Tool};
use seqthink_core::meaning::{Batch, Embedder};
use seqthink_core::model::{self, ChainKey, Project, Timestamp};
use seqthink_core::store::{Access, MemoryStore, Store};
use seqthink_core::{Engine, Request, recall, search};
use serde_json::{Value, json};

use crate::set::Chain;

pub type Model<'a> = Option<&'a Arc<dyn Embedder>>;

struct Counter(u128);

impl Env for Counter {
    fn now(&mut self) -> Timestamp {
        Timestamp(1)
    }

    fn random(&mut self) -> u128 {
        self.0 += 1;
        self.0
    }
}

pub struct Recorded {
    store: MemoryStore,
    engine: Engine,
    env: Counter,
    scope: Arc<Scope>,
    chains: Vec<model::Chain>,
}

impl Recorded {
    pub fn new(
        chains: &[&Chain],
        crowd: &[Vec<String>],
        has_labels: bool,
        model: Model<'_>,
    ) -> Self {
        let (store, engine, scope) =
            (Default::default(), Default::default(), Project::named("set"));
        // In a home folder, steps are not matched against other chains, which saves time here.
        let scope = Arc::new(Scope { is_home_or_root: true, ..Scope::new(scope) });
        let mut recorded = Self { store, engine, env: Counter(0), scope, chains: Vec::new() };
        for (index, steps) in chains.iter().map(|it| &it.steps).chain(crowd).enumerate() {
            let labelled = chains.get(index).filter(|_| has_labels);
            for (number, thought) in (1..).zip(steps) {
                let mut step = json!({ "thought": thought, "thoughtNumber": number });
                for it in
                    labelled.iter().flat_map(|it| &it.dead_ends).filter(|it| it.step == number)
                {
                    step["ruledOut"] = json!(it.label);
                }
                for it in labelled.iter().flat_map(|it| &it.outcomes).filter(|it| it.step == number)
                {
                    step["decided"] = json!(it.label);
                }
                let chain = recorded.send(format!("writer {index}"), step).chain;
                recorded.chains.extend((number == 1).then_some(chain));
            }
        }
        search::catch_up(&mut recorded.store, None).unwrap();
        while let Some(model) = model
            && let Some(batch) =
                Batch::claim(&mut recorded.store, model.model().unwrap(), Timestamp(1)).unwrap()
        {
            batch.embed(&**model).unwrap().save(&mut recorded.store).unwrap();
        }
        let scope = Scope::new(recorded.scope.project.clone());
        recorded.scope = Arc::new(Scope { embedder: model.cloned(), ..scope });
        recorded
    }

    fn send(&mut self, caller: String, step: Value) -> StepAnswer {
        let arguments = dialect::arguments(step).unwrap().unwrap();
        let call = dialect::parse(Tool::Step(Dialect::Reference), arguments).unwrap().call;
        let context = Context {
            scope: self.scope.clone(),
            author: "agent".into(),
            caller: Some(caller),
            turn: None,
        };
        match self.engine.run_one(&mut self.store, &mut self.env, Request { context, call }) {
            Ok(Answer::Step(answer)) => answer,
            other => panic!("{other:?}"),
        }
    }

    /// What a new conversation is told for this first step, which is then removed again.
    pub fn notices(&mut self, thought: &str) -> String {
        let caller = format!("reader {}", self.env.random());
        let answer = self.send(caller, json!({ "thought": thought, "thoughtNumber": 1 }));
        self.store.remove_chain(answer.chain.key).unwrap();
        let is_recall = |kind| matches!(kind, NoticeKind::DeadEnd | NoticeKind::Related);
        answer.notices.into_iter().filter(|it| is_recall(it.kind)).map(|it| it.message).collect()
    }

    pub fn is_led_to(&mut self, chain: usize, thought: &str) -> bool {
        self.notices(thought).contains(&self.chains[chain].id.to_string())
    }

    /// The chains that a hook names at a prompt.
    pub fn related(&mut self, prompt: &str) -> Vec<usize> {
        let (transaction, told) =
            (&mut *self.store.begin(Access::Read).unwrap(), &mut Default::default());
        let said = recall::at_prompt(transaction, &self.scope, prompt, &[], told).unwrap();
        let said = said.unwrap_or_default();
        assert!(said.chars().count() <= 1_000, "{said}");
        (0..self.chains.len())
            .filter(|&at| said.contains(&self.chains[at].id.to_string()))
            .collect()
    }

    pub fn search(&mut self, query: &str) -> Vec<(usize, u32)> {
        let model = self.scope.embedder.as_deref();
        let hits = search::search_with(&mut self.store, model, None, query, 10).unwrap();
        hits.iter().map(|hit| (self.index_of(hit.chain.key), hit.position.0)).collect()
    }

    fn index_of(&self, key: ChainKey) -> usize {
        self.chains.iter().position(|chain| chain.key == key).unwrap()
    }
}
