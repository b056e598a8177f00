//! Two replicas and 64 clients, while a replica is killed and the database restarts.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use serde_json::{Value, json};

use super::agent::Agent;
use super::replica::{Replica, token};
use crate::support::{Sandbox, eventually, stdout_of};

const CLIENTS: usize = 64;

/// Clients that send each step until it is acknowledged, to one replica after the other.
struct Swarm {
    token: String,
    replicas: Mutex<[SocketAddr; 2]>,
    acknowledged: [AtomicU32; CLIENTS],
    errors: Mutex<BTreeSet<String>>,
    is_done: AtomicBool,
}

impl Swarm {
    fn new(token: String, replicas: &[Replica; 2]) -> Self {
        Self {
            token,
            replicas: Mutex::new(replicas.each_ref().map(|it| it.address)),
            acknowledged: std::array::from_fn(|_| AtomicU32::new(0)),
            errors: Mutex::default(),
            is_done: AtomicBool::new(false),
        }
    }

    fn during(&self, faults: impl FnOnce()) {
        struct Finish<'a>(&'a AtomicBool);
        impl Drop for Finish<'_> {
            fn drop(&mut self) {
                self.0.store(true, SeqCst);
            }
        }
        std::thread::scope(|scope| {
            let _even_on_panic = Finish(&self.is_done);
            (0..CLIENTS).for_each(|client| _ = scope.spawn(move || self.write(client)));
            self.wait_for_progress();
            faults();
            self.wait_for_progress();
        });
    }

    /// Half of the clients speak each protocol, and half share four chains.
    fn write(&self, client: usize) {
        let mut turn = client / 4;
        let mut next_replica = || {
            turn += 1;
            self.replicas.lock().unwrap()[turn % 2]
        };
        let mut agent = Agent::new(next_replica(), &format!("agent-{client}"), &self.token);
        if client.is_multiple_of(2) {
            agent = agent.with_session();
        }
        let chain = format!("chain-{}", if client < CLIENTS / 2 { client % 4 } else { client });
        while !self.is_done.load(SeqCst) {
            let number = self.acknowledged[client].load(SeqCst) + 1;
            let step = json!({ "thought": format!("{client} {number}"), "chainId": chain });
            // Some steps are sent again although they were answered, as when a reply is lost.
            for _ in 0..1 + u32::from(number % 3 == 1) {
                eventually("a step to be acknowledged", || {
                    agent.move_to(next_replica());
                    let answer = agent.call("sequentialthinking", step.clone());
                    let noted = answer.map_err(|error| self.errors.lock().unwrap().insert(error));
                    noted.inspect_err(|_| std::thread::sleep(Duration::from_millis(40))).ok()
                });
            }
            self.acknowledged[client].store(number, SeqCst);
        }
    }

    /// Until every client has had a step acknowledged that it began after this call.
    fn wait_for_progress(&self) {
        for (count, before) in self.acknowledged.each_ref().map(|it| (it, it.load(SeqCst))) {
            eventually("progress", || (count.load(SeqCst) >= before + 2).then_some(()));
        }
    }

    fn wait_for_error(&self, start: &str) {
        let is_seen = || self.errors.lock().unwrap().iter().any(|it| it.starts_with(start));
        eventually(start, || is_seen().then_some(()));
    }

    /// Kills a replica, and starts another once the clients have got on without it.
    fn replace(&self, replicas: &mut [Replica; 2], index: usize, start: impl Fn() -> Replica) {
        replicas[index].child.kill().unwrap();
        self.wait_for_error("connection");
        self.wait_for_progress();
        replicas[index] = start();
        self.replicas.lock().unwrap()[index] = replicas[index].address;
    }

    /// Each acknowledged step is stored once and in order, and positions have no gap or repeat.
    fn check(&self, export: &str) {
        let (mut stored, mut position) = (BTreeMap::<usize, Vec<u32>>::new(), 0);
        for line in export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let Some((client, number)) = line["text"].as_str().and_then(|it| it.split_once(' '))
            else {
                position = 0;
                continue;
            };
            position += 1;
            assert_eq!((&line["position"], &line["number"]), (&json!(position), &json!(position)));
            stored.entry(client.parse().unwrap()).or_default().push(number.parse().unwrap());
        }
        for (client, count) in self.acknowledged.iter().enumerate() {
            assert_eq!(stored[&client], Vec::from_iter(1..=count.load(SeqCst)), "client {client}");
        }
    }
}

