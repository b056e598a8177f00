//! A chain with more branches than its head holds, and an import beside another writer.

use std::cell::RefCell;
use std::io::Cursor;

use seqthink_core::answer::{Answer, StepAnswer};
use seqthink_core::context::Scope;
use seqthink_core::limits::BRANCHES_IN_REPLY;
use seqthink_core::model::{Head, Position, Project, Timestamp};
use seqthink_core::store::load_all_branches;
use seqthink_core::transfer::Importer;
use serde_json::{Value, json};

use crate::support::*;

on_each_store!(older_branches_leave_the_head_and_are_still_known);

mod beside_a_writer {
    use super::an_agent_writes_to_a_chain_while_it_is_imported;

    crate::support::on_each_store!(shared: an_agent_writes_to_a_chain_while_it_is_imported);
}

fn older_branches_leave_the_head_and_are_still_known(site: &Site) {
    let mut replica = Replica::new(site);
    let mut step = |mut arguments: Value| -> StepAnswer {
        arguments["chainId"] = "wide".into();
        match replica.run(&[request("shop", "ann", "sequentialthinking", arguments)]).remove(0) {
            Ok(Answer::Step(answer)) => answer,
            other => panic!("{other:?}"),
        }
    };
    step(json!({ "thought": "Root." }));
    for index in 0..BRANCHES_IN_REPLY + 20 {
        let id = format!("b{index}");
        step(json!({ "thought": id, "thoughtNumber": 2, "branchFromThought": 1, "branchId": id }));
    }
    let back = step(json!({ "thought": "Back.", "branchId": "b3", "revisesThought": 2 }));
    assert_eq!(back.step.branch.as_deref(), Some("b3"));
    assert_eq!(back.step.revises.unwrap().position, Some(Position(5)));
    let (mut chain, mut folded) = (back.chain, Head::default());
    assert_eq!((chain.head.branches.len(), &*chain.head.branches[0].id), (BRANCHES_IN_REPLY, "b3"));

    let mut transaction = read(&mut *replica.store);
    let entries = transaction.entries(chain.key, Position::FIRST..=chain.head.last).unwrap();
    entries.iter().for_each(|entry| folded.apply(entry));
    load_all_branches(&mut *transaction, &mut chain).unwrap();
    assert_eq!(chain.head, folded);
    drop(transaction);
    replica.store.remove_chain(chain.key).unwrap();
    let left = read(&mut *replica.store).older_branches(chain.key, None);
    assert_eq!(left.unwrap_or_default(), []);
}

fn an_agent_writes_to_a_chain_while_it_is_imported(site: &Site) {
    const STEPS: u32 = 3000;
    let header =
        json!({ "seqthink": 2, "chain": "ch_00000000000000aa", "name": "long", "entries": STEPS });
    let steps = (1..=STEPS).map(|at| {
        json!({
            "position": at, "at": "2027-01-01T00:00:00Z", "author": "bob", "kind": "step",
            "number": at, "total": at, "text": format!("Theirs {at}."), "next_needed": true,
            "revises": (at == STEPS).then(|| json!({ "number": at - 1, "position": at - 1 })),
        })
    });
    let file: String = [header].into_iter().chain(steps).map(|line| format!("{line}\n")).collect();
    let (agent, last) = (RefCell::new(Replica::new(site)), RefCell::new(Vec::new()));
    let pause = &|| {
        let text = format!("Mine {}.", last.borrow().len());
        last.borrow_mut().push(agent.borrow_mut().step("long", &text).unwrap());
    };
    let (store, scope) = (&mut *site.open(), Scope::new(Project::named("shop")).into());
    let importer = Importer { store, scope, now: Timestamp(1), unless_known: None, pause };
    assert_eq!(importer.run(&mut Cursor::new(file)).unwrap().entries, u64::from(STEPS));

    let answers = last.into_inner();
    let [_, _, .., Answer::Step(mine)] = &answers[..] else { panic!("{} commits", answers.len()) };
    assert_eq!(mine.position.0, STEPS + answers.len() as u32);
    let mut transaction = read(store);
    let mut step_at =
        |at| transaction.entry(mine.chain.place(at)).unwrap().unwrap().step().cloned();
    let revised = step_at(Position(mine.position.0 - 1)).unwrap().revises.unwrap().position;
    assert_eq!(step_at(revised.unwrap()).unwrap().text, format!("Theirs {}.", STEPS - 1));
}
