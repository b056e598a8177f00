//! Search through the SQLite store, and through the memory store beside it.
#![cfg(test)]

mod search_support;

use std::path::Path;

use search_support::{add_chain, append, steps};
use seqthink_core::model::{
    ArtifactId, Body, Conclusion, Finding, FindingId, FindingKind, Outcome, Position, ProjectId,
    Step, StepNumber, ToolCall,
};
use seqthink_core::search::{Hit, search};
use seqthink_core::store::{Access, MemoryStore, Store};
use seqthink_store::Location;
use serde_json::json;

fn open(folder: &Path) -> Box<dyn Store> {
    Location::Sqlite(folder.join("store.db")).open().unwrap()
}

fn on_each_store(test: impl Fn(&mut dyn Store)) {
    test(&mut MemoryStore::default());
    let folder = tempfile::tempdir().unwrap();
    test(&mut *open(folder.path()));
}

fn hits(store: &mut dyn Store, project: Option<&str>, query: &str) -> Vec<Hit> {
    search(store, project.map(|id| ProjectId(id.into())).as_ref(), query, 10).unwrap()
}

/// Each hit in the project `shop`, as `name:position`.
fn found(store: &mut dyn Store, query: &str) -> Vec<String> {
    let name = |hit: Hit| format!("{}:{}", hit.chain.handle(), hit.position.0);
    hits(store, Some("shop"), query).into_iter().map(name).collect()
}

#[test]
fn words_are_found_in_any_form_and_script() {
    let cases: &[(&str, &[&str])] = &[
        ("We retried the uploads.", &["retry", "uploading", "RETRIES"]),
        ("getUserById throws", &["getUserById", "get_user_by_id", "getuserbyid", "user id"]),
        ("Set pool.max_idle_time", &["max_idle_time", "maxIdleTime", "idle", "pool.max_idle_time"]),
        ("It ends in ORA-00942", &["ORA-00942", "00942", "ora00942"]),
        ("rustc says error[E0502]", &["E0502", "e0502"]),
        ("See src/billing/invoice.rs:40", &["invoice.rs", "src/billing"]),
        ("Le café est fermé à Zürich", &["cafe", "ZURICH", "ferme\u{301}"]),
        ("データベースの接続プールが枯渇した", &["接続", "プール", "枯渇の原因は", "ﾌﾟｰﾙ"]),
        ("缓存雪崩导致超时", &["雪崩", "缓", "为什么超时"]),
        ("메모리 누수가 발생했다", &["누수", "메모리를"]),
        ("Ошибка соединения", &["ошибка"]),
        ("Die Verbindungen werden nicht geschlossen", &["Verbindung", "verbindungen"]),
        ("Alte Häuser", &["Haus"]),
        ("После миграции всё сломалось", &["миграция", "миграций"]),
        ("Las conexiones se agotan por la noche", &["conexión", "conexion", "agotado"]),
        ("Les requêtes échouent dans la file", &["requête", "requetes"]),
        ("Os pagamentos não foram confirmados", &["pagamento", "confirmar"]),
        ("Le tabelle non sono aggiornate", &["tabella", "aggiornato"]),
        ("De bestanden zijn niet geladen", &["bestand"]),
        ("Servrarna är inte startade", &["servrar"]),
        ("Kunderne har ikke betalt", &["kunder"]),
        ("Brukerne er ikke logget inn", &["bruker"]),
        ("Virhe on tietokannassa ja lokissa", &["tietokannan"]),
        ("A hiba nem az adatbázisban van", &["adatbázis"]),
        ("Fișierele nu sunt salvate", &["fișierul"]),
        ("Bu dosyalar çok büyük", &["dosya"]),
        ("Οι συνδέσεις δεν κλείνουν", &["σύνδεση"]),
        ("فشل الاتصال في الخادم", &["اتصال"]),
        ("கோப்புகள் இல்லை", &["கோப்பு"]),
        ("The gateway timeout is low", &["time out"]),
        ("Pinned to 1.12.3", &["1.12.3"]),
        ("Pinned to 11.2.3", &["11.2.3"]),
    ];
    on_each_store(|store| {
        for (index, (text, _)) in cases.iter().enumerate() {
            add_chain(store, "shop", &"x".repeat(index + 1), steps([text]));
        }
        for (text, queries) in cases {
            for query in *queries {
                let first = hits(store, Some("shop"), query).into_iter().next();
                assert_eq!(first.map(|hit| hit.snippet).as_deref(), Some(*text), "{query}");
            }
        }
    });
}

