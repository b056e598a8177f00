//! Chain rules that need a clock, or many runs.

use std::sync::Arc;

use fastrand::Rng;
use seqthink_core::answer::{Answer, NoticeKind, StepAnswer};
use seqthink_core::context::{Context, Env, Scope};
use seqthink_core::dialect::{Dialect, Tool, parse};
use seqthink_core::model::{Project, Timestamp};
use seqthink_core::store::MemoryStore;
use seqthink_core::{Engine, Request};
use serde_json::{Value, json};

struct Clock(i64, Rng);

impl Env for Clock {
    fn now(&mut self) -> Timestamp {
        Timestamp(self.0)
    }

    fn random(&mut self) -> u128 {
        self.1.u128(..)
    }
}

struct Server {
    engine: Engine,
    store: MemoryStore,
    clock: Clock,
}

#[cfg(test)]
impl Server {
    fn new() -> Self {
        Self {
            engine: Engine::default(),
            store: MemoryStore::default(),
            clock: Clock(1, Rng::with_seed(1)),
        }
    }

    fn step(&mut self, author: &str, arguments: Value) -> StepAnswer {
        let (scope, caller) =
            (Arc::new(Scope::new(Project::named("shop"))), Some(Context::PROCESS.into()));
        let arguments = serde_json::from_value(arguments).unwrap();
        let call = parse(Tool::Step(Dialect::Reference), arguments).unwrap().call;
        let request =
            Request { context: Context { scope, author: author.into(), caller, turn: None }, call };
        match self.engine.run_one(&mut self.store, &mut self.clock, request).unwrap() {
            Answer::Step(answer) => answer,
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn interleaved_callers_get_their_own_chain_or_are_told_of_the_guess() {
    const TOPICS: [&str; 4] = ["uploads", "logins", "invoices", "caching"];
    let (mut guesses, mut wrong, mut plain) = (0, 0, 0);
    for seed in 0..500 {
        let (rng, mut server) = (&mut Rng::with_seed(seed), Server::new());
        let on_topic = rng.f32();
        // Each caller's topic, total, last number and chain.
        let mut callers: Vec<_> =
            TOPICS[..rng.usize(2..=4)].iter().map(|it| (it, rng.u32(3..7), 0, None)).collect();
        for turn in 1000.. {
            callers.retain(|(_, total, number, _)| number < total);
            let Some((topic, total, number, chain)) = rng.choice(&mut callers) else { break };
            *number += 1;
            let topic = if *number == 1 || rng.f32() < on_topic { topic } else { "it" };
            let mut step = json!({
                "thought": format!("Look at {topic}: {turn}."), "thoughtNumber": number,
                "totalThoughts": total, "nextThoughtNeeded": number < total,
            });
            match rng.u8(..8) {
                0 if *number > 1 => step["revisesThought"] = rng.u32(1..*number).into(),
                1 if *number > 1 => {
                    (step["branchId"], step["branchFromThought"]) =
                        (turn.into(), (*number - 1).into())
                }
                _ => {}
            }
            let answer = server.step("agent", step.clone());
            let is_own = *chain.get_or_insert(answer.chain.id) == answer.chain.id;
            let is_guess = answer.notices.iter().any(|it| it.kind == NoticeKind::GuessedChain);
            assert!(is_own || is_guess, "seed {seed}: {step}");
            (guesses, wrong, plain) = (
                guesses + u32::from(is_guess),
                wrong + u32::from(!is_own),
                plain + u32::from(!is_guess && *number > 1),
            );
        }
    }
    println!("{guesses} guesses, {wrong} of them wrong, and {plain} later steps with no notice");
    assert!(plain > guesses / 2 && wrong < guesses / 4);
}

#[test]
fn an_equal_call_is_a_retry_while_it_is_last_or_young() {
    for (has_later_entry, seconds, is_retry) in
        [(false, 9999, true), (true, 119, true), (true, 120, false), (true, -1, false)]
    {
        let (mut server, step) =
            (Server::new(), json!({ "thought": "Tests pass.", "chainId": "ci" }));
        server.step("ann", step.clone());
        if has_later_entry {
            server.step("bo", json!({ "thought": "I changed the schema.", "chainId": "ci" }));
        }
        server.clock.0 += seconds * 1000;
        assert_eq!(server.step("ann", step).is_retry, is_retry, "{seconds}");
    }
}
