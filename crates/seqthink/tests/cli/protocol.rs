//! The wire: every request gets an answer, in both eras of MCP.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, content, stable, stdout_of};

fn step_line(id: u32, arguments: &str) -> String {
    format!(
        r#"{{"method":"tools/call","params":{{"name":"sequential_think","arguments":{arguments}}},"jsonrpc":"2.0","id":{id}}}"#
    )
}

fn answer_to(client: &mut Client, line: impl AsRef<[u8]>) -> Value {
    client.write(&[line.as_ref(), b"\n"].concat());
    client.receive().unwrap()
}

#[test]
fn bad_messages_are_answered_and_the_server_goes_on() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let deep =
        format!(r#"{{"thought":"x","extra":{}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    for (line, id, code) in [
        (r#"{"jsonrpc":"2.0","id":5,"method":"#.to_owned(), json!(null), -32700),
        ("hello".into(), json!(null), -32700),
        (step_line(6, &deep), json!(6), -32700),
        ("[]".into(), json!(null), -32600),
        (r#"{"jsonrpc":"2.0","id":7}"#.into(), json!(7), -32600),
        (r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#.into(), json!(null), -32600),
        (r#"{"jsonrpc":"2.0","id":"a","method":"no/such"}"#.into(), json!("a"), -32601),
        (r#"{"jsonrpc":"2.0","id":8,"method":"tools/call"}"#.into(), json!(8), -32602),
        (
            r#"{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":"x"}}"#.into(),
            json!(9),
            -32602,
        ),
        (step_line(10, "[1]"), json!(10), -32602),
    ] {
        let answer = answer_to(client, &line);
        assert_eq!(
            (answer.get("id"), &answer["error"]["code"]),
            (Some(&id), &json!(code)),
            "{line:.80}"
        );
    }
    let null_arguments = Client::reply_in(&answer_to(client, step_line(11, "null")));
    assert!(null_arguments.unwrap_err().starts_with("thought is required"));
    let oversized =
        answer_to(client, step_line(12, &json!({ "thought": "x".repeat(9 << 20) }).to_string()));
    assert_eq!(oversized["id"], 12);
    assert!(Client::reply_in(&oversized).unwrap_err().contains("1 MiB"));
    assert_eq!(client.step(json!({ "thought": "Still here." }))["thoughtHistoryLength"], 1);
}

#[test]
#[cfg(target_os = "linux")]
fn huge_deep_and_crowded_messages_are_refused_under_a_memory_cap() {
    let sandbox = Sandbox::new();
    let capped = ["-c", "ulimit -d 65536; exec \"$0\"", crate::support::BINARY];
    let client = &mut Client::start(sandbox.program("sh").args(capped));
    let crowd = format!("[{}0]", "0,".repeat(3 << 20));
    for (value, cause) in [
        (format!("\"{}\"", "x".repeat(100 << 20)), "limit of 8 MiB"),
        ("[".repeat(50 << 20) + &"]".repeat(50 << 20), "limit of 8 MiB"),
        ("[".repeat(150_000) + &"]".repeat(150_000), "recursion limit"),
        (format!("\"{crowd}\""), "toolCall must be an object"),
        (crowd, "limit of 200000 values"),
    ] {
        let line = step_line(2, &format!(r#"{{"thought":"x","toolCall":{value}}}"#));
        let answer = answer_to(client, line);
        assert!(answer["id"] == 2 && answer.to_string().contains(cause), "{answer}");
    }
    let commas = ",[{\"\\".repeat(200_000);
    assert_eq!(client.step(json!({ "thought": commas }))["thoughtHistoryLength"], 1);
}

#[test]
fn text_that_was_cut_inside_a_character_is_kept() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&[]);
    let mut echo =
        |line: &[u8]| Client::reply_in(&answer_to(client, line)).unwrap()["thought"].take();
    assert_eq!(
        echo(step_line(2, r#"{"thought":"\ud83d\ude42 \\ud83d \ud83d"}"#).as_bytes()),
        "🙂 \\ud83d \u{fffd}"
    );
    let bytes = step_line(3, r#"{"thought":"cut ?"}"#)
        .bytes()
        .map(|it| if it == b'?' { 0xf0 } else { it })
        .collect::<Vec<_>>();
    assert_eq!(echo(&bytes), "cut \u{fffd}");
    assert_eq!(
        echo(format!("\u{feff}{}\r", step_line(4, r#""{\"thought\":\"quoted\"}""#)).as_bytes()),
        "quoted"
    );
}

#[test]
fn pipelined_steps_apply_in_order_and_are_all_answered_before_exit() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.server(&[]);
    // More than a pipe holds, with one id used twice, and no line break at the end.
    let lines: Vec<_> = (1..=1500u32)
        .map(|n| step_line(n.max(2), &json!({ "thought": format!("n{n}") }).to_string()))
        .collect();
    client.write(lines.join("\n").as_bytes());
    client.close_input();
    let replies: Vec<_> =
        std::iter::from_fn(|| client.receive()).map(|it| Client::reply_in(&it).unwrap()).collect();
    assert_eq!(replies.len(), lines.len());
    assert!(replies.iter().all(|reply| reply["thought"] == format!("n{}", reply["steps_so_far"])));
    assert!(client.finish().success());
}

#[test]
fn launching_touches_nothing_and_the_end_of_input_ends_it() {
    let sandbox = Sandbox::new();
    assert_eq!(stdout_of(sandbox.command(&[]).stdin(Stdio::null())), "");
    let mut client = sandbox.server(&[]);
    assert_eq!(
        client.request("tools/list", json!(null))["result"]["tools"].as_array().unwrap().len(),
        4
    );
    assert!(client.finish().success());
    assert_eq!(std::fs::read_dir(sandbox.home()).unwrap().count(), 0);
}

#[test]
#[cfg(unix)]
fn sockets_serve_as_standard_streams() {
    use std::io::{Read, Write};
    use std::os::fd::OwnedFd;

    let sandbox = Sandbox::new();
    let (mut ours, theirs) = std::os::unix::net::UnixStream::pair().unwrap();
    let [input, output] = [theirs.try_clone().unwrap(), theirs].map(OwnedFd::from);
    let mut server = sandbox.command(&[]).stdin(input).stdout(output).spawn().unwrap();
    ours.write_all(br#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#).unwrap();
    ours.shutdown(std::net::Shutdown::Write).unwrap();
    let mut answer = String::new();
    ours.read_to_string(&mut answer).unwrap();
    assert_eq!(answer, "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n");
    assert!(server.wait().unwrap().success());
}

#[test]
fn the_stateless_era_needs_no_handshake() {
    let sandbox = Sandbox::new();
    let client = &mut Client::spawn(&mut sandbox.command(&[]));
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "modern", "version": "1" },
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let discovered = client.request("server/discover", json!({ "_meta": meta }));
    assert!(discovered["result"]["instructions"].as_str().unwrap().contains("sequential_resume"));
    let mut call =
        |name: &str, arguments: Value| {
            Client::reply_in(&client.request(
                "tools/call",
                json!({ "name": name, "arguments": arguments, "_meta": meta }),
            ))
            .unwrap()
        };
    let chain = call("sequentialthinking", json!({ "thought": "Uploads fail." }))["chainId"].take();
    assert!(
        content(&call("sequential_resume", json!({ "chain_id": chain })))
            .contains("Begun by modern")
    );
}

#[test]
fn chains_and_the_brief_are_resources() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&["--store", "memory"]);
    for n in 0..101 {
        client.step(json!({ "thought": format!("Topic {n}"), "chainId": format!("topic {n}"), "nextThoughtNeeded": false }));
    }
    let first = client.request("resources/list", json!({}))["result"].take();
    let second =
        client.request("resources/list", json!({ "cursor": first["nextCursor"] }))["result"].take();
    assert_eq!(
        (first["resources"].as_array().unwrap().len(), &first["resources"][0]["uri"]),
        (101, &json!("seqthink://brief"))
    );
    insta::assert_snapshot!(stable(&second.to_string()), @r#"{"resources":[{"uri":"seqthink://chain/[chain1]","name":"topic 0","title":"Topic 0","description":"1 step, finished","mimeType":"text/markdown"}]}"#);
    let mut read =
        |uri: &Value| client.request("resources/read", json!({ "uri": uri })).to_string();
    assert!(read(&second["resources"][0]["uri"]).contains("## Step 1\\nTopic 0"));
    assert!(read(&json!("seqthink://chain/topic%207")).contains("Topic 7"));
    assert!(read(&json!("seqthink://brief")).contains("Topic 100"));
    assert!(read(&json!("seqthink://chain/nothing")).contains("-32002"));
    assert_eq!(client.step(json!({ "thought": "Not diverted." }))["thoughtHistoryLength"], 1);
}

#[test]
fn the_prompt_names_the_listed_tool_and_the_task() {
    let sandbox = Sandbox::new();
    let client = &mut sandbox.server(&["--dialect", "zerodb"]);
    let name = client.request("prompts/list", json!({}))["result"]["prompts"][0]["name"].take();
    let prompt = client
        .request("prompts/get", json!({ "name": name, "arguments": { "task": "Fix uploads" } }));
    let text = prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap();
    assert!(
        text.contains("with sequential_think.") && text.ends_with("Task: Fix uploads"),
        "{text}"
    );
}

#[test]
fn steps_are_logged_only_when_asked_for_off_a_terminal() {
    let sandbox = Sandbox::new();
    let log_with = |disabled: &str| {
        let log = std::fs::File::create(sandbox.path("log")).unwrap();
        let mut client = Client::start(
            sandbox.command(&[]).env("DISABLE_THOUGHT_LOGGING", disabled).stderr(log),
        );
        client.step(json!({ "thought": "上传 fails.\u{1b}[2J", "totalThoughts": 3 }));
        client.step(json!({ "thought": "Large ones.", "revisesThought": 1 }));
        client.step(json!({ "thought": "Or DNS.", "branchId": "dns", "branchFromThought": 1 }));
        client.finish();
        std::fs::read_to_string(sandbox.path("log")).unwrap()
    };
    assert_eq!([log_with(""), log_with("true")], ["", ""]);
    insta::assert_snapshot!(log_with("false"), @r"
    ┌──────────────────────┐
    │ 💭 Thought 1/3       │
    ├──────────────────────┤
    │ 上传 fails.\u{1b}[2J │
    └──────────────────────┘
    ┌──────────────────────────────────────┐
    │ 🔄 Revision 2/3 (revising thought 1) │
    ├──────────────────────────────────────┤
    │ Large ones.                          │
    └──────────────────────────────────────┘
    ┌─────────────────────────────────────────┐
    │ 🌿 Branch 3/3 (from thought 1, ID: dns) │
    ├─────────────────────────────────────────┤
    │ Or DNS.                                 │
    └─────────────────────────────────────────┘
    ");
}