#[test]
fn every_field_is_covered_and_each_hit_names_its_step() {
    on_each_store(|store| {
        let parameters = json!({"nested": ["line\nmango"]}).as_object().unwrap().clone();
        let step = Step {
            findings: [(FindingKind::Decision, "apple"), (FindingKind::DeadEnd, "banana")]
                .map(|(kind, label)| Finding {
                    id: FindingId::from_bits(1),
                    kind,
                    label: label.into(),
                })
                .into(),
            next_step: Some("cherry".into()),
            tool_call: Some(ToolCall { tool: "damson".into(), parameters, dispatched: true }),
            ..Step::new(StepNumber(7), "elder")
        };
        let outcome = Outcome {
            step: Position(1),
            number: StepNumber(7),
            success: true,
            millis: 1,
            content: vec![json!({"type": "text", "text": "fig"})],
            error: None,
            mocked: false,
        };
        let conclusion = Conclusion {
            artifact: ArtifactId::from_random(1),
            title: "grape".into(),
            text: "hazel".into(),
            save_as: Default::default(),
            step_count: 1,
            unseen_steps: 0,
            wants_upload: false,
            digest: Default::default(),
        };
        let bodies = vec![Body::Step(step), Body::Outcome(outcome), Body::Conclusion(conclusion)];
        add_chain(store, "shop", "kiwi-plan", bodies);
        let words = [("apple banana cherry damson mango elder", 1), ("fig", 2), ("grape hazel", 3)];
        for (word, position) in words.iter().flat_map(|(all, at)| all.split(' ').zip([*at; 6])) {
            let [hit] = &hits(store, Some("shop"), word)[..] else { panic!("{word}") };
            assert_eq!((hit.position.0, hit.step), (position, Some(StepNumber(7))), "{word}");
            assert!(hit.snippet.contains(word), "{word}: {}", hit.snippet);
        }
        assert_eq!(found(store, "kiwi").len(), 2);
    });
}

#[test]
fn any_text_is_a_query() {
    on_each_store(|store| {
        add_chain(store, "shop", "a", steps(["The parser hangs."]));
        for query in ["", " ", "the of and", "?!*", "\"", "\0", "NEAR(", "@1", "_", "⑴", "\u{301}"]
        {
            assert_eq!(found(store, query), [""; 0], "{query}");
        }
        let long = format!("parser {}", "x".repeat(1 << 20));
        for query in ["\"parser", "NOT parser*", "terms:parser OR (", "'; parser --", &long] {
            assert_eq!(found(store, query), ["a:1"]);
        }
    });
}

#[test]
fn a_question_reaches_the_step_that_answers_it_in_other_words() {
    on_each_store(|store| {
        add_chain(store, "shop", "a", steps(["Checkout is slow.", "A table lacks its index."]));
        add_chain(store, "shop", "b", steps(["The logo is blurred.", "A table lacks a border."]));
        assert_eq!(found(store, "why was checkout slow?"), ["a:1", "a:2"]);
        assert_eq!(found(store, "checkout"), ["a:1"]);
        assert_eq!(found(store, "checkout table").last().unwrap(), "b:2");
    });
}

#[test]
fn an_old_step_with_a_rare_pair_of_common_words_comes_first() {
    on_each_store(|store| {
        add_chain(store, "shop", "old", steps(["cache and queue"]));
        let alternating = ["cache cache", "queue queue"].iter().cycle().take(3000);
        add_chain(store, "shop", "new", steps(alternating.chain(&["other"; 3000])));
        assert_eq!(found(store, "cache queue")[0], "old:1");
    });
}

#[test]
fn projects_are_apart_unless_all_are_asked_for() {
    on_each_store(|store| {
        add_chain(store, "shop", "mine", steps(["One deadlock among many other words."]));
        add_chain(store, "bank", "theirs", steps(["deadlock"; 5]));
        assert_eq!(found(store, "deadlock"), ["mine:1"]);
        assert_eq!(hits(store, None, "deadlock").len(), 6);
        (0..20).for_each(|it| _ = add_chain(store, &it.to_string(), "a", steps(["deadlocked"])));
        assert_eq!(search(store, None, "deadlock", 100).unwrap().len(), 26);
        assert!(hits(store, None, "dead").is_empty());
        assert!(hits(store, Some("unknown"), "deadlock").is_empty());
    });
}

