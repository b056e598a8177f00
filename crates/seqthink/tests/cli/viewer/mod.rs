//! `seqthink view` over plain HTTP. tests/viewer drives it in a browser.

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
        Some(before.rsplit_once("href=\"")?.1.replace("&amp;", "&"))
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
        let (mut stream, mut text) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let request = format!("{request} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n");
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
fn it_needs_the_key_and_a_loopback_name_and_only_reads() {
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
        (format!("POST /{key}/story"), "localhost", 405),
        (format!("DELETE /{key}/story"), "localhost", 405),
        (format!("GET /{key}/unknown"), "localhost", 404),
        (format!("GET /{key}/story?at=soon"), "localhost", 400),
    ] {
        let reply = viewer.send(&request, &format!("Host: {host}"));
        assert_eq!(reply.status, status, "{request} as {host}");
        assert_eq!(reply.body.contains("invoices"), status == 200);
        assert!(reply.header("content-security-policy").starts_with("default-src 'none';"));
        assert_eq!(
            (reply.header("referrer-policy"), reply.header("set-cookie")),
            ("no-referrer", "")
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
fn a_search_tells_a_conclusion_from_the_step_before_it() {
    let sandbox = Sandbox::new();
    let chain = Chain::new(1, "lamps").step(json!({ "text": "The lamp flickers." }));
    chain.conclusion("Wiring", "Rewire the lamp.").import(&sandbox);
    let page = Viewer::start(&sandbox).get("search?q=lamp").body;
    let hits = page.split("data-item>").skip(1).map(|hit| hit.split_once("</a>").unwrap().0);
    let mut labels: Vec<_> =
        hits.map(|hit| (hit.contains("Rewire"), hit.split(['>', '<']).nth(2).unwrap())).collect();
    labels.sort_unstable();
    assert_eq!(labels, [(false, "Step 1, 2020-03-04"), (true, "Conclusion, 2020-03-04")]);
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
