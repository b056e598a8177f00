//! `model`, and what happens without a whole one. The real model's tests are in tests/model.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use serde_json::json;

use crate::support::{Sandbox, stdout_of};

const FOLDER: &str = "home/.local/share/seqthink/model";

/// A hub on loopback that gives these replies in turn. Returns its URL, and the requests it gets.
fn hub(replies: &'static [&'static str]) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mirror/", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for (reply, stream) in replies.iter().zip(listener.incoming()) {
            let mut stream = stream.unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let _ = sender.send(head[0].clone());
            write!(stream, "HTTP/1.1 {reply}").unwrap();
        }
    });
    (url, requests)
}

#[track_caller]
fn failure(sandbox: &Sandbox, variable: (&str, &str), arguments: &[&str]) -> String {
    let output = sandbox.command(arguments).envs([variable]).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_failed_download_names_its_cause_and_leaves_nothing() {
    const MOVED: &str = "302 Found\r\nConnection: close\r\nLocation: /elsewhere\r\n\r\n";
    for (replies, cause) in [
        (&["404 Not Found\r\n\r\n"][..], "it answered 404 Not Found"),
        (&["200 OK\r\nContent-Length: 22972370\r\n\r\nonnx"], "cut off after 4 of 22972370 bytes"),
        (&[MOVED, "200 OK\r\n\r\n<p>Sign in to the Wi-Fi</p>"], "has the wrong checksum"),
    ] {
        let (sandbox, (url, requests)) = (Sandbox::new(), hub(replies));
        let said = failure(&sandbox, ("HF_ENDPOINT", &url), &["model", "install"]);
        assert!(said.contains("the model was not installed") && said.contains(cause), "{said}");
        assert_eq!(
            requests.recv().unwrap(),
            "GET /mirror/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9\
             /onnx/model_quantized.onnx HTTP/1.1"
        );
        assert_eq!(sandbox.path(FOLDER).parent().unwrap().read_dir().unwrap().count(), 0);
        assert!(sandbox.run(&["model"]).contains("not installed"));
    }
    let said = failure(&Sandbox::new(), ("HF_ENDPOINT", "mirror"), &["model", "install"]);
    assert!(said.contains("HF_ENDPOINT is not"), "{said}");
}

#[test]
fn setup_downloads_only_when_asked_and_nothing_else_does() {
    let (sandbox, (url, requests)) = (Sandbox::new(), hub(&["503 Service Unavailable\r\n\r\n"]));
    sandbox.server(&[]).step(json!({ "thought": "The stock went below zero." }));
    for arguments in [
        "setup cursor",
        "setup cursor --no-model",
        "setup cursor --model --dry-run",
        "setup cursor --remove",
        "model",
        "index",
        "search stock",
        "doctor",
    ] {
        let arguments: Vec<_> = arguments.split(' ').collect();
        stdout_of(sandbox.command(&arguments).env("HF_ENDPOINT", &url));
    }
    assert!(requests.try_recv().is_err());
    let said = failure(&sandbox, ("HF_ENDPOINT", &url), &["setup", "cursor", "--model"]);
    assert!(said.contains("Set up seqthink") && said.contains("answered 503"), "{said}");
}

#[test]
fn a_broken_model_is_reported_and_recall_goes_on_by_words() {
    let sandbox = Sandbox::new();
    let text = "The reserve_stock function loses updates under concurrent checkouts.";
    sandbox.server(&[]).step(json!({ "thought": text }));
    let weights = format!("{FOLDER}/onnx/model_quantized.onnx");
    for (content, cause) in [
        (None, "model_quantized.onnx is missing"),
        (Some(vec![0; 100]), "model_quantized.onnx is damaged"),
        (Some(vec![0; 22_972_370]), "model_quantized.onnx is damaged"),
    ] {
        sandbox.write(format!("{FOLDER}/tokenizer.json"), "{}");
        content.map(|content| sandbox.write(&weights, content));
        for command in ["model", "doctor", "index"] {
            let said = failure(&sandbox, ("SEQTHINK_MODEL", ""), &[command]);
            assert!(said.contains(cause) && said.contains("seqthink model"), "{said}");
        }
        assert!(sandbox.run(&["search", "concurrent checkouts"]).contains("loses updates"));
        let reply = sandbox.server(&[]).step(json!({ "thought": format!("Again: {text}") }));
        assert_eq!(reply["notices"][0]["kind"], "related", "{reply}");
    }
    assert!(stdout_of(sandbox.command(&["model"]).env("SEQTHINK_MODEL", "off")).contains("off"));
    assert!(sandbox.run(&["model", "remove"]).starts_with("Removed"));
    assert_eq!(sandbox.run(&["model", "remove"]), "No model is installed.\n");
}

#[test]
fn a_folder_of_the_users_is_saved_whole_and_never_removed() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("app/models/notes.txt", "mine");
    sandbox.run(&["setup", "cursor", "--model-folder", "models"]);
    let path = stdout_of(sandbox.command(&["model", "path"]).current_dir(sandbox.home()));
    let canonical = |path: &std::path::Path| path.canonicalize().unwrap();
    assert_eq!(canonical(path.trim().as_ref()), canonical(file.parent().unwrap()));
    assert!(sandbox.fail(&["model", "remove"]).contains("deletes no folder of yours"));
    assert!(file.exists());
}
