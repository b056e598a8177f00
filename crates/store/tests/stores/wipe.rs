//! A removed chain leaves nothing in a SQLite store's files, whoever else is using them.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use rusqlite::Connection;
use seqthink_core::model::{Chain, Step};
use seqthink_core::search::catch_up;
use seqthink_core::store::{Store, TermHash};

use crate::support::*;

/// The bytes of the database and of its log. Another process reads them, since closing a file here
/// would drop this process's locks on it.
fn files(site: &Site) -> String {
    let log = format!("{}-wal", site.url);
    let output = std::process::Command::new("cat").args([&site.url, &log]).output().unwrap();
    assert!(output.stdout.starts_with(b"SQLite"));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn log_size(site: &Site) -> u64 {
    Path::new(&format!("{}-wal", site.url)).metadata().unwrap().len()
}

fn add_filler(store: &mut dyn Store, chains: usize) {
    let mut random = fastrand::Rng::with_seed(1);
    write(store, |transaction| {
        for index in 0..chains {
            let mut chain = create(transaction, "shop", &format!("filler{index}"));
            for _ in 0..10 {
                let words: Vec<_> = (0..30).map(|_| format!("w{}", random.u32(..20_000))).collect();
                push(transaction, &mut chain, step(&words.join(" ")));
            }
        }
    });
    catch_up(store, None).unwrap();
}

/// Chains grow in turns, so their rows share pages and move between them.
#[test]
fn no_copy_is_left_where_rows_once_lay() {
    let (site, mut random) = (Site::sqlite(), fastrand::Rng::with_seed(7));
    let store = &mut *site.open();
    let word = |index: usize| format!("qzx{index}wvk");
    let mut chains: Vec<(String, Chain)> = (0..24)
        .map(|index| (word(index), add_chain(store, &word(index), &[&word(index)])))
        .collect();
    while !chains.is_empty() {
        write(store, |transaction| {
            for _ in 0..60 {
                let at = random.usize(..chains.len());
                let (word, chain) = &mut chains[at];
                let most = [4, 60, 900][random.usize(..3)];
                let text = format!("{word} ").repeat(random.usize(1..most));
                let labelled = if random.bool() { dead_end(&text) } else { step("") };
                push(transaction, chain, Step { text, ..labelled });
            }
        });
        store.index_pending(random.usize(1..80)).unwrap();
        let (word, chain) = chains.swap_remove(random.usize(..chains.len()));
        assert!(files(&site).contains(&word));
        store.remove_chain(chain.key).unwrap();
        assert!(!files(&site).contains(&word), "{word}");
    }
}

#[test]
fn the_hashes_of_its_terms_go_too() {
    let site = Site::sqlite();
    let store = &mut *site.open();
    add_filler(store, 200);
    let chain = add_chain(store, "secret", &["qzxwvk"]);
    catch_up(store, None).unwrap();
    // The index leaves out the start that a term shares with the one before it.
    let hash = format!("{:x}", TermHash::of("qzxwvk").0).split_off(5);
    assert!(files(&site).contains(&hash));
    store.remove_chain(chain.key).unwrap();
    while store.index_pending(10).unwrap() {}
    assert!(!files(&site).contains(&hash));
}

/// `STORED=30000` makes this a soak test.
#[test]
fn it_is_wiped_beside_a_writer_that_never_rests() {
    let site = Site::sqlite();
    let store = &mut *site.open();
    add_filler(store, std::env::var("STORED").map_or(30, |it| it.parse::<usize>().unwrap() / 10));
    let is_done = AtomicBool::new(false);
    let wiped = std::thread::scope(|threads| {
        threads.spawn(|| {
            let mut writer = Replica::new(&site);
            for n in (0..).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                writer.step(&format!("busy{}", n / 50), &format!("Step {n}.")).unwrap();
                writer.store.index_pending(10).unwrap();
            }
        });
        let wiped = (0..20).filter(|round| {
            let word = format!("qzx{round}wvk");
            let chain = add_chain(store, &word, &[&word, &word]);
            catch_up(store, None).is_ok()
                && store.remove_chain(chain.key).is_ok()
                && !files(&site).contains(&word)
        });
        let wiped = wiped.count();
        is_done.store(true, Ordering::Relaxed);
        wiped
    });
    assert_eq!(wiped, 20);
}

#[test]
fn a_reader_delays_the_wipe_but_no_writer_and_an_idle_writer_finishes_it() {
    let site = Site::sqlite();
    let (mut store, mut writer) = (site.open(), Replica::new(&site));
    add_filler(&mut *store, 1000);
    let chain = add_chain(&mut *store, "secret", &["qzxwvk"]);
    catch_up(&mut *store, None).unwrap();
    let reader = Connection::open(&site.url).unwrap();
    reader.execute_batch("PRAGMA wal_checkpoint(TRUNCATE); BEGIN; SELECT * FROM chains").unwrap();

    let error = store.remove_chain(chain.key).unwrap_err().to_string();
    assert!(error.starts_with("The chain is removed, but") && error.contains("open"), "{error}");
    // The reader keeps all that the removal wrote in the log, which shows how little that was.
    let size = Path::new(&site.url).metadata().unwrap().len();
    assert!(log_size(&site) < size / 3, "{} of {size} bytes", log_size(&site));
    writer.step("other", "Goes on.").unwrap();
    while writer.store.index_pending(10).unwrap() {}
    assert!(files(&site).contains("qzxwvk"));

    reader.execute_batch("COMMIT").unwrap();
    while writer.store.index_pending(10).unwrap() {}
    assert!(!files(&site).contains("qzxwvk"));
}
