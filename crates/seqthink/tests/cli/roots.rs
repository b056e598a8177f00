//! A server started in the home folder learns its project from the client's roots.

use serde_json::{Value, json};

use crate::support::{Client, Sandbox};

fn at_home(sandbox: &Sandbox) -> Client {
    Client::spawn(sandbox.command(&[]).current_dir(sandbox.home()))
}

fn roots(sandbox: &Sandbox) -> Value {
    json!({ "roots": [{ "uri": url::Url::from_file_path(sandbox.project()).unwrap().as_str() }] })
}

#[test]
fn a_slow_reply_is_waited_for_and_a_late_one_still_counts() {
    for is_late in [false, true] {
        let sandbox = Sandbox::new();
        let client = &mut at_home(&sandbox);
        client.initialize(json!({ "roots": {} }));
        client.send_call("sequentialthinking", json!({ "thought": "Uploads fail." }));
        let asked = client.receive().unwrap();
        assert_eq!(asked["method"], "roots/list");
        match is_late {
            true => drop(Client::reply_in(&client.receive().unwrap()).unwrap()),
            false => std::thread::sleep(std::time::Duration::from_millis(2500)),
        }
        let reply = json!({ "jsonrpc": "2.0", "id": asked["id"], "result": roots(&sandbox) });
        client.write(format!("{reply}\n").as_bytes());
        client.request("ping", json!({}));
        client.step(json!({ "thought": "Logins fail.", "chainId": "logins" }));

        let listed = sandbox.run(&["list"]);
        assert!(listed.contains("Logins fail"), "{listed}");
        assert_eq!(listed.contains("Uploads fail"), !is_late, "{listed}");
    }
}

#[test]
fn a_stateless_client_is_asked_once_whatever_it_replies() {
    for has_list in [true, false] {
        let sandbox = Sandbox::new();
        let client = &mut at_home(&sandbox);
        let first = json!({
            "name": "sequentialthinking",
            "arguments": { "thought": "Uploads fail." },
            "_meta": {
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": { "roots": {} },
            },
        });
        let asked = client.request("tools/call", first.clone())["result"].take();
        assert_eq!(asked["resultType"], "input_required");
        assert_eq!(asked["inputRequests"]["roots"]["method"], "roots/list");

        let (mut again, mut next) = (first.clone(), first);
        again["inputResponses"] = json!({ "roots": has_list.then(|| roots(&sandbox)) });
        next["arguments"]["thought"] = "The proxy drops them.".into();
        for (call, length) in [(again, 1), (next, 2)] {
            let reply = Client::reply_in(&client.request("tools/call", call)).unwrap();
            assert_eq!(reply["thoughtHistoryLength"], length);
        }
        assert_eq!(sandbox.run(&["list"]).contains("Uploads fail"), has_list);
    }
}
