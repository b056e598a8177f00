//! `seqthink view` over plain HTTP. tests/viewer drives it in a browser.

mod corrections;
mod finding_things;

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::render::fixture::{Chain, Running, step, story};
use crate::support::Sandbox;

struct Viewer {
    _process: Running,
    host: String,
    key: String,
}

struct Reply {
    status: u16,
    head: String,
    body: String,
}

impl Reply {
    fn header(&self, name: &str) -> &str {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.find(|header| header.0 == name).map_or("", |header| header.1)
    }

    /// The address of the link with this text.
    fn link(&self, text: &str) -> Option<String> {
        let (before, _) = self.body.split_once(&format!("\">{text}</a>"))?;
        Some(before.rsplit_once("href=\"")?.1.replace("&amp;", "&").replace("&#38;", "&"))
    }

    fn positions(&self) -> Vec<u32> {
        let rows = self.body.split("<li id=\"s").skip(1);
        rows.map(|row| row.split_once('"').unwrap().0.parse().unwrap()).collect()
    }
}

impl Viewer {
    fn start(sandbox: &Sandbox) -> Self {
        let process = Running::start(&mut sandbox.command(&["view"]));
        let address = process.line();
        let [_, _, host, key, ""] = address.split('/').collect::<Vec<_>>()[..] else {
            panic!("{address}")
        };
        Self { _process: process, host: host.into(), key: key.into() }
    }

    fn send(&self, request: &str, headers: &str) -> Reply {
        self.send_with(request, headers, "")
    }

    fn send_with(&self, request: &str, headers: &str, body: &str) -> Reply {
        let (mut stream, mut text) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let request = format!(
            "{request} HTTP/1.1\r\n{headers}\r\nContent-Type: application/x-www-form-urlencoded\r\n\
             Content-Length: {}\r\nConnection: close\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    fn get(&self, page: &str) -> Reply {
        let page = page.trim_start_matches("./");
        self.send(&format!("GET /{}/{page}", self.key), &format!("Host: {}", self.host))
    }
}

#[test]
fn it_needs_the_key_and_a_loopback_name() {
    let sandbox = Sandbox::new();
    story().import(&sandbox);
    let viewer = Viewer::start(&sandbox);
    let key = &viewer.key;
    assert!(viewer.host.starts_with("127.0.0.1:") && key.len() == 32);
    assert_ne!(*key, Viewer::start(&sandbox).key);
    for (request, host, status) in [
        (format!("GET /{key}/story"), "localhost:9", 200),
        (format!("GET /{key}"), "localhost", 303),
        ("GET /".into(), "localhost", 403),
        ("GET /story".into(), "localhost", 403),
        (format!("GET /{}/story", &key[1..]), "localhost", 403),
        (format!("GET /{key}0/assets/viewer.js"), "localhost", 403),
        (format!("GET /{key}/story"), "example.test", 403),
        (format!("GET /{key}/story"), "localhost.example.test", 403),
        (format!("POST /{key}/story"), "localhost", 403),
        (format!("DELETE /{key}/story"), "localhost", 403),
        (format!("GET /{key}/unknown"), "localhost", 404),
        (format!("GET /{key}/story?at=soon"), "localhost", 400),
    ] {
        let reply = viewer.send(&request, &format!("Host: {host}"));
        assert_eq!(reply.status, status, "{request} as {host}");
        assert_eq!(reply.body.contains("invoices"), status == 200);
        assert!(reply.header("content-security-policy").starts_with("default-src 'none';"));
        assert_eq!(
            (reply.header("referrer-policy"), reply.header("set-cookie")),
            ("same-origin", "")
        );
    }
}

#[test]
fn it_makes_no_store_and_finds_one_that_appears() {
    let sandbox = Sandbox::new();
    let viewer = Viewer::start(&sandbox);
    assert!(viewer.get("").body.contains("seqthink setup"));
    assert!(viewer.get("search?q=anything").body.contains("Nothing matches"));
    assert!(!sandbox.store().exists());
    sandbox.server(&[]).step(json!({ "thought": "Hello from an agent." }));
    assert!(viewer.get("").body.contains("Hello from an agent."));
}

#[test]
fn a_long_chain_is_paged_and_any_step_can_be_linked() {
    let sandbox = Sandbox::new();
    Chain::new(1, "long").plain_steps(420).import(&sandbox);
    let viewer = Viewer::start(&sandbox);
    let (mut seen, mut next) = (Vec::new(), Some("long".to_owned()));
    while let Some(page) = next.map(|address| viewer.get(&address)) {
        assert!(page.positions().len() <= 50);
        seen.extend(page.positions());
        next = page.link("Later steps");
    }
    assert_eq!(seen, Vec::from_iter(1..=420));
    for at in [1, 50, 51, 233, 420] {
        assert!(viewer.get(&format!("long?at={at}")).positions().contains(&at));
    }
    assert_eq!(viewer.get("long?from=0&to=4294967295").positions().len(), 250);
    assert_eq!(viewer.get("long?from=4294967295&to=0").positions(), [420]);
    assert_eq!(viewer.get("long?step=77").header("location"), "ch_0100000000000000?at=77#s77");
    assert_eq!(viewer.get("long?step=421").status, 404);
}

#[test]
fn a_row_is_drawn_alike_on_every_page_that_holds_it() {
    let sandbox = Sandbox::new();
    let chain = Chain::new(1, "c").plain_steps(80).step(json!({ "revises": step(3) }));
    chain.step(json!({ "branch": "late", "branch_from": step(2) })).import(&sandbox);
    let viewer = Viewer::start(&sandbox);
    let row = |page: &str| {
        let body = viewer.get(page).body;
        body.split_once("<li id=\"s40\"").unwrap().1.split_once("</svg>").unwrap().0.to_owned()
    };
    assert_eq!(row("c"), row("c?from=40&to=40"));
    assert!(row("c").contains("class=\"back\"") && row("c").contains("class=\"c1\""));
}

#[test]
fn a_page_is_sent_again_only_once_it_has_changed() {
    let sandbox = Sandbox::new();
    story().import(&sandbox);
    let viewer = Viewer::start(&sandbox);
    let again = |page: &str, known: &Reply| {
        let headers = format!("Host: localhost\r\nIf-None-Match: {}", known.header("etag"));
        viewer.send(&format!("GET /{}/{page}", viewer.key), &headers)
    };
    let (list, chain) = (viewer.get(""), viewer.get("story"));
    assert_eq!(again("", &list).status, 304);
    sandbox.server(&[]).step(json!({ "thought": "One more.", "chainId": "story" }));
    assert_eq!(again("", &list).status, 200);
    assert!(again("story", &chain).body.contains("One more."));
}

#[test]
fn findings_are_those_that_stand_and_are_paged() {
    let sandbox = Sandbox::new();
    story().import(&sandbox);
    let decide = |chain: Chain, index| chain.step(json!({ "decided": format!("Choice {index}") }));
    (0..40).fold(Chain::new(1, "many"), decide).import(&sandbox);
    let viewer = Viewer::start(&sandbox);
    let first = viewer.get("findings");
    let both = viewer.get(&first.link("Older").unwrap()).body + &first.body;
    assert_eq!(both.matches(">Choice ").count(), 40);
    assert!(
        both.contains("Add an index") && both.contains("Caching") && !both.contains("faster disk")
    );
}

#[test]
fn the_list_is_paged_and_filtered() {
    let sandbox = Sandbox::new();
    story().import(&sandbox);
    let mut agent = sandbox.server(&[]);
    for index in 0..55 {
        agent.step(json!({ "thought": format!("Topic {index}"), "chainId": format!("c{index}") }));
    }
    let viewer = Viewer::start(&sandbox);
    let first = viewer.get("?status=open");
    let both = viewer.get(&first.link("Older chains").unwrap()).body + &first.body;
    assert_eq!(both.matches(">Topic ").count(), 55);
    assert!(
        !both.contains("invoices") && viewer.get("?status=concluded").body.contains("invoices")
    );
}

#[test]
fn a_port_in_use_is_named() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    assert!(Sandbox::new().fail(&["view", "--port", &port]).contains(&format!("on port {port}")));
}

