//! What a tool call through seqthink adds to the direct call, on the official filesystem server.

use serde_json::json;

use crate::contender::STEP_CHARS;
use crate::corpus::Corpus;
use crate::measure::{duration, median, side_by_side, time, tool};
use crate::support::{Client, Sandbox};

pub fn run() {
    let (sandbox, corpus) = (Sandbox::new(), &mut Corpus::new(4));
    let node = tool("node/bin/node");
    let main = tool("upstream/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
    let servers = json!({ "mcpServers": { "fs": { "command": node, "args": [main, "."] } } });
    sandbox.write("app/servers.json", servers.to_string());
    let mut server = sandbox.program(&node);
    let mut direct = Client::start(server.arg(&main).arg(".").stderr(std::process::Stdio::null()));
    let mut ours = sandbox.server(&["--upstream", "servers.json", "--max-tool-calls", "100000"]);

    println!("| File read | Direct | Through seqthink | Plain step | Added, in plain steps |");
    println!("| --- | --- | --- | --- | --- |");
    // In a run of calls, no process is idle for long enough to be slow to wake.
    for (size, characters, rounds, calls) in [
        ("100 bytes", 100, 1_000, 1),
        ("4 kB", 4_000, 1_000, 1),
        ("16 kB", 16_000, 1_000, 1),
        ("1 MB, cut", 1_000_000, 100, 1),
        ("100 bytes, in runs of 40", 100, 31, 40),
        ("4 kB, in runs of 40", 4_000, 31, 40),
    ] {
        let path = sandbox.write("app/notes.txt", corpus.text(characters));
        let read = json!({ "name": "read_text_file", "arguments": { "path": path } });
        let times = side_by_side(&mut ["direct", "through", "plain"], rounds, |&mut way| {
            let call = |_| {
                let mut step = json!({ "thought": corpus.text(STEP_CHARS), "chainId": way });
                if way == "through" {
                    step["toolCall"] = read.clone();
                }
                let step = json!({ "name": "interleaved-thinking", "arguments": step });
                let (client, call) =
                    if way == "direct" { (&mut direct, read.clone()) } else { (&mut ours, step) };
                let mut answer = String::new();
                let micros = time(|| {
                    client.send("tools/call", call);
                    answer = client.receive_line().unwrap();
                });
                assert!(!answer.contains("\"isError\":true"), "{answer}");
                assert_eq!(answer.contains("\"success\":true"), way == "through", "{answer}");
                micros
            };
            median((0..calls).map(call).collect())
        });
        let added = (times[1] - times[0]) / times[2];
        let times: Vec<_> = times.into_iter().map(duration).collect();
        println!("| {size} | {} | {added:.1} |", times.join(" | "));
    }
}
