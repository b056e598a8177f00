//! Sends operations as they come from a network, under a token for one of two projects.

use futures::executor::block_on;
use seqthink_app::Backend;
use seqthink_app::operations::{Import, ListChains, Permission};
use seqthink_app::remote::respond;
use seqthink_core::model::Project;
use seqthink_core::read::Target;
use seqthink_core::{text, transfer};
use serde_json::json;

/// A word that only the other project holds.
const PRIVATE: &str = "quokka";

/// Lines of an operation's name, a space, and its request.
pub fn remote(input: &[u8]) {
    let store = Backend::direct("memory".parse().unwrap());
    let [ours, theirs] = ["ours", "theirs"].map(|it| store.clone().in_project(Project::named(it)));
    import(&ours, one_chain(1, "apples"));
    import(&theirs, one_chain(2, PRIVATE));
    let (token, before) = (ours.clone().confined(Permission::Remove), export(&theirs));
    let is_guessed = String::from_utf8_lossy(input).contains(PRIVATE);
    for line in input.split(|&byte| byte == b'\n') {
        let Some(space) = line.iter().position(|&byte| byte == b' ') else { continue };
        let name = String::from_utf8_lossy(&line[..space]);
        if let Ok(answer) = respond(token.clone(), &name, &line[space..]) {
            assert!(!block_on(answer).contains(PRIVATE) || is_guessed);
        }
    }
    assert_eq!(export(&theirs), before);
    // Whatever got in must be as sound as what a parser lets in.
    import(&Backend::direct("memory".parse().unwrap()), export(&ours));
    crate::import(export(&ours).as_bytes());
}

fn one_chain(id: u64, word: &str) -> String {
    let header = json!({ "seqthink": 1, "chain": format!("ch_{id:016x}"), "entries": 1 });
    let findings = json!([{ "id": format!("f_{id:010x}"), "kind": "decision", "label": word }]);
    let step = json!({
        "position": 1, "at": "2027-01-15T08:00:00.000Z", "author": "a", "kind": "step", "number": 1,
        "total": 1, "text": word, "next_needed": true,
        "findings": findings, "digest": "0123456789abcdef",
    });
    format!("{header}\n{step}\n")
}

fn import(backend: &Backend, lines: String) {
    backend.run(Import { lines: lines.into(), unless_known: None }).unwrap();
}

fn export(backend: &Backend) -> String {
    let mut lines = String::new();
    for chain in backend.chains(ListChains::default()) {
        let target = Target::Chain(chain.unwrap());
        lines.extend([&transfer::header(&target), "\n"]);
        backend
            .entries(&target)
            .for_each(|it| lines.extend([&text::json(&it.unwrap().entry), "\n"]));
    }
    lines
}
