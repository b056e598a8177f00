//! Many connections at once, each with an engine of its own, as replicas have.

use std::collections::BTreeSet;
use std::sync::Barrier;
use std::thread;

use seqthink_core::Request;
use seqthink_core::model::{Project, ProjectId};
use seqthink_core::search::search;
use serde_json::json;

use crate::support::*;

on_each_store!(shared:
    many_can_make_the_store_at_once,
    writers_of_the_same_chains_lose_no_step,
    a_step_sent_to_every_replica_is_stored_once,
    a_reader_of_dead_ends_misses_none,
    each_step_is_found_at_once_while_others_index,
    a_chain_removed_under_its_writers_leaves_nothing,
);

const WRITERS: usize = 6;
const ROUNDS: usize = 10;

fn race(job: impl Fn(usize, &Barrier) + Sync) {
    let (job, barrier) = (&job, &Barrier::new(WRITERS));
    thread::scope(|scope| {
        (0..WRITERS).for_each(|writer| drop(scope.spawn(move || job(writer, barrier))))
    });
}

/// Starts once every replica is open.
fn race_replicas(site: &Site, job: impl Fn(usize, &mut Replica) + Sync) {
    race(|writer, barrier| {
        let replica = std::panic::catch_unwind(|| Replica::new(site));
        barrier.wait();
        job(writer, &mut replica.unwrap());
    });
}

fn run_all(replica: &mut Replica, requests: &[Request]) {
    replica.run(requests).into_iter().for_each(|answer| drop(answer.unwrap()));
}

fn many_can_make_the_store_at_once(site: &Site) {
    race(|writer, barrier| {
        barrier.wait();
        add_chain(&mut *site.open(), &writer.to_string(), &["here"]);
    });
    let store = &mut *site.open();
    assert!((0..WRITERS).all(|writer| texts(store, &writer.to_string()) == ["here"]));
}

fn writers_of_the_same_chains_lose_no_step(site: &Site) {
    let names = ["a", "b", "c"];
    race_replicas(site, |writer, replica| {
        let (mut names, mut rng) = (names, fastrand::Rng::with_seed(writer as u64));
        for round in 0..ROUNDS {
            rng.shuffle(&mut names);
            let requests = names.map(|name| {
                let arguments = json!({ "chainId": name, "thought": format!("{writer} {round}") });
                request("shop", &writer.to_string(), "sequentialthinking", arguments)
            });
            run_all(replica, &requests);
        }
    });
    for name in names {
        let mut found = texts(&mut *site.open(), name);
        found.sort_by_key(|text| text.chars().next());
        let each = |writer| (0..ROUNDS).map(move |round| format!("{writer} {round}"));
        assert_eq!(found, Vec::from_iter((0..WRITERS).flat_map(each)));
    }
}

fn a_step_sent_to_every_replica_is_stored_once(site: &Site) {
    race_replicas(site, |_, replica| {
        (0..ROUNDS).for_each(|round| drop(replica.step(&format!("n{round}"), "once").unwrap()));
    });
    let store = &mut *site.open();
    assert!((0..ROUNDS).all(|round| texts(store, &format!("n{round}")) == ["once"]));
}

/// Each batch takes two projects' serials, half of them in the other order.
fn a_reader_of_dead_ends_misses_none(site: &Site) {
    let shop = Project::named("shop").id;
    let (mut serial, mut seen, reader) = (0, BTreeSet::new(), &mut *site.open());
    let write_dead_ends = |writer: usize, replica: &mut Replica| {
        for round in 0..ROUNDS {
            let approach = format!("approach {writer}x{round}");
            let arguments = json!({ "chainId": format!("n{writer}"), "thought": approach, "ruledOut": approach });
            let mut requests = ["shop", "zoo"]
                .map(|project| request(project, "test", "sequentialthinking", arguments.clone()));
            requests.rotate_left(writer % 2);
            run_all(replica, &requests);
        }
    };
    thread::scope(|scope| {
        let writers = scope.spawn(|| race_replicas(site, write_dead_ends));
        let mut is_last = false;
        while !is_last {
            is_last = writers.is_finished();
            for (next, _, approach) in dead_ends_after(&mut *read(reader), &shop, serial) {
                assert!(std::mem::replace(&mut serial, next) < next && seen.insert(approach));
            }
            thread::yield_now();
        }
    });
    assert_eq!(seen.len(), WRITERS * ROUNDS);
}

fn each_step_is_found_at_once_while_others_index(site: &Site) {
    race_replicas(site, |writer, replica| {
        for round in 0..ROUNDS {
            let word = format!("{}", 70_000 + writer * 100 + round);
            replica.step(&format!("n{}", writer % 2), &word).unwrap();
            let hits = search(&mut *replica.store, None, &word, 10).unwrap();
            assert_eq!(Vec::from_iter(hits.into_iter().map(|hit| hit.snippet)), [word]);
        }
    });
    assert_eq!(documents(site), WRITERS * ROUNDS);
}

fn a_chain_removed_under_its_writers_leaves_nothing(site: &Site) {
    race_replicas(site, |writer, replica| {
        for round in 0..ROUNDS {
            let answer = replica.step("plan", &format!("{writer} {round}")).unwrap();
            if let (0, seqthink_core::answer::Answer::Step(step)) = (writer, answer) {
                // SQLite may say that readers keep its log from being emptied.
                if let Err(error) = replica.store.remove_chain(step.chain.key) {
                    assert!(error.to_string().contains("the chain is removed"), "{error}");
                }
            } else if writer == 1 {
                replica.store.index_pending(3).unwrap();
            }
        }
    });
    assert_eq!(documents(site), texts(&mut *site.open(), "plan").len());
}

fn documents(site: &Site) -> usize {
    let store = &mut *site.open();
    while store.index_pending(100).unwrap() {}
    read(store).index().look_up(Some(&ProjectId("shop".into())), &[]).unwrap().documents as usize
}
