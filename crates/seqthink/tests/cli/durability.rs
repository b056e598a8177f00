//! Crashes, crowds and broken stores: nothing is acknowledged that was not saved.

use std::collections::HashSet;
use std::time::Duration;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{Client, Sandbox, content};

pub fn assert_intact(sandbox: &Sandbox) {
    // A process that is killed early has not made the file.
    if !sandbox.store().exists() {
        return;
    }
    let store = Connection::open(sandbox.store()).unwrap();
    store.busy_timeout(Duration::from_secs(120)).unwrap();
    assert_eq!(
        store.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(),
        "ok"
    );
}

fn stored_texts(sandbox: &Sandbox) -> Vec<String> {
    let export = sandbox.run(&["export", "--format", "jsonl"]);
    let lines = export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.filter_map(|line| Some(line["text"].as_str()?.to_owned())).collect()
}

/// Steps and concludes until killed in mid-call, and gives the texts that were acknowledged.
fn write_until_killed(sandbox: &Sandbox, life: &str, random: &mut fastrand::Rng) -> Vec<String> {
    let mut client = sandbox.server(&["--agent", life]);
    let mut acknowledged = Vec::new();
    let calls = random.usize(..12);
    for n in 0..=calls {
        let text = format!("{life} call {n} {}", "x".repeat(random.usize(..6_000)));
        let chain = if random.bool() { "shared" } else { life };
        let tool = if random.u8(..5) == 0 { "sequential_conclude" } else { "sequential_think" };
        client.send_call(tool, json!({ "thought": text, "conclusion": text, "chain_id": chain }));
        if n == calls {
            std::thread::sleep(Duration::from_micros(random.u64(..4_000)));
            client.child.kill().unwrap();
        }
        if let Some(answer) = client.receive() {
            Client::reply_in(&answer).unwrap();
            acknowledged.push(text);
        }
    }
    assert_intact(sandbox);
    acknowledged
}

/// `KILLS=1000` makes this a soak test.
fn crash_in_a_crowd(processes: u64) {
    let kills: u64 = std::env::var("KILLS").map_or(64, |kills| kills.parse().unwrap());
    let sandbox = &Sandbox::new();
    let acknowledged: Vec<String> = std::thread::scope(|threads| {
        let writer = |seed| {
            threads.spawn(move || {
                let random = &mut fastrand::Rng::with_seed(seed);
                let lives = (0..kills.div_ceil(processes)).map(|life| format!("p{seed}-{life}"));
                lives
                    .flat_map(|life| write_until_killed(sandbox, &life, random))
                    .collect::<Vec<_>>()
            })
        };
        let writers: Vec<_> = (0..processes).map(writer).collect();
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });
    let stored = stored_texts(sandbox);
    let distinct: HashSet<_> = stored.iter().collect();
    assert_eq!(distinct.len(), stored.len());
    assert!(!acknowledged.is_empty() && acknowledged.iter().all(|text| distinct.contains(text)));
}

#[test]
fn eight_processes_killed_at_random_lose_no_acknowledged_step() {
    crash_in_a_crowd(8);
}

#[test]
fn nor_do_thirty_two() {
    crash_in_a_crowd(32);
}

#[test]
fn an_import_killed_in_a_new_store_is_whole_or_absent() {
    let source = Sandbox::new();
    let client = &mut source.server(&[]);
    for n in 0..100 {
        client.step(json!({ "thought": format!("n{n}"), "chainId": format!("c{}", n % 4) }));
    }
    let export = source.run(&["export", "--format", "jsonl"]);
    let file = source.write("export.jsonl", &export);
    let start = std::time::Instant::now();
    Sandbox::new().run(&["import", file.to_str().unwrap()]);
    let (whole_run, mut random) = (start.elapsed(), fastrand::Rng::with_seed(1));
    for _ in 0..std::env::var("KILLS").map_or(12, |kills| kills.parse().unwrap()) {
        let sandbox = Sandbox::new();
        let import = Client::spawn(sandbox.command(&["import"]).arg(&file));
        std::thread::sleep(whole_run.mul_f64(random.f64()));
        drop(import);
        assert_intact(&sandbox);
        let after = sandbox.run(&["export", "--format", "jsonl"]);
        assert!(after.is_empty() || after == export);
        sandbox.run(&["import", file.to_str().unwrap()]);
        assert_intact(&sandbox);
        assert_eq!(sandbox.run(&["export", "--format", "jsonl"]), export);
    }
}

