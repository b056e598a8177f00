//! Two replicas on PostgreSQL behind Caddy, which ends TLS, while they are killed in turn.

use std::net::TcpListener;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use serde_json::json;

use super::{teammate, texts};
use crate::http::faults::postgres;
use crate::http::replica::{Replica, token};
use crate::support::{Client, Sandbox, eventually, stdout_of};

const CLIENTS: usize = 6;
const STEPS_PER_CHAIN: usize = 3;

/// Gives the proxy and its URL. It listens on loopback only, and fetches and installs nothing.
fn start_caddy(site: &Sandbox, replicas: &[Replica; 2]) -> (Client, String) {
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 \
        -keyout key.pem -out cert.pem -subj /CN=seqthink -addext subjectAltName=IP:127.0.0.1 \
        -addext basicConstraints=CA:FALSE";
    stdout_of(site.program("openssl").args(request.split_whitespace()));
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let [one, other] = replicas.each_ref().map(|it| it.address);
    let config = format!(
        "{{\n admin off\n auto_https off\n persist_config off\n ocsp_stapling off\n \
         servers {{\n protocols h1 h2\n }}\n}}\n\
         https://{address} {{\n bind 127.0.0.1\n tls cert.pem key.pem\n \
         reverse_proxy {one} {other} {{\n lb_policy round_robin\n }}\n}}\n"
    );
    site.write("app/Caddyfile", config);
    let mut caddy = site.program(std::env::var("CADDY").unwrap());
    let caddy = Client::spawn(caddy.args(["run", "--config", "Caddyfile"]).stderr(Stdio::null()));
    eventually("Caddy", || std::net::TcpStream::connect(address).ok());
    (caddy, format!("https://{address}"))
}

fn thought(client: usize, index: usize) -> String {
    format!("{client} {index}")
}

/// Writes short chains with no `chainId`, and sends each step until it is acknowledged.
fn write(
    mut server: Client,
    client: usize,
    count: &AtomicUsize,
    failures: &AtomicUsize,
    is_done: &AtomicBool,
) {
    while !is_done.load(SeqCst) {
        let index = count.load(SeqCst);
        let step = json!({ "thought": thought(client, index), "thoughtNumber": index % STEPS_PER_CHAIN + 1 });
        eventually("a step to be acknowledged", || {
            let failed = |why: &String| {
                assert!(why.contains("Send the same call again"), "{why}");
                failures.fetch_add(1, SeqCst);
            };
            server.try_call("sequentialthinking", step.clone()).inspect_err(failed).ok()
        });
        count.fetch_add(1, SeqCst);
    }
}

#[test]
#[ignore = "needs PostgreSQL and Caddy: scripts/test-all http"]
fn teammates_behind_tls_outlive_each_replica() {
    let (site, database) = (Sandbox::new(), postgres("postgres_database team"));
    let store = ["--store", &database];
    let mut replicas = [(); 2].map(|()| Replica::start(&site, &store));
    let (_caddy, url) = start_caddy(&site, &replicas);
    let teammate = teammate(&url, &token(&site, "shop", &store));
    let trusting = |arguments| {
        let mut command = teammate.command(arguments);
        command.env("SSL_CERT_FILE", site.path("app/cert.pem"));
        command
    };
    let untrusted = teammate.fail(&["list"]);
    assert!(untrusted.contains("certificate"), "{untrusted}");

    let counts: [AtomicUsize; CLIENTS] = Default::default();
    let (failures, is_done) = (&AtomicUsize::new(0), &AtomicBool::new(false));
    let wait_for_progress = || {
        for (count, before) in counts.each_ref().map(|it| (it, it.load(SeqCst))) {
            eventually("progress", || {
                (count.load(SeqCst) > before + STEPS_PER_CHAIN).then_some(())
            });
        }
    };
    std::thread::scope(|scope| {
        for (client, count) in counts.iter().enumerate() {
            let server = Client::start(&mut trusting(&[]));
            scope.spawn(move || write(server, client, count, failures, is_done));
        }
        let faults = scope.spawn(|| {
            for turn in 0..4 {
                wait_for_progress();
                let (replica, before) = (&mut replicas[turn % 2], failures.load(SeqCst));
                replica.child.kill().unwrap();
                eventually("a failure", || (failures.load(SeqCst) > before).then_some(()));
                wait_for_progress();
                let again = ["serve", "--listen", &replica.address.to_string()];
                *replica = Replica::spawn(site.command(&again).args(store));
            }
        });
        let outcome = faults.join();
        is_done.store(true, SeqCst);
        outcome.unwrap();
    });

    let mut expected = Vec::new();
    for (client, count) in counts.iter().enumerate() {
        let sent = Vec::from_iter((0..count.load(SeqCst)).map(|index| thought(client, index)));
        expected.extend(sent.chunks(STEPS_PER_CHAIN).map(<[_]>::to_vec));
    }
    let mut stored = texts(&stdout_of(&mut trusting(&["export"])));
    expected.sort();
    stored.sort();
    assert_eq!(stored, expected);
    println!("{} steps, {} failed calls", stored.concat().len(), failures.load(SeqCst));
}
