//! What one connection sees of another's transactions.

use seqthink_core::model::Position;
use seqthink_core::store::{Access, ChainBy};

use crate::support::*;

on_each_store!(shared:
    a_commit_is_seen_by_all_and_a_rollback_by_none,
    a_reader_keeps_its_view_and_holds_up_no_writer,
    a_failed_transaction_leaves_the_store_usable,
);

fn a_commit_is_seen_by_all_and_a_rollback_by_none(site: &Site) {
    let (one, other) = (&mut *site.open(), &mut *site.open());
    let chain = add_chain(one, "plan", &["first"]);
    for (text, is_committed) in [("undone", false), ("second", true)] {
        let mut writing = one.begin(Access::Write).unwrap();
        let mut chain = writing.chain(ChainBy::Key(chain.key)).unwrap().unwrap();
        let entry = push(&mut *writing, &mut chain, step(text));
        assert_eq!(writing.entry(chain.place(Position(2))).unwrap(), Some(entry));
        assert_eq!(texts(other, "plan"), ["first"]);
        if is_committed {
            writing.commit().unwrap();
        }
    }
    assert_eq!(texts(other, "plan"), ["first", "second"]);
    assert_eq!(texts(&mut *site.open(), "plan"), ["first", "second"]);
}

fn a_reader_keeps_its_view_and_holds_up_no_writer(site: &Site) {
    let (reader, writer) = (&mut *site.open(), &mut *site.open());
    let before = add_chain(writer, "plan", &["first"]);
    let mut reading = read(reader);
    for _ in 0..2 {
        write(writer, |transaction| {
            let mut chain = transaction.chain(ChainBy::Key(before.key)).unwrap().unwrap();
            push(transaction, &mut chain, dead_end("polling"));
        });
        assert_eq!(reading.chain(ChainBy::Key(before.key)).unwrap().as_ref(), Some(&before));
        assert_eq!(reading.entry(before.place(Position(2))).unwrap(), None);
        assert_eq!(dead_ends_after(&mut *reading, &before.project, 0), []);
    }
    drop(reading);
    assert_eq!(texts(reader, "plan").len(), 3);
}

fn a_failed_transaction_leaves_the_store_usable(site: &Site) {
    let store = &mut *site.open();
    let chain = add_chain(store, "plan", &["first"]);
    let taken = read(store).entry(chain.place(Position::FIRST)).unwrap().unwrap();

    let mut writing = store.begin(Access::Write).unwrap();
    let mut other = create(&mut *writing, "shop", "other");
    push(&mut *writing, &mut other, step("lost with the rest"));
    let outcome = writing.append(&chain, &[taken]).and_then(|()| writing.commit());
    assert!(outcome.is_err(), "a position was written twice");

    assert_eq!((texts(store, "plan").len(), texts(store, "other").len()), (1, 0));
    add_chain(store, "other", &["saved"]);
}
