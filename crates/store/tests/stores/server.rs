//! What only PostgreSQL can do to a store. These run one at a time, as some restart the server.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;

use seqthink_core::answer::Answer;
use seqthink_core::model::{ChainId, Project};
use seqthink_core::store::{Access, ChainBy, NewChain, StoreError};
use seqthink_store::Location;
use serde_json::json;

use crate::support::*;

fn refusal(url: &str) -> String {
    let error = url.parse::<Location>().unwrap().open().err().unwrap().to_string();
    assert!(!error.contains(&std::env::var("POSTGRES_PASSWORD").unwrap()), "{error}");
    error
}

#[track_caller]
fn assert_says(error: impl ToString, part: &str) {
    assert!(error.to_string().contains(part), "{}", error.to_string());
}

#[test]
#[ignore = "run by tests/postgres/run"]
fn a_restart_while_idle_goes_unnoticed_and_a_crash_loses_nothing() {
    let site = Site::postgres();
    site.admin(&format!("ALTER DATABASE {} SET synchronous_commit = off", site.database));
    site.admin("ALTER SYSTEM SET wal_writer_delay = '10s'");
    let (mut replica, mut tokens) = (Replica::new(&site), site.location.open_tokens().unwrap());
    for mode in ["fast", "immediate"] {
        replica.step("plan", mode).unwrap();
        shell(r#"restart_postgres "$1""#, &[mode]);
        assert_eq!(tokens.find(&[0; 32]), Ok(None));
    }
    assert_eq!(texts(&mut *replica.store, "plan"), ["fast", "immediate"]);
}

#[test]
#[ignore = "run by tests/postgres/run"]
fn calls_fail_clearly_while_the_server_is_down_and_then_work() {
    let site = Site::postgres();
    let (mut replica, interrupted) = (Replica::new(&site), &mut *site.open());
    let mut writing = interrupted.begin(Access::Write).unwrap();
    let mut chain = create(&mut *writing, "shop", "plan");
    push(&mut *writing, &mut chain, step("never acknowledged"));
    shell("halt_postgres", &[]);
    let errors = [replica.step("plan", "first").err().unwrap().to_string(), refusal(&site.url)];
    shell("resume_postgres", &[]);

    errors.iter().for_each(|error| assert_says(error, "Try again once the server is up"));
    assert!(matches!(writing.commit(), Err(StoreError::Failed(_))));
    replica.step("plan", "first").unwrap();
    assert_eq!(texts(interrupted, "plan"), ["first"]);
}

#[test]
#[ignore = "run by tests/postgres/run"]
fn a_deadlock_and_a_race_for_a_name_are_conflicts() {
    let site = Site::postgres();
    let mut stores = [site.open(), site.open()];
    let [a, b] = ["a", "b"].map(|name| add_chain(&mut *stores[0], name, &["first"]));
    let barrier = &std::sync::Barrier::new(2);
    let outcomes = thread::scope(|scope| {
        let orders = stores.iter_mut().zip([[a.key, b.key], [b.key, a.key]]);
        let threads = Vec::from_iter(orders.map(|(store, [first, second])| {
            scope.spawn(move || {
                let mut writing = store.begin(Access::Write).unwrap();
                writing.chain(ChainBy::Key(first)).unwrap();
                barrier.wait();
                writing.chain(ChainBy::Key(second)).err()
            })
        }));
        Vec::from_iter(threads.into_iter().filter_map(|thread| thread.join().unwrap()))
    });
    assert!(matches!(outcomes[..], [StoreError::Conflict(_)]), "{outcomes:?}");

    let project = &Project::named("shop");
    let taken = NewChain { id: ChainId(1), project, name: Some("a"), continues: None };
    let mut writing = stores[0].begin(Access::Write).unwrap();
    assert!(matches!(writing.create_chain(&taken), Err(StoreError::Conflict(_))));
    assert!(writing.commit().is_err(), "a rollback passed for a commit");
}

#[test]
#[ignore = "run by tests/postgres/run"]
fn a_locked_chain_holds_up_only_its_own_writers_and_not_for_ever() {
    let mut site = Site::postgres();
    let holder = &mut *site.open();
    let held = add_chain(holder, "held", &["first"]);
    let mut holding = holder.begin(Access::Write).unwrap();
    holding.chain(ChainBy::Key(held.key)).unwrap();
    Replica::new(&site).step("other", "first").unwrap();

    site.location = format!("{}&statement_timeout=1500", site.url).parse().unwrap();
    let mut replica = Replica::new(&site);
    assert_says(replica.step("held", "second").err().unwrap(), "statement timeout");
    drop(holding);
    replica.step("held", "second").unwrap();
}

#[test]
#[ignore = "run by tests/postgres/run"]
fn a_newer_format_is_refused_and_left_as_it_is() {
    let site = Site::postgres();
    let mut replica = Replica::new(&site);
    let chain = add_chain(&mut *replica.store, "plan", &["first"]);
    site.admin("UPDATE seqthink.store SET version = 99");
    let before = dump(&site);

    assert_says(refusal(&site.url), "a newer seqthink wrote it (format 99");
    assert_says(replica.step("plan", "second").err().unwrap(), "Upgrade seqthink");
    assert_says(replica.store.remove_chain(chain.key).unwrap_err(), "Upgrade seqthink");
    assert_eq!(dump(&site), before);
}

#[test]
#[ignore = "run by tests/postgres/run"]
fn an_older_format_is_migrated() {
    let site = Site::postgres();
    let first = include_str!("../../migrations/postgres/0001_chains.sql");
    site.admin(&format!(
        "SET ROLE seqthink; CREATE SCHEMA seqthink; {first} UPDATE seqthink.store SET version = 1"
    ));
    assert_eq!(site.location.open_tokens().unwrap().list(), Ok(Vec::new()));
    add_chain(&mut *site.open(), "plan", &["first"]);
    assert_eq!(texts(&mut *site.open(), "plan"), ["first"]);
}

#[test]
#[ignore = "run by tests/postgres/run"]
fn tables_that_are_dropped_or_restored_are_gone() {
    let site = Site::postgres();
    let store = &mut *site.open();
    add_chain(store, "plan", &["first"]);
    let backup = dump(&site);
    site.admin("DROP SCHEMA seqthink CASCADE");
    assert!(matches!(store.begin(Access::Read).err(), Some(StoreError::Gone(_))));
    shell(r#"postgres_admin -d "$1" <<<"$2""#, &[&site.database, &backup]);
    assert!(matches!(store.begin(Access::Read).err(), Some(StoreError::Gone(_))));
    assert_eq!(texts(&mut *site.open(), "plan"), ["first"]);
}

#[test]
#[ignore = "run by tests/postgres/run"]
fn a_removed_chain_leaves_no_row() {
    let site = Site::postgres();
    let store = &mut *site.open();
    let mut chain = add_chain(store, "walrus", &["walrus", "walrus"]);
    store.index_pending(9).unwrap();
    write(store, |transaction| push(transaction, &mut chain, dead_end("walrus")));
    let count = "SELECT count(*) FROM (SELECT FROM seqthink.unindexed UNION ALL SELECT FROM seqthink.findings) it";
    assert!(dump(&site).contains("walrus") && site.admin(count) == "2");
    store.remove_chain(chain.key).unwrap();
    let left = dump(&site);
    assert!(!left.contains("walrus") && !left.contains("77616c727573") && site.admin(count) == "0");
}

fn dump(site: &Site) -> String {
    shell(r#""$POSTGRES_BIN/pg_dump" --restrict-key=test --schema=seqthink "$1""#, &[&site.url])
}

#[test]
#[ignore = "run by tests/postgres/run"]
fn owning_the_schema_is_enough_and_each_refusal_says_what_to_do() {
    let site = Site::postgres();
    assert_says(refusal(&site.url.replacen('@', "x@", 1)), "Check the user, the password");
    assert_says(refusal(&site.url.replace("/test_", "/absent_")), "Make it with `createdb`");
    site.admin(&format!(
        "CREATE DATABASE x{} OWNER seqthink ENCODING LATIN1 TEMPLATE template0",
        site.database
    ));
    assert_says(refusal(&site.url.replace("/test_", "/xtest_")), "encoding is LATIN1");

    site.admin(&format!("ALTER DATABASE {} OWNER TO postgres", site.database));
    assert_says(refusal(&site.url), "must own the database, or a schema");
    site.admin("CREATE SCHEMA seqthink AUTHORIZATION seqthink; CREATE TABLE seqthink.marks ()");
    assert_says(refusal(&site.url), r#""marks" already exists"#);
    assert_eq!(
        site.admin("SELECT tablename FROM pg_tables WHERE schemaname = 'seqthink'"),
        "marks"
    );
    site.admin("DROP TABLE seqthink.marks");
    Replica::new(&site).step("plan", "first").unwrap();
}

#[test]
fn a_server_that_never_answers_is_given_up_on() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://ann@{}/shop?connect_timeout=1", silent.local_addr().unwrap());
    let error = url.parse::<Location>().unwrap().open().err().unwrap();
    assert!(
        ["did not answer", "timed out"].iter().any(|it| error.to_string().contains(it)),
        "{error}"
    );
}

/// Stands between a store and the server. Counts round trips, and can lose a commit's reply.
#[derive(Default)]
struct Relay {
    trips: AtomicUsize,
    trips_answered: AtomicUsize,
    loses_next_commit: AtomicBool,
}

impl Relay {
    fn put_before(site: &mut Site) -> Arc<Self> {
        let server = format!("127.0.0.1:{}", std::env::var("POSTGRES_PORT").unwrap());
        let (listener, relay) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Self>::default());
        let address = listener.local_addr().unwrap().to_string();
        site.location = site.url.replace(&server, &address).parse().unwrap();
        let shared = relay.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let server = TcpStream::connect(&server).unwrap();
                let copies = (server.try_clone().unwrap(), client.try_clone().unwrap());
                for (is_reply, (from, to)) in [(false, (client, server)), (true, copies)] {
                    let relay = shared.clone();
                    thread::spawn(move || relay.copy(from, to, is_reply));
                }
            }
        });
        relay
    }

    fn copy(&self, mut from: TcpStream, mut to: TcpStream, is_reply: bool) {
        let mut buffer = vec![0; 1 << 16];
        to.set_nodelay(true).unwrap();
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            let trip = self.trips.load(SeqCst);
            if is_reply {
                self.trips_answered.store(trip, SeqCst);
            } else if trip == self.trips_answered.load(SeqCst) {
                self.trips.fetch_add(1, SeqCst);
            }
            let is_commit = is_reply && buffer[..length].windows(7).any(|tag| tag == b"COMMIT\0");
            if is_commit && self.loses_next_commit.swap(false, SeqCst) {
                break;
            }
            if to.write_all(&buffer[..length]).is_err() {
                break;
            }
        }
        let _ = to.shutdown(Shutdown::Both);
    }
}

