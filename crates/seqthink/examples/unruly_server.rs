//! An MCP server that misbehaves on request, for the tests of `--upstream`.
//!
//! It speaks the older protocol on stdio, and logs what it is asked to the file `LOG`. Its argument
//! says how to start: `broken`, `mute`, `strict`, `clingy` or `seqthink`.

#![expect(clippy::unwrap_used, reason = "a test's server fails by panicking")]

use std::io::Write;
use std::path::Path;
use std::process::{self, Command};
use std::time::Duration;
use std::{env, fs, io, thread};

use serde_json::{Value, json};

const TOOLS: [&str; 12] = [
    "echo",
    "answer",
    "environment",
    "wait_for_file",
    "hang",
    "crash",
    "crash_once",
    "crash_once_read_only",
    "junk",
    "flood",
    "start_child",
    "grow",
];
const TOOLS_PER_PAGE: usize = 5;

fn main() {
    let mode = env::args().nth(1).unwrap_or_default();
    log(&format!("start {}", process::id()));
    match mode.as_str() {
        "broken" => {
            eprintln!("Cannot find module 'left-pad' {:?}", env::var("SERVICE_KEY"));
            process::exit(2);
        }
        "mute" => forever(),
        _ => println!("Unruly server, listening on stdio"),
    }
    let mut tools = TOOLS.to_vec();
    for line in io::stdin().lines() {
        let message: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let (id, params) = (message["id"].clone(), &message["params"]);
        match message["method"].as_str().unwrap() {
            "initialize" => {
                let info = json!({ "name": mode, "version": "1" });
                let capabilities = json!({ "tools": { "listChanged": true } });
                let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": capabilities, "serverInfo": info });
                answer(&id, hello);
            }
            "tools/list" => answer(&id, page(&tools, params["cursor"].as_str())),
            "tools/call" if params["name"] == "grow" => {
                tools.push("grown");
                say(json!({ "jsonrpc": "2.0", "method": "notifications/tools/list_changed" }));
                answer(&id, text("grew"));
            }
            "tools/call" => call(id, params["name"].as_str().unwrap(), params["arguments"].clone()),
            "notifications/cancelled" => log("cancelled"),
            _ if id.is_null() => {}
            _ if mode == "strict" => process::exit(1),
            _ => say(
                json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32601, "message": "no" } }),
            ),
        }
    }
    if mode == "clingy" {
        forever();
    }
}

fn page(tools: &[&str], cursor: Option<&str>) -> Value {
    let from = cursor.map_or(0, |cursor| cursor.parse().unwrap());
    let tool = |name: &&str| {
        json!({
            "name": name,
            "description": format!("The {name} tool."),
            "inputSchema": {
                "type": "object",
                "properties": { "text": { "type": "string" }, "times": { "type": "integer" } },
                "required": ["text"],
            },
            "annotations": { "readOnlyHint": name.ends_with("read_only") },
        })
    };
    let next = from + TOOLS_PER_PAGE;
    let listed: Vec<_> = tools.iter().skip(from).take(TOOLS_PER_PAGE).map(tool).collect();
    json!({ "tools": listed, "nextCursor": (next < tools.len()).then(|| next.to_string()) })
}

fn call(id: Value, tool: &str, arguments: Value) {
    let said = arguments["text"].as_str().unwrap_or_default().to_owned();
    log(format!("{tool} {said}").trim_end());
    match tool {
        "answer" => answer(&id, arguments),
        "environment" => answer(&id, text(&Value::from_iter(env::vars()).to_string())),
        "wait_for_file" => drop(thread::spawn(move || {
            while !Path::new(&said).exists() {
                thread::sleep(Duration::from_millis(5));
            }
            answer(&id, text("it came"));
        })),
        "hang" => forever(),
        "crash" | "crash_once" | "crash_once_read_only"
            if tool == "crash" || fs::File::create_new(tool).is_ok() =>
        {
            eprintln!("out of cheese");
            process::exit(3);
        }
        "junk" => {
            println!("<html>502 Bad Gateway</html>");
            if !said.is_empty() {
                print!("building...");
                answer(&id, text(&said));
            }
        }
        "flood" => while io::stdout().write_all(said.repeat(4096).as_bytes()).is_ok() {},
        "start_child" => {
            #[expect(clippy::zombie_processes, reason = "it is left for seqthink to end")]
            let child = Command::new(env::current_exe().unwrap()).arg("mute").spawn().unwrap();
            answer(&id, text(&child.id().to_string()));
        }
        _ => answer(&id, text(&said.repeat(arguments["times"].as_u64().unwrap_or(1) as usize))),
    }
}

fn text(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }] })
}

fn answer(id: &Value, result: Value) {
    say(json!({ "jsonrpc": "2.0", "id": id, "result": result }));
}

fn say(message: Value) {
    io::stdout().write_all(format!("{message}\n").as_bytes()).unwrap();
}

fn log(line: &str) {
    if let Some(path) = env::var_os("LOG") {
        let mut file = fs::File::options().append(true).create(true).open(path).unwrap();
        file.write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}

/// Long enough for any test, yet a test that fails leaves nothing behind for good.
fn forever() -> ! {
    thread::sleep(Duration::from_secs(600));
    process::exit(0)
}
