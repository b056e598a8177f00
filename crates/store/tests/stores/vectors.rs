//! Each entry gets its vector once, and whatever has none is still found by words.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use seqthink_core::context::Scope;
use seqthink_core::meaning::{Batch, DIMENSIONS, Embedder, Unavailable, Vector};
use seqthink_core::model::{ChainKey, Project, Timestamp};
use seqthink_core::search::{catch_up, rebuild_index, search_with};
use seqthink_core::store::Store;
use seqthink_core::{project, recall};

use crate::support::*;

on_each_store!(
    a_text_is_matched_with_no_word_in_common,
    a_long_chain_is_embedded_once_as_it_grows,
    what_has_no_vector_is_found_by_words,
    work_in_hand_is_left_alone_until_its_claim_runs_out,
    a_batch_that_was_overtaken_saves_nothing,
    a_merge_keeps_the_vectors,
    the_vectors_of_another_model_are_ignored_and_replaced,
);

const NOW: Timestamp = Timestamp(1_000_000);
const TOPICS: [[&str; 2]; 3] =
    [["turkeys", "inventory"], ["invoice", "billing"], ["sluggish", "latency"]];

/// A model that knows three pairs of synonyms, and can read no text without one.
struct Synonyms {
    name: &'static str,
    texts: AtomicUsize,
}

impl Synonyms {
    fn named(name: &'static str) -> Arc<Self> {
        Arc::new(Self { name, texts: 0.into() })
    }

    /// Embeds all that is waiting, and counts it.
    fn catch_up(&self, store: &mut dyn Store) -> usize {
        catch_up(store, None).unwrap();
        let before = self.texts.load(Ordering::Relaxed);
        while let Some(batch) = Batch::claim(store, self.name, NOW).unwrap() {
            self.finish(store, batch);
        }
        self.texts.load(Ordering::Relaxed) - before
    }

    fn finish(&self, store: &mut dyn Store, batch: Batch) {
        batch.embed(self).unwrap().save(store).unwrap();
    }

    fn search(&self, store: &mut dyn Store, project: Option<&str>, query: &str) -> Vec<String> {
        let project = project.map(|name| Project::named(name).id);
        let hits = search_with(store, Some(self), project.as_ref(), query, 10).unwrap();
        hits.into_iter().map(|hit| hit.snippet).collect()
    }

    fn related(self: &Arc<Self>, store: &mut dyn Store, text: &str) -> Vec<ChainKey> {
        let scope = Scope { embedder: Some(self.clone()), ..Scope::new(Project::named("shop")) };
        let found = recall::related(&mut *read(store), &scope, text, &[]).unwrap();
        found.iter().filter(|it| it.score >= recall::FLOOR).map(|it| it.place.chain).collect()
    }
}

impl Embedder for Synonyms {
    fn model(&self) -> Option<&str> {
        Some(self.name)
    }

    fn embed(&self, text: &str) -> Result<Option<Vector>, Unavailable> {
        self.texts.fetch_add(1, Ordering::Relaxed);
        let topic = TOPICS.iter().position(|words| words.iter().any(|word| text.contains(word)));
        Ok(topic.and_then(|topic| {
            let mut random = fastrand::Rng::with_seed(topic as u64);
            Vector::new((0..DIMENSIONS).map(|_| random.f32() - 0.5).collect())
        }))
    }
}

fn block_count(store: &mut dyn Store) -> usize {
    let mut count = 0;
    read(store).vectors().scan(None, &mut |_, _| count += 1).unwrap();
    count
}

fn a_text_is_matched_with_no_word_in_common(site: &Site) {
    let (store, model) = (&mut *site.open(), Synonyms::named("one"));
    let stock = add_chain(store, "a", &["The inventory went below zero."]);
    // More chains than a query reads the vectors of.
    (0..40).for_each(|n| drop(add_chain(store, &format!("b{n}"), &["The billing run failed."])));
    write(store, |it| {
        let mut chain = create(it, "zoo", "c");
        push(it, &mut chain, step("The zoo's inventory."));
    });
    assert_eq!(model.catch_up(store), 42);
    assert_eq!(model.related(store, "too many turkeys sold"), [stock.key]);
    assert_eq!(model.related(store, "pages feel sluggish"), []);
    assert_eq!(model.search(store, Some("shop"), "turkeys"), ["The inventory went below zero."]);
    assert_eq!(model.search(store, None, "turkeys").len(), 2);

    store.remove_chain(stock.key).unwrap();
    assert_eq!(block_count(store), 41);
    assert_eq!(read(store).vectors().last_block(stock.key).unwrap(), None);
}