#[test]
fn a_late_result_and_the_step_after_it_name_their_author() {
    let sandbox = Sandbox::new();
    let call = json!({ "tool_call": { "tool": "slow", "parameters": {}, "dispatched": true } });
    let result = json!({ "kind": "outcome", "step": 1, "number": 1, "success": true, "millis": 9 });
    let chain = Chain::new(1, "c").step(call.clone()).step(json!({ "author": "bob" }));
    let mut running = call.clone();
    running["at"] = json!(seqthink_app::system::now());
    chain.entry(result).step(call).step(running).import(&sandbox);
    let page = Viewer::start(&sandbox).get("c").body;
    let rows: Vec<_> = page.split("<li id=\"s").collect();
    assert!(rows[3].contains("#s1\">of step 1<"));
    assert!(rows[3..=4].iter().all(|row| row.contains("class=\"by\"><bdi>ada<")));
    assert!(rows[4].contains("outcome unknown") && rows[5].contains("no result yet"));
    assert!(sandbox.run(&["show", "c"]).contains("no result yet"));
}

#[test]
fn a_title_a_card_and_every_export_keep_unfenced_text() {
    let sandbox = Sandbox::new();
    let text = "Cost is x**2 + y**2 in pkg/__init__.py\n\n- old\n+ new";
    Chain::new(1, "c").step(json!({ "text": text, "decided": "Keep 2*n*m" })).import(&sandbox);
    let viewer = Viewer::start(&sandbox);
    assert!(viewer.get("").body.contains("Cost is x**2 + y**2 in pkg/__init__.py"));
    let export = |format| sandbox.run(&["export", "c", "--format", format]);
    for page in [viewer.get("c").body, viewer.get("findings").body, export("html")] {
        assert!(text.split("\n\n").chain(["Keep 2*n*m"]).all(|part| page.contains(part)), "{page}");
    }
    for document in [export("md"), export("adr")] {
        let parts = [r"pkg/\_\_init\_\_.py", r"Keep 2\*n\*m", "```\n- old\n+ new\n```"];
        assert!(parts.iter().all(|part| document.contains(part)), "{document}");
    }
}

#[test]
fn the_outline_has_a_standing_decision_behind_many_revised_ones() {
    let sandbox = Sandbox::new();
    let revised = |chain: Chain, index: usize| {
        let chain = chain.step(json!({ "decided": format!("Choice {index}") }));
        chain.step(json!({ "is_revision": true, "revises": step(2 * index) }))
    };
    let first = Chain::new(1, "c").step(json!({ "decided": "Keep SQLite" }));
    (1..=300).fold(first, revised).import(&sandbox);
    let page = Viewer::start(&sandbox).get("c?at=601").body;
    let outline = page.split_once("</aside>").unwrap().0;
    assert!(outline.contains("Keep SQLite") && !outline.contains("Choice"));
}
