//! Lost replies, replicas that take turns, silence, and servers of other versions.

use serde_json::{Value, json};

use super::relay::{Relay, forward};
use super::{hook, teammate, texts, url};
use crate::http::replica::{Replica, token};
use crate::support::{Client, Sandbox, notices};

const STEP: &str = "sequentialthinking";
const CONCLUDE: &str = "sequential_conclude";
const RESUME: &str = "sequential_resume";

/// Work with no `chainId`, each call sent until it is answered.
fn work(client: &mut Client) {
    let mut call = |tool, arguments: Value| {
        let mut answers = std::iter::repeat_with(|| client.try_call(tool, arguments.clone()));
        let is_clear = |why: &String| why.contains("cannot be reached") && why.contains("again");
        answers.find(|answer| !answer.as_ref().is_err_and(is_clear)).unwrap().unwrap()
    };
    let step = |text: &str, number: u32| json!({ "thought": text, "thoughtNumber": number });
    call(CONCLUDE, json!({ "conclusion": "Alone" }));
    call(STEP, step("Apples", 1));
    call(STEP, step("Bananas", 2));
    let artifact = call(CONCLUDE, json!({ "conclusion": "Fruit" }))["artifact_id"].take();
    call(STEP, step("Cows", 0));
    call(STEP, step("Ducks", 1));
    let animals = call(STEP, json!({ "thought": "Eels", "nextThoughtNeeded": false }));
    call(STEP, step("Flutes", 1));
    call(CONCLUDE, json!({ "conclusion": "Music" }));
    call(RESUME, json!({ "chain_id": animals["chainId"] }));
    call(STEP, json!({ "thought": "Geese" }));
    call(CONCLUDE, json!({ "conclusion": "Animals" }));
    call(RESUME, json!({ "artifact_id": artifact }));
    call(STEP, json!({ "thought": "Jam" }));
    call(STEP, json!({ "thought": "Juice" }));
}

#[test]
fn each_call_is_stored_once_in_its_chain_whichever_replica_takes_it() {
    let expected = [
        &["Alone"][..],
        &["Apples", "Bananas", "Fruit"],
        &["Cows", "Ducks", "Eels", "Geese", "Animals"],
        &["Flutes", "Music"],
        &["Jam", "Juice"],
    ];
    let alone = Sandbox::new();
    work(&mut alone.server(&[]));
    assert_eq!(texts(&alone.run(&["export"])), expected);

    let site = Sandbox::new();
    let replicas = [(); 2].map(|()| Replica::start(&site, &[]));
    let addresses = replicas.each_ref().map(|it| it.address);
    // How many requests in a row go to one replica, and how many replies are lost for one that is not.
    for (run, lost) in [(1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (3, 0), (3, 1), (999, 1)] {
        let relay = Relay::start(move |number, request| {
            forward(addresses[number / run % 2], request).filter(|_| number % (lost + 1) == lost)
        });
        let project = format!("{run} {lost}");
        let teammate = teammate(&url(relay.address), &token(&site, &project, &[]));
        work(&mut teammate.server(&[]));
        assert_eq!(texts(&site.run(&["export", "--project", &project])), expected, "{project}");
    }
}

#[test]
fn two_processes_with_one_token_keep_their_chains_apart() {
    let site = Sandbox::new();
    let replica = Replica::start(&site, &[]);
    let teammate = teammate(&url(replica.address), &token(&site, "shop", &[]));
    let mut clients = [(); 2].map(|()| teammate.server(&[]));
    for number in 1..=2 {
        for client in &mut clients {
            let reply = client
                .step(json!({ "thought": format!("Part {number}"), "thoughtNumber": number }));
            assert!(!notices(&reply).iter().any(|it| ["repeat", "guessed_chain"].contains(it)));
        }
    }
    assert_eq!(texts(&teammate.run(&["export"])), [["Part 1", "Part 2"]; 2]);
}

#[test]
fn steps_keep_their_order_and_a_step_or_a_hook_is_one_request() {
    let site = Sandbox::new();
    let replica = Replica::start(&site, &[]);
    let address = replica.address;
    let relay = Relay::start(move |_, request| forward(address, request));
    let teammate = teammate(&url(relay.address), &token(&site, "shop", &[]));
    teammate.write("app/notes.txt", "one");
    let mut client = teammate.server(&[]);
    assert_eq!(relay.requests().len(), 0);
    let sent: Vec<_> = (0..20).map(|number| format!("Point {number}")).collect();
    for thought in &sent {
        client.send_call(STEP, json!({ "thought": thought, "files": ["notes.txt"] }));
    }
    sent.iter().for_each(|_| _ = Client::reply_in(&client.receive().unwrap()).unwrap());
    assert!(
        hook(&teammate, "SessionStart", json!({ "source": "startup" }))
            .to_string()
            .contains("Point 0")
    );
    assert_eq!(relay.requests().len(), 21);
    assert_eq!(texts(&teammate.run(&["export"])), [sent]);
}

#[test]
fn a_hook_gives_up_on_a_silent_server_and_lets_the_agent_go_on() {
    let silent = Relay::start(|_, _| {
        loop {
            std::thread::park();
        }
    });
    let reply = hook(
        &teammate(&url(silent.address), "any"),
        "SessionStart",
        json!({ "source": "startup" }),
    );
    let said = reply["systemMessage"].as_str().unwrap();
    assert!(said.contains("goes ahead") && said.contains("no answer in 2s"), "{said}");
}

#[test]
fn whatever_answers_in_the_servers_place_is_named() {
    let released = r#"{"error":{"code":-32600,"message":"MCP is served at /mcp."}}"#;
    for (status, headers, body, said) in [
        ("404 Not Found", "", released, "upgrade the server"),
        ("200 OK", "seqthink-version: 99.0.0\r\n", r#"{"Novel":1}"#, "upgrade seqthink on this"),
        ("200 OK", "seqthink-version: 0.0.9\r\n", r#"{"Reply":1}"#, "upgrade the server"),
        ("200 OK", "", "<h1>Sign in</h1>", "not as seqthink does"),
        ("502 Bad Gateway", "", "", "502 Bad Gateway. Send the same call again"),
    ] {
        let stranger = Relay::answering(status, headers, body);
        let refused = teammate(&url(stranger.address), "any").fail(&["list"]);
        assert!(refused.contains(said), "{refused}");
    }
}
