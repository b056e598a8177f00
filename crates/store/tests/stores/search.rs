//! The search index holds each committed entry's terms, once.

use seqthink_core::model::ProjectId;
use seqthink_core::search::{Indexer, Matches, catch_up, index_batch, rebuild_index, search};
use seqthink_core::store::{Access, Budget, Store};

use crate::support::*;

on_each_store!(
    a_look_up_gives_every_posting_of_each_term,
    indexing_goes_in_batches,
    pending_entries_come_newest_chain_first_within_a_budget,
    a_project_is_indexed_without_the_backlog_of_others,
    a_look_up_stops_at_its_cap,
    requeued_entries_are_indexed_once_again,
    nothing_undone_or_removed_is_found,
    an_entry_can_have_very_many_terms,
);

fn look_up(store: &mut dyn Store, project: Option<&str>, terms: &[&str]) -> Matches {
    let project = project.map(|id| ProjectId(id.into()));
    let mut matches = read(store).index().look_up(project.as_ref(), terms).unwrap();
    matches.postings.iter_mut().for_each(|postings| postings.sort());
    matches
}

fn found(store: &mut dyn Store, query: &str) -> Vec<String> {
    search(store, None, query, 10).unwrap().into_iter().map(|hit| hit.snippet).collect()
}

fn a_look_up_gives_every_posting_of_each_term(site: &Site) {
    let (store, mut rng) = (&mut *site.open(), fastrand::Rng::with_seed(3));
    let words = ["lock", "locker", "queue", "null", "e0502", "接続", "ошибка"];
    let mut documents = Vec::new();
    for index in 0..12 {
        let project = ["shop", "zoo", "bank"][index % 3];
        write(store, |transaction| {
            let mut chain = create(transaction, project, &format!("n{index}"));
            for _ in 0..5 {
                let text: Vec<_> = (0..rng.usize(..4)).map(|_| words[rng.usize(..7)]).collect();
                let entry = push(transaction, &mut chain, step(&text.join(" ")));
                documents.push((
                    project,
                    Indexer::default().document(chain.key, chain.name.as_deref(), &entry),
                ));
            }
        });
        while index % 4 == 3 && store.index_pending(7).unwrap() {}
    }
    let mut terms = vec!["loc", "absent", "absent"];
    terms.extend(documents.iter().flat_map(|(_, it)| &it.terms).map(String::as_str).take(60));
    for project in [None, Some("shop"), Some("bank"), Some("unknown")] {
        let within = documents.iter().filter(|(id, _)| project.is_none_or(|it| it == *id));
        let postings_of = |term: &&str| {
            let holders = within.clone().filter(|(_, it)| it.terms.iter().any(|it| it == term));
            holders.map(|(_, it)| it.posting).collect()
        };
        let postings = terms.iter().map(postings_of).collect();
        let expected = Matches { documents: within.count() as u64, postings };
        assert_eq!(look_up(store, project, &terms), expected, "{project:?}");
    }
}

fn indexing_goes_in_batches(site: &Site) {
    let store = &mut *site.open();
    let mut chain = add_chain(store, "plan", &["one"; 5]);
    for (has_more, documents) in [(true, 2), (true, 4), (false, 5), (false, 5)] {
        assert_eq!(store.index_pending(2).unwrap(), has_more);
        assert_eq!(look_up(store, None, &[]).documents, documents);
    }
    write(store, |transaction| push(transaction, &mut chain, step("later")));
    assert_eq!(found(store, "later"), ["later"]);
}

fn pending_entries_come_newest_chain_first_within_a_budget(site: &Site) {
    let store = &mut *site.open();
    add_chain(store, "old", &["a", "b"]);
    add_chain(store, "new", &["c", "d"]);
    let mut pending = |entries, bytes| {
        let pending = read(store).index().pending(None, Budget { entries, bytes }).unwrap();
        let names = pending
            .entries
            .iter()
            .map(|it| format!("{}:{}", it.name.as_ref().unwrap(), it.entry.step().unwrap().text));
        (names.collect::<Vec<_>>().join(" "), pending.has_more)
    };
    assert_eq!(pending(usize::MAX, usize::MAX), ("new:c new:d old:a old:b".into(), false));
    assert_eq!(pending(4, usize::MAX), ("new:c new:d old:a old:b".into(), false));
    assert_eq!(pending(3, usize::MAX), ("new:c new:d old:a".into(), true));
    assert_eq!(pending(3, 1), ("new:c".into(), true));
}

fn a_project_is_indexed_without_the_backlog_of_others(site: &Site) {
    let store = &mut *site.open();
    add_chain(store, "plan", &["walrus"]);
    write(store, |transaction| {
        let mut chain = create(transaction, "zoo", "other");
        push(transaction, &mut chain, step("walrus"));
    });
    assert_eq!(search(store, Some(&ProjectId("shop".into())), "walrus", 10).unwrap().len(), 1);
    assert_eq!(look_up(store, None, &[]).documents, 1);
    assert_eq!(found(store, "walrus").len(), 2);
}

fn a_look_up_stops_at_its_cap(site: &Site) {
    let store = &mut *site.open();
    add_chain(store, "plan", &["walrus", "walrus", "walrus", "seal"]);
    catch_up(store, None).unwrap();
    let matches = read(store).index().look_up_at_most(None, &["walrus", "seal"], 2).unwrap();
    assert_eq!(matches.postings.iter().map(Vec::len).collect::<Vec<_>>(), [2, 1]);
}

fn requeued_entries_are_indexed_once_again(site: &Site) {
    let store = &mut *site.open();
    let chain = add_chain(store, "plan", &["walrus", "walrus"]);
    add_chain(store, "other", &["walrus"]);
    catch_up(store, None).unwrap();
    let whole = look_up(store, None, &["walrus"]);

    write(store, |transaction| transaction.index().requeue(chain.key).unwrap());
    assert_eq!(look_up(store, None, &["walrus"]).postings[0].len(), 1);
    assert_eq!(index_batch(store, None, 9).unwrap().entries, 2);
    while store.continue_wipe().unwrap() {}
    assert_eq!(look_up(store, None, &["walrus"]), whole);

    rebuild_index(store).unwrap();
    assert_eq!(look_up(store, None, &[]).documents, 0);
    assert_eq!(index_batch(store, None, 9).unwrap().entries, 3);
    assert_eq!(look_up(store, None, &["walrus"]), whole);
}

fn nothing_undone_or_removed_is_found(site: &Site) {
    let store = &mut *site.open();
    let mut kept = add_chain(store, "kept", &["walrus kept"]);
    let indexed = add_chain(store, "indexed", &["walrus indexed"]);
    assert_eq!(found(store, "walrus").len(), 2);
    let waiting = add_chain(store, "waiting", &["walrus waiting"]);
    push(&mut *store.begin(Access::Write).unwrap(), &mut kept, step("walrus undone"));
    store.remove_chain(indexed.key).unwrap();
    store.remove_chain(waiting.key).unwrap();

    assert_eq!(found(store, "walrus"), ["walrus kept"]);
    let matches = look_up(store, None, &["walrus"]);
    assert_eq!((matches.documents, matches.postings[0].len()), (1, 1));
}

fn an_entry_can_have_very_many_terms(site: &Site) {
    let store = &mut *site.open();
    let text: String = (0..30_000).map(|index| format!("{index:x}q ")).collect();
    add_chain(store, "many", &[&text]);
    assert_eq!(search(store, None, "752fq", 10).unwrap().len(), 1);
}
