//! The largest and the oddest values that a store must keep.

use seqthink_core::limits::{NAME_CHARS, TEXT_BYTES};
use seqthink_core::model::{ChainId, ChainKey, MarkKind, Position, Project, Step};
use seqthink_core::search::search;
use seqthink_core::store::{ChainBy, MarkBy, NewChain, PAGE_BYTES};
use seqthink_core::text::json;

use crate::support::*;

on_each_store!(
    any_character_is_kept_in_any_field,
    names_of_any_length_are_told_apart,
    large_entries_come_a_page_at_a_time,
    one_transaction_can_write_many_chains,
    a_project_keeps_its_latest_label,
    serials_and_keys_outlive_a_removed_chain,
);

fn any_character_is_kept_in_any_field(site: &Site) {
    let odd = "nul\0 '\"\\x00 $1 %_ \r\n\u{feff}\u{10ffff} ; DROP TABLE chains --";
    let store = &mut *site.open();
    let (chain, entry) = write(store, |transaction| {
        create(transaction, "nul", "nul");
        let mut chain = create(transaction, odd, odd);
        let step = Step { branch: Some(odd.into()), text: odd.into(), ..dead_end(odd) };
        let entry = push(transaction, &mut chain, step);
        (chain, entry)
    });
    assert_eq!(search(store, Some(&chain.project), odd, 10).unwrap().len(), 1);
    let mut reading = read(store);
    assert_eq!(reading.chain(ChainBy::Name(&chain.project, odd)).unwrap().as_ref(), Some(&chain));
    assert_eq!(reading.chain(ChainBy::Name(&chain.project, "nul")).unwrap(), None);
    assert_eq!(reading.entry(chain.place(Position::FIRST)).unwrap(), Some(entry));
    assert_eq!(reading.projects().unwrap(), ["nul", odd].map(Project::named));
    assert_eq!(dead_ends_after(&mut *reading, &chain.project, 0).len(), 1);
    assert_eq!(reading.marks(MarkKind::Upload, MarkBy::LabelPrefix(odd), 9).unwrap(), []);
}

fn names_of_any_length_are_told_apart(site: &Site) {
    let (store, mut rng) = (&mut *site.open(), fastrand::Rng::with_seed(1));
    let mut noise =
        |count| (0..count).map(|_| rng.char('\u{20000}'..'\u{2a6df}')).collect::<String>();
    let (folder, name) = (noise(4096), noise(NAME_CHARS - 1));
    let chains = ["aa", "ab", "ba"].map(|ends| {
        let (project, name) = (folder.clone() + &ends[..1], name.clone() + &ends[1..]);
        write(store, |transaction| {
            let mut chain = create(transaction, &project, &name);
            push(transaction, &mut chain, Step { text: "a".repeat(10_000), ..dead_end(&folder) });
            chain
        })
    });
    for chain in chains {
        let by = ChainBy::Name(&chain.project, chain.name.as_deref().unwrap());
        assert_eq!(read(store).chain(by).unwrap().as_ref(), Some(&chain));
    }
    assert_eq!(search(store, None, &"a".repeat(10_000), 10).unwrap().len(), 3);
}

fn large_entries_come_a_page_at_a_time(site: &Site) {
    let store = &mut *site.open();
    let (largest, large) = ("x".repeat(TEXT_BYTES), "y".repeat(PAGE_BYTES / 3));
    let written = [&largest, &large, &large, &large, &large, &largest, "z"];
    let chain = add_chain(store, "large", &written);
    let (mut reading, mut found) = (read(store), Vec::new());
    while found.len() < written.len() {
        let rest = Position(found.len() as u32 + 1)..=chain.head.last;
        let page = reading.entries(chain.key, rest).unwrap();
        found.extend(page.iter().map(|entry| entry.step().unwrap().text.clone()));
        let bytes: usize = page.iter().map(|entry| json(entry).len()).sum();
        assert!(bytes >= PAGE_BYTES || found.len() == written.len(), "a page ended early");
    }
    assert!(found == written);
}

fn one_transaction_can_write_many_chains(site: &Site) {
    let store = &mut *site.open();
    let names: Vec<_> = (0..300).map(|index| index.to_string()).collect();
    write(store, |transaction| {
        let mut chains: Vec<_> = names.iter().map(|it| create(transaction, "shop", it)).collect();
        for round in ["first", "second"] {
            for (chain, name) in chains.iter_mut().zip(&names) {
                push(transaction, chain, step(&format!("{round} of {name}")));
            }
        }
    });
    for name in names.iter().step_by(17) {
        assert_eq!(texts(store, name), [format!("first of {name}"), format!("second of {name}")]);
    }
}

fn a_project_keeps_its_latest_label(site: &Site) {
    let store = &mut *site.open();
    for (id, label) in (1..).map(ChainId).zip(["shop", "shop", "market"]) {
        let project = Project { label: label.into(), ..Project::named("git:1") };
        let new = NewChain { id, project: &project, name: None, continues: None };
        write(store, |transaction| transaction.create_chain(&new).unwrap());
        assert_eq!(read(store).projects().unwrap(), [project]);
    }
}

fn serials_and_keys_outlive_a_removed_chain(site: &Site) {
    let (store, mut last_key) = (&mut *site.open(), ChainKey(0));
    for serial in 1..=3 {
        let chain = write(store, |transaction| {
            let mut chain = create(transaction, "shop", "plan");
            push(transaction, &mut chain, dead_end("polling"));
            chain
        });
        let expected = (serial, chain.place(Position::FIRST), "polling".to_owned());
        assert_eq!(dead_ends_after(&mut *read(store), &chain.project, 0), [expected]);
        assert!(std::mem::replace(&mut last_key, chain.key) < chain.key);
        store.remove_chain(chain.key).unwrap();
        assert_eq!(read(store).projects().unwrap(), []);
    }
}
