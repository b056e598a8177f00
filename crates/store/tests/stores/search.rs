//! The search index holds each committed entry's terms, once.

use seqthink_core::model::ProjectId;
use seqthink_core::search::{Indexer, Matches, search};
use seqthink_core::store::{Access, Store};

use crate::support::*;

on_each_store!(
    a_look_up_gives_every_posting_of_each_term,
    indexing_goes_in_batches,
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
