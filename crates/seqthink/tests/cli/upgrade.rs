//! The first use of a SQLite store that 0.1.0 wrote.

mod app_data;

use rusqlite::Connection;

use crate::support::{Client, Sandbox};

/// A sandbox whose store is in the format of 0.1.0, with the chain `uploads` in its project.
pub fn old_store() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("home/.config/seqthink/config.toml", "project = 'shop'");
    sandbox.write(sandbox.store(), include_bytes!("released/0.1.0/seqthink.db"));
    sandbox
}

fn run_sql(sandbox: &Sandbox, sql: &str) {
    Connection::open(sandbox.store()).unwrap().execute_batch(sql).unwrap();
}

#[test]
fn rm_wipes_the_copies_that_an_old_store_has_in_its_free_space() {
    let sandbox = old_store();
    run_sql(
        &sandbox,
        "PRAGMA secure_delete = OFF;
         CREATE TABLE moved AS SELECT a.entry FROM entries a, entries b, entries c;
         DROP TABLE moved",
    );
    sandbox.run(&["rm", "uploads", "--yes"]);
    let file = std::fs::read(sandbox.store()).unwrap();
    assert!(!String::from_utf8_lossy(&file).contains("nginx"));
}

/// `KILLS=1000` makes this a soak test.
#[test]
fn a_kill_during_the_upgrade_loses_nothing() {
    // Copies of a chain make the upgrade long enough to be hit.
    let source = old_store();
    run_sql(
        &source,
        "CREATE TEMP TABLE copies AS
             WITH RECURSIVE copy (key) AS (SELECT 100 UNION ALL SELECT key + 1 FROM copy LIMIT 150)
             SELECT copy.key AS new, (copy.key - chains.key) << 20 AS shift, chains.*
             FROM copy, chains WHERE name = 'uploads';
         INSERT INTO chains
             SELECT new, printf('ch_%016x', new), project, NULL, NULL, updated_at, head FROM copies;
         INSERT INTO entries SELECT place + shift, entry FROM copies, entries WHERE place >> 20 = key;
         INSERT INTO marks
             SELECT kind, subject + shift, place + shift, marks.project, at, number, serial + new, label
             FROM copies, marks WHERE place >> 20 = key",
    );
    let old = std::fs::read(source.store()).unwrap();
    let start = std::time::Instant::now();
    source.run(&["list"]);
    let (whole_run, mut random) = (start.elapsed(), fastrand::Rng::with_seed(1));
    let contents = |it: &Sandbox| (it.run(&["export"]), it.run(&["search", "chunks", "--json"]));
    let expected = contents(&source);
    assert_eq!(expected.0.matches("nginx answers 413").count() % 151, 0);
    assert!(expected.0.contains("nginx answers 413") && expected.1.contains("upload in chunks"));

    for _ in 0..std::env::var("KILLS").map_or(8, |kills| kills.parse().unwrap()) {
        let sandbox = old_store();
        sandbox.write(sandbox.store(), &old);
        let upgrade = Client::spawn(&mut sandbox.command(&["list"]));
        std::thread::sleep(whole_run.mul_f64(random.f64()));
        drop(upgrade);
        crate::durability::assert_intact(&sandbox);
        assert!(contents(&sandbox) == expected);
    }
}
