//! The binary with the real model, which tests/model/run installs in `MODEL_FOLDER`.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{Client, Sandbox, eventually, stdout_of};

const STOCK: &str = "Support has 14 orders for a hamper of which the warehouse held only 9. \
    reserve_stock reads the quantity and then saves it, so concurrent checkouts lose updates.";
const FONTS: &str = "Headings flash in a fallback typeface, since the web font is not preloaded.";
const OVERSOLD: &str = "customers bought more turkeys than our inventory had";

fn command(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = sandbox.command(arguments);
    let folder = std::env::var_os("MODEL_FOLDER").expect("run this with tests/model/run");
    command.env("SEQTHINK_MODEL", folder).env("SEQTHINK_HOOK_TIMEOUT", "120");
    command
}

fn record(client: &mut Client) {
    for (name, text) in [("stock", STOCK), ("fonts", FONTS)] {
        client.step(json!({ "thought": text, "thoughtNumber": 1, "chainId": name }));
    }
}

#[test]
#[ignore = "run by tests/model/run"]
fn an_idle_server_embeds_what_it_stores() {
    for store in ["store.db", "memory"] {
        let sandbox = Sandbox::new();
        let client = &mut Client::start(&mut command(&sandbox, &["--store", store]));
        record(client);
        let hits = eventually("a hit by meaning", || {
            // A server that is called without a pause does no idle work.
            std::thread::sleep(std::time::Duration::from_millis(500));
            let hits = client
                .call("sequential_search", json!({ "query": "inventory oversold to customers" }));
            hits["results"].as_array().filter(|it| !it.is_empty()).cloned()
        });
        assert_eq!(hits.len(), 1);
        assert!(hits[0]["snippet"].as_str().unwrap().contains("hamper"), "{hits:?}");
    }
}

#[test]
#[ignore = "run by tests/model/run"]
fn a_prompt_and_a_first_step_match_by_meaning() {
    let sandbox = Sandbox::new();
    record(&mut sandbox.server(&[]));
    let told = |conversation: &str, prompt: &str| {
        let event = json!({
            "hook_event_name": "UserPromptSubmit", "session_id": conversation, "prompt": prompt,
            "cwd": sandbox.project(),
        });
        let event = std::fs::File::open(sandbox.write("event.json", event.to_string())).unwrap();
        stdout_of(command(&sandbox, &["hook", "claude-code"]).stdin(Stdio::from(event)))
    };
    assert!(!told("before", OVERSOLD).contains("hamper"));
    assert!(stdout_of(&mut command(&sandbox, &["index"])).contains("and embedded 2."));
    assert!(!stdout_of(&mut command(&sandbox, &["index"])).contains("embedded"));

    let said = told("after", OVERSOLD);
    assert!(said.contains("hamper") && !said.contains("typeface"), "{said}");
    assert!(!told("other", "rotate the database backup keys").contains("seqthink"));
    let reply = Client::start(&mut command(&sandbox, &[])).step(json!({ "thought": OVERSOLD }));
    assert!(reply["notices"][0]["message"].as_str().unwrap().contains("hamper"), "{reply}");
}

#[test]
#[ignore = "run by tests/model/run"]
fn rm_wipes_the_vectors() {
    let sandbox = Sandbox::new();
    record(&mut sandbox.server(&[]));
    stdout_of(&mut command(&sandbox, &["index"]));
    let sql = "SELECT vectors, sketches FROM vectors JOIN sketches USING (place) ORDER BY place";
    let store = rusqlite::Connection::open(sandbox.store()).unwrap();
    let stored: (Vec<u8>, Vec<u8>) = store.query_row(sql, [], |row| row.try_into()).unwrap();
    drop(store);
    let remaining = || {
        let files = sandbox.store().parent().unwrap().read_dir().unwrap();
        let bytes: Vec<_> =
            files.flat_map(|it| std::fs::read(it.unwrap().path())).flatten().collect();
        [&stored.0, &stored.1].map(|it| memchr::memmem::find(&bytes, &it[..32]).is_some())
    };
    assert_eq!(remaining(), [true; 2]);
    sandbox.run(&["rm", "stock", "--yes"]);
    assert_eq!(remaining(), [false; 2]);
}