fn a_long_chain_is_embedded_once_as_it_grows(site: &Site) {
    let (store, model) = (&mut *site.open(), Synonyms::named("one"));
    let mut chain = add_chain(store, "a", &["billing"; 31]);
    assert_eq!(model.catch_up(store), 31);
    for (count, text) in [(1, "billing"), (40, "billing"), (1, "The latency doubled.")] {
        write(store, |it| (0..count).for_each(|_| drop(push(it, &mut chain, step(text)))));
        assert_eq!(model.catch_up(store), count);
    }
    assert_eq!(block_count(store), 3);
    assert_eq!(model.search(store, None, "sluggish"), ["The latency doubled."]);
    rebuild_index(store).unwrap();
    assert_eq!((block_count(store), model.catch_up(store)), (0, 73));
}

fn what_has_no_vector_is_found_by_words(site: &Site) {
    let (store, model) = (&mut *site.open(), Synonyms::named("one"));
    add_chain(store, "a", &["The billing run failed."]);
    let foreign = add_chain(store, "b", &["Lagerbestand Weihnachtsgans Kühlhaus"]);
    model.catch_up(store);
    let recent = add_chain(store, "c", &["Each invoice from Antwerp lacks its postcode."]);
    assert!(model.related(store, "an invoice from Antwerp has no postcode").contains(&recent.key));
    assert!(model.search(store, None, "invoice Antwerp")[0].contains("Antwerp"));
    for text in ["Lagerbestand Weihnachtsgans", "latency of Lagerbestand Weihnachtsgans Kühlhaus"]
    {
        assert_eq!(model.related(store, text), [foreign.key], "{text}");
    }
}

fn work_in_hand_is_left_alone_until_its_claim_runs_out(site: &Site) {
    let store = &mut *site.open();
    add_chain(store, "older", &["billing"]);
    add_chain(store, "newer", &["billing", "billing"]);
    let mut entries_at = |seconds: i64| {
        let now = Timestamp(NOW.0 + seconds * 1000);
        Batch::claim(store, "one", now).unwrap().map(|batch| batch.entries())
    };
    assert_eq!([0, 0, 0, 29].map(&mut entries_at), [Some(2), Some(1), None, None]);
    // The last is by a clock that is far behind.
    assert_eq!([31, 31, 31, -500].map(&mut entries_at), [Some(2), Some(1), None, Some(2)]);
}

fn a_batch_that_was_overtaken_saves_nothing(site: &Site) {
    let (store, model) = (&mut *site.open(), Synonyms::named("one"));
    let mut chain = add_chain(store, "a", &["billing"]);
    let slow = Batch::claim(store, "one", NOW).unwrap().unwrap();
    write(store, |it| push(it, &mut chain, step("The latency doubled.")));
    let seized = Batch::seize(store, "one", Timestamp(NOW.0 + 1)).unwrap().unwrap();
    model.finish(store, seized);
    model.finish(store, slow);
    assert_eq!(model.search(store, None, "sluggish"), ["The latency doubled."]);

    let removed = add_chain(store, "b", &["inventory"]);
    catch_up(store, None).unwrap();
    let late = Batch::claim(store, "one", NOW).unwrap().unwrap();
    store.remove_chain(removed.key).unwrap();
    model.finish(store, late);
    assert_eq!(read(store).vectors().last_block(removed.key).unwrap(), None);
}

fn a_merge_keeps_the_vectors(site: &Site) {
    let (store, model) = (&mut *site.open(), Synonyms::named("one"));
    add_chain(store, "a", &["billing"]);
    let moved = write(store, |it| {
        let mut chain = create(it, "old", "b");
        push(it, &mut chain, step("inventory"));
        chain.key
    });
    model.catch_up(store);
    project::merge(store, &Scope::new(Project::named("shop")), &Project::named("old").id).unwrap();
    assert_eq!(model.related(store, "turkeys"), [moved]);
    assert_eq!(model.catch_up(store), 0);
}

fn the_vectors_of_another_model_are_ignored_and_replaced(site: &Site) {
    let (store, [old, new]) = (&mut *site.open(), ["old", "new"].map(Synonyms::named));
    let chain = add_chain(store, "a", &["inventory"]);
    old.catch_up(store);
    assert_eq!(new.related(store, "turkeys"), []);
    assert_eq!(new.catch_up(store), 1);
    assert_eq!(new.related(store, "turkeys"), [chain.key]);
}
