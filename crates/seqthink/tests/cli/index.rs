//! `seqthink index`.

use crate::upgrade::old_store;

#[test]
fn it_indexes_what_is_pending_or_everything_again() {
    let sandbox = old_store();
    let entries = sandbox.run(&["index"]);
    assert_eq!(entries, "Indexed 10 entries. The index is up to date.\n");
    assert!(sandbox.run(&["index"]).starts_with("Indexed 0 entries."));
    let found = sandbox.run(&["search", "chunks"]);
    assert!(found.contains("upload in chunks"));
    assert_eq!(sandbox.run(&["index", "--rebuild"]), entries);
    assert_eq!(sandbox.run(&["search", "chunks"]), found);
}

#[test]
#[cfg(unix)]
fn it_finishes_a_wipe_that_a_reader_held_up() {
    let sandbox = old_store();
    sandbox.run(&["index"]);
    // Read by another process, since closing the file here would drop the reader's locks.
    let has_text = || {
        let mut grep = sandbox.program("grep");
        grep.args(["-rq", "nginx"]).arg(sandbox.store().with_file_name(""));
        grep.status().unwrap().success()
    };
    let reader = rusqlite::Connection::open(sandbox.store()).unwrap();
    reader.execute_batch("BEGIN; SELECT * FROM chains").unwrap();
    let error = sandbox.fail(&["rm", "uploads", "--yes"]);
    assert!(error.contains("The chain is removed") && error.contains("seqthink index"), "{error}");
    assert!(has_text());

    reader.execute_batch("COMMIT").unwrap();
    sandbox.run(&["index"]);
    assert!(!has_text());
}
