//! 64 clients of `seqthink serve`, each on its own chain, beside the durable peer and pgbench.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::agent::Agent;
use crate::contender::{Contender, Kind, STEP_CHARS};
use crate::corpus::Corpus;
use crate::measure::{side_by_side, tool};
use crate::postgres::Postgres;
use crate::replica::{Replica, token};
use crate::support::{Sandbox, eventually};

const CLIENTS: usize = 64;
const ROUNDS: usize = 3;
const ROUND: Duration = Duration::from_secs(2);

/// Runs one round, and gives its steps a second.
type Load<'a> = &'a mut dyn FnMut() -> f64;

pub fn run() {
    let corpus = &mut Corpus::new(8);
    let texts: Vec<String> = (0..1009).map(|_| corpus.text(STEP_CHARS)).collect();
    println!("| Synced steps a second, {CLIENTS} clients | seqthink | Peer | Peer's | Ratio |");
    println!("| --- | --- | --- | --- | --- |");
    on_sqlite(&texts);
    on_postgres(&texts);
}

fn on_sqlite(texts: &[String]) {
    let sandbox = &Sandbox::new();
    let replica = Replica::start(sandbox, &[]);
    let [mut stateless, mut sessions] = swarms(&replica, &token(sandbox, "swarm", &[]));
    let elsewhere = Sandbox::new();
    let (_peer, mut peers) = durable_over_http(&elsewhere);
    let mut piped = [Contender::launch(Kind::Durable, sandbox)];
    let loads: &mut [Load] = &mut [
        &mut || steps_a_second(&mut stateless, texts, Writer::step),
        &mut || steps_a_second(&mut sessions, texts, Writer::step),
        &mut || {
            // The peer closes connections that were idle for the other rounds.
            peers.iter_mut().for_each(|writer| writer.agent.reconnect());
            steps_a_second(&mut peers, texts, Writer::step)
        },
        &mut || steps_a_second(&mut piped, texts, |peer, text| _ = peer.step(text)),
    ];
    let rates = side_by_side(loads, ROUNDS, |load| load());
    for (protocol, ours) in [("stateless", rates[0]), ("with sessions", rates[1])] {
        row(&format!("SQLite, {protocol}"), ours, "durable, over HTTP", rates[2]);
        row(&format!("SQLite, {protocol}"), ours, "durable, one client on stdio", rates[3]);
    }
}

fn on_postgres(texts: &[String]) {
    let (sandbox, mut postgres) = (&Sandbox::new(), Postgres::start());
    let [url, pgbench_url] =
        ["served", "pgbench"].map(|it| postgres.run(&format!("postgres_database {it}")));
    sandbox.run(&["list", "--store", &pgbench_url]);
    let store = ["--store", &url];
    let replica = Replica::start(sandbox, &store);
    let [mut stateless, mut sessions] = swarms(&replica, &token(sandbox, "swarm", &store));
    let pgbench = format!(
        "pgbench_steps {pgbench_url} '{}' -c {CLIENTS} -j 2 -T {} | awk '/^tps = / {{ print $3 }}'",
        texts[0],
        ROUND.as_secs()
    );
    let loads: &mut [Load] = &mut [
        &mut || steps_a_second(&mut stateless, texts, Writer::step),
        &mut || steps_a_second(&mut sessions, texts, Writer::step),
        &mut || postgres.run(&pgbench).parse().unwrap(),
    ];
    let rates = side_by_side(loads, ROUNDS, |load| load());
    for (protocol, ours) in [("stateless", rates[0]), ("with sessions", rates[1])] {
        row(&format!("PostgreSQL, {protocol}"), ours, "pgbench, the same statements", rates[2]);
    }
}

fn row(measure: &str, ours: f64, peer: &str, theirs: f64) {
    let digits = if ours / theirs < 3.0 { 2 } else { 1 };
    println!("| {measure} | {ours:.0} | {peer} | {theirs:.0} | {:.digits$}x |", ours / theirs);
}

/// Each client waits for its reply before it sends again.
fn steps_a_second<T: Send>(clients: &mut [T], texts: &[String], step: fn(&mut T, &str)) -> f64 {
    let start = Instant::now();
    let write = |client: &mut T| {
        let (first, mut steps) = (fastrand::usize(..texts.len()), 0);
        while start.elapsed() < ROUND {
            step(client, &texts[(first + steps) % texts.len()]);
            steps += 1;
        }
        steps
    };
    let steps: usize = std::thread::scope(|scope| {
        let running: Vec<_> =
            clients.iter_mut().map(|client| scope.spawn(move || write(client))).collect();
        running.into_iter().map(|it| it.join().unwrap()).sum()
    });
    steps as f64 / start.elapsed().as_secs_f64()
}

/// Fills in a request that was made once, since the clients share the server's cores.
struct Writer {
    agent: Agent,
    template: String,
    /// What a reply has in front of the step's place in its chain.
    counter: &'static str,
    steps: u64,
}

impl Writer {
    fn new(mut agent: Agent, tool: &str, arguments: Value, counter: &'static str) -> Self {
        let template = agent.message("tools/call", json!({ "name": tool, "arguments": arguments }));
        Self { agent, template, counter, steps: 0 }
    }

    fn step(&mut self, text: &str) {
        self.steps += 1;
        let number = self.steps.to_string();
        let request = self.template.replace("NUMBER", &number).replace("TEXT", text);
        let reply = self.agent.post(request).body;
        assert!(reply.contains(&format!("{}{number}", self.counter)), "{reply}");
    }
}

/// Clients of each protocol, all on one token.
fn swarms(replica: &Replica, token: &str) -> [Vec<Writer>; 2] {
    [false, true].map(|has_session| {
        let writer = |client| {
            let agent = Agent::new(replica.address, "bench", token);
            let agent = if has_session { agent.with_session() } else { agent };
            let step =
                json!({ "thought": "NUMBER. TEXT", "chainId": format!("{has_session}-{client}") });
            Writer::new(agent, "sequentialthinking", step, "\"thoughtHistoryLength\":")
        };
        (0..CLIENTS).map(writer).collect()
    })
}

fn durable_over_http(sandbox: &Sandbox) -> (Running, Vec<Writer>) {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut command = sandbox.program(tool("peer-durable/bin/mcp-sequential-thinking"));
    command.args(["--transport", "streamable-http", "--host", "127.0.0.1"]);
    command.args(["--port", &address.port().to_string()]);
    command.env("MCP_STORAGE_DIR", sandbox.path("durable"));
    let peer = Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually("the peer", || TcpStream::connect(address).ok());
    let writer = |_| {
        let mut agent = Agent::new(address, "bench", "");
        let create = json!({ "name": "create_session", "arguments": { "title": "Benchmark" } });
        let mut created = agent.request("tools/call", create).unwrap().json();
        let session = created["result"]["structuredContent"]["session_id"].take();
        let step =
            json!({ "session_id": session, "content": "NUMBER. TEXT", "request_id": "rNUMBER" });
        Writer::new(agent, "add_step", step, "\"position\":")
    };
    (peer, (0..CLIENTS).map(writer).collect())
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