#[test]
fn a_snippet_is_one_short_line_around_the_match() {
    on_each_store(|store| {
        let filler = "lorem ipsum\ndolor é ".repeat(500);
        let text = format!("socket {filler} the socket\n\u{1b}leaked here {filler}");
        add_chain(store, "shop", "a", steps([text]));
        let snippet = &hits(store, None, "leaking sockets")[0].snippet;
        assert!(snippet.contains("the socket leaked here"), "{snippet}");
        assert!(snippet.starts_with('…') && snippet.ends_with('…'));
        assert!(snippet.chars().count() <= 200);
    });
}

#[test]
fn indexing_goes_in_batches_and_picks_up_later_steps() {
    on_each_store(|store| {
        let mut chain = add_chain(store, "shop", "a", steps(["walrus"; 3]));
        add_chain(store, "shop", "b", steps(["walrus"; 2]));
        assert!(store.index_pending(2).unwrap());
        assert!(store.index_pending(2).unwrap());
        assert!(!store.index_pending(2).unwrap());
        append(store, &mut chain, steps(["walrus"]));
        assert_eq!(found(store, "walrus").len(), 6);
    });
}

#[test]
fn a_search_with_nothing_to_index_waits_for_no_writer() {
    let folder = tempfile::tempdir().unwrap();
    let (mut reader, mut writer) = (open(folder.path()), open(folder.path()));
    add_chain(&mut *writer, "shop", "a", steps(["walrus"]));
    assert_eq!(found(&mut *reader, "walrus"), ["a:1"]);
    let _held = writer.begin(Access::Write).unwrap();
    assert_eq!(found(&mut *reader, "walrus"), ["a:1"]);
}

#[test]
fn racing_indexers_index_each_entry_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = open(folder.path());
    add_chain(&mut *store, "shop", "a", steps(["walrus"; 200]));
    std::thread::scope(|scope| {
        for (mut store, batch) in
            [(open(folder.path()), 3), (open(folder.path()), 7), (open(folder.path()), 11)]
        {
            scope.spawn(move || while store.index_pending(batch).unwrap() {});
        }
    });
    let matches = store.begin(Access::Read).unwrap().index().look_up(None, &["walrus"]).unwrap();
    assert_eq!((matches.documents, matches.postings[0].len()), (200, 200));
}

#[test]
fn the_index_is_rebuilt_from_the_entries() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = open(folder.path());
    add_chain(&mut *store, "shop", "a", steps(["walrus tusk", "tusk", "seal"]));
    let before = found(&mut *store, "walrus tusk");
    let reset = "BEGIN;
        INSERT INTO search (search) VALUES ('delete-all');
        UPDATE projects SET documents = 0;
        INSERT OR REPLACE INTO unindexed SELECT key, 1 FROM chains;
        COMMIT;";
    let db = rusqlite::Connection::open(folder.path().join("store.db")).unwrap();
    db.execute_batch(reset).unwrap();
    let matches = store.begin(Access::Read).unwrap().index().look_up(None, &["tusk"]).unwrap();
    assert_eq!((matches.documents, matches.postings[0].len()), (0, 0));
    assert_eq!(found(&mut *store, "walrus tusk"), before);
}

#[test]
fn a_removed_chain_leaves_no_term_in_the_file() {
    fn has_trace(folder: &Path) -> bool {
        let mut files = folder.read_dir().unwrap().map(|it| std::fs::read(it.unwrap().path()));
        files.any(|bytes| bytes.unwrap().windows(6).any(|it| it == b"qzxwvk"))
    }
    // The index is one segment after a single batch, and many after small ones.
    for (batch, others) in [(1000, 0), (1000, 300), (7, 300)] {
        let folder = tempfile::tempdir().unwrap();
        let mut store = open(folder.path());
        let secret = steps((0..200).map(|number| format!("walrus {number}qzxwvk")));
        let chain = add_chain(&mut *store, "shop", "qzxwvk", secret);
        add_chain(&mut *store, "shop", "kept", steps(vec!["walrus"; others]));
        while store.index_pending(batch).unwrap() {}
        store.remove_chain(chain.key).unwrap();
        assert!(found(&mut *store, "qzxwvk").is_empty());
        let matches = store.begin(Access::Read).unwrap().index().look_up(None, &["walrus"]);
        let matches = matches.unwrap();
        assert_eq!((matches.documents as usize, matches.postings[0].len()), (others, others));
        assert!(!has_trace(folder.path()), "batches of {batch} beside {others} other steps");
    }
}