/// At the same moment, so that both find a store that is still to be migrated.
fn two(start: impl Fn() -> Replica + Sync) -> [Replica; 2] {
    std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(&start)).map(|it| it.join().unwrap()))
}

#[test]
fn a_swarm_on_sqlite_outlives_a_replica() {
    let sandbox = Sandbox::new();
    let start = || Replica::start(&sandbox, &[]);
    let mut replicas = two(start);
    let swarm = Swarm::new(token(&sandbox, "shop", &[]), &replicas);
    swarm.during(|| swarm.replace(&mut replicas, 0, start));
    swarm.check(&sandbox.run(&["export", "--project", "shop"]));
    let errors = swarm.errors.into_inner().unwrap();
    assert!(errors.iter().all(|error| error.starts_with("connection")), "{errors:#?}");
}

/// One of the functions in tests/postgres/tools.sh.
pub fn postgres(function: &str) -> String {
    stdout_of(Command::new("bash").args(["-c", function])).trim_end().to_owned()
}

fn health(replica: &Replica) -> u16 {
    Agent::new(replica.address, "probe", "").send("GET /health", b"").unwrap().status
}

#[test]
#[ignore = "needs PostgreSQL: scripts/test-all http"]
fn a_swarm_on_postgres_outlives_a_replica_and_the_database() {
    let (sandbox, url) = (Sandbox::new(), postgres("postgres_database swarm"));
    let store = ["--store", &url];
    let start = || Replica::start(&sandbox, &store);
    let mut replicas = two(start);
    let swarm = Swarm::new(token(&sandbox, "shop", &store), &replicas);
    swarm.during(|| {
        assert_eq!(*swarm.errors.lock().unwrap(), BTreeSet::new());
        for (index, halt) in ["halt_postgres fast", "halt_postgres immediate"].iter().enumerate() {
            swarm.replace(&mut replicas, index, start);
            swarm.wait_for_progress();
            postgres(halt);
            for replica in &replicas {
                assert_eq!(health(replica), 503);
                let mut agent = Agent::new(replica.address, "ada", &swarm.token);
                let refused = agent.call("sequential_resume", json!({})).unwrap_err();
                assert!(refused.starts_with("503: The store is unavailable."), "{refused}");
            }
            swarm.wait_for_error("503");
            postgres("resume_postgres");
            swarm.wait_for_progress();
            assert_eq!(replicas.each_ref().map(health), [200; 2]);
        }
    });
    swarm.check(&sandbox.run(&["export", "--project", "shop", "--store", &url]));

    let errors = Vec::from_iter(swarm.errors.into_inner().unwrap());
    let is_clear = |error: &String| {
        error.starts_with("connection") || error.starts_with("503") || error.contains("PostgreSQL")
    };
    assert!(errors.iter().all(is_clear), "{errors:#?}");
    let said = errors.concat() + &replicas.each_ref().map(Replica::log).concat();
    assert!(!said.contains(&std::env::var("POSTGRES_PASSWORD").unwrap()));
}

#[test]
#[ignore = "needs PostgreSQL: scripts/test-all http"]
fn idle_replicas_on_postgres_keep_their_sessions_and_see_a_revocation() {
    let (sandbox, url) = (Sandbox::new(), postgres("postgres_database idle"));
    let store = ["--store", &url];
    let replicas = two(|| Replica::start(&sandbox, &store));
    let token = token(&sandbox, "shop", &store);
    let mut agents =
        replicas.each_ref().map(|it| Agent::new(it.address, "ada", &token).with_session());
    let mut step = |thought: &str| {
        let step =
            |agent: &mut Agent| agent.call("sequentialthinking", json!({ "thought": thought }));
        agents.each_mut().map(|agent| step(agent).map(|mut reply| reply["thoughtNumber"].take()))
    };
    assert_eq!(step("Before"), [Ok(json!(1)), Ok(json!(1))]);
    postgres("restart_postgres");
    assert_eq!(step("After"), [Ok(json!(2)), Ok(json!(2))]);
    sandbox.run(&["token", "revoke", &token, "--store", &url]);
    assert!(step("Revoked").iter().all(|it| it.as_ref().is_err_and(|why| why.starts_with("401"))));
}