#[test]
#[ignore = "run by tests/postgres/run"]
fn a_step_or_a_batch_of_steps_takes_two_round_trips() {
    let mut site = Site::postgres();
    let relay = Relay::put_before(&mut site);
    let mut replica = Replica::new(&site);
    write(&mut *replica.store, |transaction| {
        let mut chain = create(transaction, "shop", "old");
        push(transaction, &mut chain, dead_end("polling"));
    });
    for size in [1, 8] {
        // The first few steps also look for related chains.
        let trips: [_; 12] = std::array::from_fn(|round| {
            let requests = Vec::from_iter((0..size).map(|index| {
                let arguments =
                    json!({ "chainId": format!("n{index}"), "thought": format!("{size} {round}") });
                request("shop", "test", "sequentialthinking", arguments)
            }));
            let before = relay.trips.load(SeqCst);
            assert!(replica.run(&requests).iter().all(Result::is_ok));
            relay.trips.load(SeqCst) - before
        });
        assert_eq!(trips[11], 2, "{size} at a time: {trips:?}");
    }
}

#[test]
#[ignore = "run by tests/postgres/run"]
fn a_commit_whose_reply_is_lost_is_not_run_again_and_its_retry_is_stored_once() {
    let mut site = Site::postgres();
    let relay = Relay::put_before(&mut site);
    let mut replica = Replica::new(&site);
    ["1", "2", "3"].iter().for_each(|text| drop(replica.step("plan", text).unwrap()));
    relay.loses_next_commit.store(true, SeqCst);

    assert_says(replica.step("plan", "4").err().unwrap(), "may or may not be saved");
    assert!(matches!(replica.step("plan", "4"), Ok(Answer::Step(step)) if step.is_retry));
    assert_eq!(texts(&mut *replica.store, "plan"), ["1", "2", "3", "4"]);
}

#[test]
#[ignore = "run by tests/postgres/run"]
fn a_lost_reply_with_no_chain_id_is_stored_once_too() {
    let mut site = Site::postgres();
    let relay = Relay::put_before(&mut site);
    let mut replica = Replica::new(&site);
    let mut step = |text: &str| {
        let mut request =
            request("shop", "test", "sequentialthinking", serde_json::json!({ "thought": text }));
        request.context.caller = Some(seqthink_core::context::Context::PROCESS.into());
        replica.run(&[request]).remove(0)
    };
    ["1", "2", "3"].iter().for_each(|text| drop(step(text).unwrap()));
    relay.loses_next_commit.store(true, SeqCst);

    assert_says(step("4").err().unwrap(), "may or may not be saved");
    assert!(matches!(step("4"), Ok(Answer::Step(it)) if it.is_retry && it.chain.head.steps == 4));
}