#[test]
fn a_file_that_is_not_ours_to_write_is_named_and_left_untouched() {
    type Spoil = fn(&Sandbox);
    let spoilers: [(&str, Spoil); 4] = [
        ("not a database", |it| _ = it.write(it.store(), "my notes, not a database. ".repeat(50))),
        ("malformed", |it| {
            let mut bytes = std::fs::read(it.store()).unwrap();
            bytes[4096..].fill(0xa5);
            it.write(it.store(), bytes);
        }),
        ("a newer seqthink", |it| {
            Connection::open(it.store()).unwrap().execute_batch("PRAGMA user_version = 99").unwrap()
        }),
        ("not a seqthink store", |it| {
            std::fs::remove_file(it.store()).unwrap();
            Connection::open(it.store()).unwrap().execute_batch("CREATE TABLE mine (x)").unwrap();
        }),
    ];
    for (cause, spoil) in spoilers {
        let sandbox = Sandbox::new();
        let mut client = sandbox.server(&[]);
        client.step(json!({ "thought": "Uploads fail." }));
        client.finish();
        spoil(&sandbox);
        let before = std::fs::read(sandbox.store()).unwrap();
        let mut client = sandbox.server(&[]);
        let from_tool =
            client.try_call("sequentialthinking", json!({ "thought": "More." })).unwrap_err();
        client.finish();
        for error in [from_tool, sandbox.fail(&["list"])] {
            assert!(
                error.contains(sandbox.store().to_str().unwrap()) && error.contains(cause),
                "{error}"
            );
        }
        assert!(std::fs::read(sandbox.store()).unwrap() == before, "{cause}");
    }
}

#[test]
fn a_store_that_cannot_be_made_fails_each_call_until_it_can() {
    let sandbox = Sandbox::new();
    let obstacle = sandbox.write("app/data", "a file where a folder should be");
    let client = &mut sandbox.server(&["--store", "data/steps.db"]);
    let step = json!({ "thought": "Uploads fail." });
    assert!(client.try_call("sequentialthinking", step.clone()).unwrap_err().contains("steps.db"));
    std::fs::remove_file(obstacle).unwrap();
    assert_eq!(client.step(step).get("notices"), None);
}

#[test]
#[cfg(unix)]
fn when_writes_start_to_fail_only_what_was_saved_is_acknowledged() {
    let sandbox = Sandbox::new();
    let limited = "trap '' XFSZ; ulimit -f 1000; exec \"$0\"";
    let mut client =
        Client::start(sandbox.program("sh").args(["-c", limited, crate::support::BINARY]));
    let (mut acknowledged, mut refusals) = (Vec::new(), Vec::new());
    for n in 0..40 {
        let text = format!("{n} {}", "x".repeat(60_000));
        match client.try_call("sequentialthinking", json!({ "thought": text })) {
            Ok(_) => acknowledged.push(text),
            Err(refusal) => refusals.push(refusal),
        }
    }
    client.finish();
    assert!(!acknowledged.is_empty() && refusals[0].contains("seqthink.db"), "{refusals:?}");
    assert_intact(&sandbox);
    assert!(stored_texts(&sandbox) == acknowledged);
}

#[test]
#[cfg(unix)]
fn a_store_that_is_deleted_while_in_use_acknowledges_nothing_more() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    client.step(json!({ "thought": "Before." }));
    std::fs::remove_dir_all(sandbox.store().parent().unwrap()).unwrap();
    let step = json!({ "thought": "After.", "chainId": "new" });
    assert!(client.try_call("sequentialthinking", step.clone()).unwrap_err().contains("deleted"));
    client.step(step);
    assert!(content(&sandbox.server(&[]).resume(json!({ "chain_id": "new" }))).contains("After."));
}

#[test]
#[cfg(unix)]
fn a_log_that_is_deleted_while_in_use_takes_no_step_with_it() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.server(&[]);
    client.step(json!({ "thought": "Before." }));
    std::fs::remove_file(sandbox.store().with_extension("db-wal")).unwrap();
    let step = json!({ "thought": "After." });
    assert!(client.try_call("sequentialthinking", step.clone()).unwrap_err().contains("deleted"));
    client.step(step);
    drop(client);
    assert_eq!(stored_texts(&sandbox), ["Before.", "After."]);
}

#[test]
fn a_step_that_relies_on_the_store_itself_does_not_unlock_it() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.config/seqthink/config.toml", "store = '../../../app/s.db'");
    let mut client = sandbox.server(&[]);
    client.step(json!({ "thought": "One." }));
    client.step(json!({ "thought": "Two.", "files": ["s.db", "s.db-shm", "s.db-wal"] }));
    sandbox.run(&["list"]);
    client.step(json!({ "thought": "Three." }));
    drop(client);
    assert_eq!(stored_texts(&sandbox), ["One.", "Two.", "Three."]);
}

#[test]
#[cfg(unix)]
fn everything_written_is_for_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    client.step(json!({ "thought": "Private." }));
    let folder = sandbox.store().parent().unwrap().to_owned();
    let files = std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
    for path in files.chain([folder.clone()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_memory_store_writes_no_store_file() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&["--store", "memory"]);
    client.step(json!({ "thought": "Fleeting.", "chainId": "a" }));
    assert!(content(&client.resume(json!({ "chain_id": "a" }))).contains("Fleeting."));
    assert!(!sandbox.store().exists());
}
