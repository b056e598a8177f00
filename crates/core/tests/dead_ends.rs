//! Which steps propose a ruled-out approach.

#[path = "labelled/dead_ends.rs"]
mod labelled;
mod seeded;

use labelled::{cases, flagged, project, share};
use proptest::prelude::*;
use seqthink_core::model::Place;

fn proposes(approach: &str, step: &str) -> bool {
    !project(vec![approach.into()]).proposed_in(step).is_empty()
}

#[test]
fn the_labelled_set_is_within_its_bounds() {
    let long =
        "I read through the handler and its callers, and noted what each one does. ".repeat(8);
    for (is_held_out, around) in [(false, ""), (true, ""), (false, &long), (true, &long)] {
        let (retries, near) =
            (flagged("+", is_held_out, around), flagged("-", is_held_out, around));
        let wrong = retries.iter().filter(|it| !it.1).chain(near.iter().filter(|it| it.1));
        let shown: Vec<_> = wrong.filter(|_| !is_held_out).collect();
        let (caught, false_alarms) = (share(&retries), share(&near));
        let paraphrases = share(&flagged("~", is_held_out, around));
        println!(
            "held out: {is_held_out}, long: {}, retries {caught:.3}, near misses {false_alarms:.3}, paraphrases {paraphrases:.3} {shown:#?}",
            !around.is_empty()
        );
        assert!(caught >= 0.9 && false_alarms <= 0.05);
    }
}

#[test]
fn so_is_a_set_written_without_sight_of_the_rules() {
    let cases = cases(include_str!("data/dead_ends_blind.txt"));
    let [retries, near] = ["+", "-"].map(|sign| {
        let steps = cases.iter().flat_map(|case| case.steps.iter().map(|it| (case.approach, it)));
        let chosen = steps.filter(|(_, step)| step.0 == sign);
        share(&chosen.map(|(approach, it)| (it.1, proposes(approach, it.1))).collect::<Vec<_>>())
    });
    println!("blind set: retries {retries:.3}, near misses {near:.3}");
    assert!(retries >= 0.9 && near <= 0.05);
}

#[test]
fn few_awkward_wordings_are_misread() {
    let cases = cases(include_str!("data/dead_end_wordings.txt"));
    let steps = cases.iter().flat_map(|case| case.steps.iter().map(|step| (case.approach, step)));
    let misread: Vec<_> = steps
        .filter(|(approach, (sign, step))| proposes(approach, step) != (*sign == "+"))
        .collect();
    assert!(misread.len() <= 3, "{misread:#?}");
}

#[test]
fn ways_of_proposing_are_caught() {
    let missed = [
        "Raise the HikariCP pool size.",
        "raise hikaricp pool size",
        "Why not raise the HikariCP pool size?",
        "We haven't tried raising the HikariCP pool size yet.",
        "Let me see if raising the HikariCP pool size helps.",
        "It does not fit and I will raise the HikariCP pool size so that requests don't fail.",
        "The HikariCP pool size is 10, so let me increase it.",
        "Instead of a cache, use a bigger pool size in HikariCP.",
        "That was ruled out, but I'll raise the HikariCP pool size anyway.",
        "I will raise the HikariCP pool size. If that does not help, I will profile.",
        "Options:\n1. Add a cache\n2. Raise `HikariCP.poolSize`",
        "I raised the HikariCP pool size to 50.",
        "Let's raise the pool size.",
        "To reduce the wait, bump HIKARI_CP_POOL_SIZE.",
        "Pool size, HikariCP: raise it.",
    ]
    .into_iter()
    .filter(|step| !proposes("raise the HikariCP pool size", step));
    assert_eq!(missed.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn ways_of_not_proposing_are_let_through() {
    let flagged = [
        "I will not raise the HikariCP pool size.",
        "I won’t raise the HikariCP pool size.",
        "I don't think we should raise the HikariCP pool size.",
        "We already ruled out raising the HikariCP pool size.",
        "Raising the HikariCP pool size is off the table.",
        "Raising the HikariCP pool size would only make it worse.",
        "I could raise the HikariCP pool size, but we already ruled that out.",
        "Raise the HikariCP pool size? No, the database is the limit.",
        "We might raise the HikariCP pool size. That did not help last time.",
        "Ruled out: raise the HikariCP pool size.",
        "Already tried:\r\n- add a cache\r\n- raise the HikariCP pool size\r\n",
        "Lower the HikariCP pool size.",
        "Lower the HikariCP pool size to raise the throughput.",
        "Raise the timeout and leave the HikariCP pool size alone.",
        "Let's raise the thread pool size.",
        "Let me find who raised the HikariCP pool size.",
        "The March release raised the HikariCP pool size.",
        "Fix the leak without raising the HikariCP pool size.",
    ]
    .into_iter()
    .filter(|step| proposes("raise the HikariCP pool size", step));
    assert_eq!(flagged.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn approaches_are_read_as_people_write_them() {
    for (approach, step, expected) in [
        ("Caching the tree (it went stale)", "I will cache the tree.", true),
        ("cache the tree because it is slow", "I will cache the tree.", true),
        ("raise the timeout to 60s", "Let me raise the timeout to 90 seconds.", true),
        ("raise the pool size", "Let me try raising the size of the pool.", true),
        ("raise the pool size", "A bigger pool size should help.", true),
        ("raise the pool size", "The pool size is 10, so increase it.", true),
        ("approach 17", "Let me try approach 17.", true),
        ("approach 17", "Let me try approach 18.", false),
        ("Redis", "Let's use Redis.", true),
        ("Redis cache", "Let me flush the Redis cache.", false),
        ("do not retry uploads", "We should not retry the uploads.", true),
        ("do not retry uploads", "We should retry the uploads.", false),
        ("précharger les données", "Je vais precharger les donnees.", true),
        ("use S3", "Put it in S3.", true),
        ("use setTimeout", "Let me add a timeout.", false),
        ("use sockets instead of polling", "Let me use sockets instead of polling.", true),
        ("use sockets instead of polling", "Sockets rather than polling would fix it.", true),
        ("use sockets instead of polling", "Let me use polling instead of sockets.", false),
        ("use sockets instead of polling", "I will not use sockets instead of polling.", false),
        ("drop it", "I will drop it.", false),
        ("", "Anything.", false),
    ] {
        assert_eq!(proposes(approach, step), expected, "{approach}: {step}");
    }
}

#[test]
fn the_fullest_match_comes_first_and_then_the_latest() {
    let approaches =
        ["cache the tree", "cache the parsed tree", "cache the tree", "prune the tree"];
    let found = project(approaches.map(String::from).into()).proposed_in("Cache the parsed tree.");
    assert_eq!(found, [1, 2, 0].map(Place::unpack));
}

#[test]
fn a_proposal_is_found_at_the_end_of_a_large_step() {
    let step = "Nothing of note here. ".repeat(10_000) + "Let me cache the tree.";
    assert!(proposes("cache the tree", &step));
}

proptest! {
    #![proptest_config(seeded::config(256))]

    #[test]
    fn a_named_approach_is_found_amid_any_text(
        noise in "(\\PC|[ .,:\n-]|not |to |raise |the |pool ){0,40}",
        other in "(\\PC|[ .,:]|not |to |raise |the |pool ){0,8}",
    ) {
        let step = format!("{noise} {other}\n\nI will cache the tree.\n\n{other} {noise}");
        let found = project(vec!["cache the tree".into(), other]).proposed_in(&step);
        prop_assert!(found.contains(&Place::unpack(0)));
    }
}
