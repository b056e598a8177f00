//! Moving chains between projects.

use seqthink_core::context::Scope;
use seqthink_core::model::Project;
use seqthink_core::store::{Access, ChainBy, Member, MemberBy, Store};
use seqthink_core::{project, search};

use crate::support::*;

on_each_store!(a_merge_moves_names_findings_and_search_terms, an_unfinished_move_is_undone);

fn add_dead_end(store: &mut dyn Store, project: &str, name: &str, label: &str) {
    write(store, |transaction| {
        let mut chain = create(transaction, project, name);
        push(transaction, &mut chain, dead_end(label));
    });
}

fn hits(store: &mut dyn Store, project: &Project, word: &str) -> usize {
    search::search(store, Some(&project.id), word, 10).unwrap().len()
}

fn a_merge_moves_names_findings_and_search_terms(site: &Site) {
    let (store, [old, shop]) = (&mut *site.open(), ["old", "shop"].map(Project::named));
    add_dead_end(store, "old", "plan", "polling");
    add_dead_end(store, "old", "plan-2", "sharding");
    add_dead_end(store, "shop", "plan", "caching");
    assert_eq!(hits(store, &old, "polling"), 1);
    let seen = dead_ends_after(&mut *read(store), &shop.id, 0)[0].0;

    let merged = project::merge(store, &Scope::new(shop.clone()), &old.id).unwrap();
    assert_eq!((merged.chains, merged.renamed), (2, vec![("plan".into(), "plan-3".into())]));
    assert_eq!([&old, &shop].map(|it| hits(store, it, "polling")), [0, 1]);
    let mut reading = read(store);
    let newer = dead_ends_after(&mut *reading, &shop.id, seen);
    assert_eq!(newer.iter().map(|it| &it.2).collect::<Vec<_>>(), ["polling", "sharding"]);
    assert_eq!(dead_ends_after(&mut *reading, &old.id, 0), []);
    assert_eq!(reading.projects().unwrap(), std::slice::from_ref(&shop));
    drop(reading);
    let followed = project::resolve(store, &Scope::new(old.clone()), Access::Read).unwrap();
    assert_eq!(followed.project.id, shop.id);
    assert!(project::merge(store, &Scope::new(old), &shop.id).is_err());
}

fn an_unfinished_move_is_undone(site: &Site) {
    let (store, [shop, other]) = (&mut *site.open(), ["shop", "other"].map(Project::named));
    add_dead_end(store, "shop", "plan", "polling");
    let mut writing = store.begin(Access::Write).unwrap();
    let key = writing.chain(ChainBy::Name(&shop.id, "plan")).unwrap().unwrap().key;
    writing.registry().save_member(&Member::new("folder".into(), other.id.clone())).unwrap();
    writing.registry().move_chains(&[key], &shop.id, &other).unwrap();
    assert!(writing.chain(ChainBy::Name(&other.id, "plan")).unwrap().is_some());
    drop(writing);
    assert_eq!((texts(store, "plan").len(), hits(store, &shop, "polling")), (1, 1));
    assert_eq!(dead_ends_after(&mut *read(store), &shop.id, 0).len(), 1);
    assert_eq!(read(store).registry().members(MemberBy::Project(&other.id)).unwrap(), []);
}
