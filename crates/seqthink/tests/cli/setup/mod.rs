//! `seqthink setup` and `seqthink doctor`, in a scratch home.

mod doctor;
mod files;
mod hosts;
mod plugins;
mod programs;
mod replace;
mod settings;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{BINARY, Client, Sandbox};

const CLAUDE_SERVERS: &str = "home/.claude.json";
const CLAUDE_HOOKS: &str = "home/.claude/settings.json";
const CODEX_SERVERS: &str = "home/.codex/config.toml";
const CODEX_HOOKS: &str = "home/.codex/hooks.json";
const CONFIG: &str = "home/.config/seqthink/config.toml";
const GEMINI: &str = "home/.gemini/settings.json";

fn text(sandbox: &Sandbox, file: &str) -> String {
    std::fs::read_to_string(sandbox.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
}

/// A JSON or TOML file's values.
fn values(sandbox: &Sandbox, file: &str) -> Value {
    let text = text(sandbox, file);
    match file.ends_with(".toml") {
        true => toml_edit::de::from_str(&text).unwrap(),
        false => jsonc_parser::parse_to_serde_value(&text, &Default::default()).unwrap(),
    }
}

fn edit(sandbox: &Sandbox, file: &str, change: impl FnOnce(&mut Value)) {
    let mut values = values(sandbox, file);
    change(&mut values);
    sandbox.write(file, values.to_string());
}

/// Every file in the sandbox, with its content.
fn tree(sandbox: &Sandbox) -> BTreeMap<PathBuf, String> {
    let (root, mut files) = (sandbox.path(""), BTreeMap::new());
    let mut folders = vec![root.clone()];
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else {
                let content = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
                files.insert(path.strip_prefix(&root).unwrap().to_owned(), content);
            }
        }
    }
    files
}

/// An entry's command, with no variables but the home folder and the entry's own.
fn command_of(sandbox: &Sandbox, entry: &Value) -> Command {
    let listed = entry["command"].as_array().cloned().unwrap_or(vec![entry["command"].clone()]);
    let words = listed.iter().chain(entry["args"].as_array().into_iter().flatten());
    let mut words = words.map(|word| word.as_str().unwrap());
    let mut command = sandbox.program(words.next().unwrap());
    command.args(words);
    for (name, value) in entry["env"].as_object().into_iter().flatten() {
        command.env(name, value.as_str().unwrap());
    }
    command
}

fn start(sandbox: &Sandbox, entry: &Value) -> Client {
    Client::start(&mut command_of(sandbox, entry))
}

fn step_tool_of(sandbox: &Sandbox, entry: &Value) -> Value {
    start(sandbox, entry).request("tools/list", json!({}))["result"]["tools"][0]["name"].take()
}

fn hook_command(sandbox: &Sandbox, file: &str) -> String {
    let hooks = values(sandbox, file);
    hooks["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap().to_owned()
}

/// The binary at another path. A copy made in this process could be held open for writing by
/// another test's child, and then could not be run.
#[cfg(unix)]
fn binary_at(sandbox: &Sandbox, folder: impl AsRef<Path>) -> PathBuf {
    let path = sandbox.path(folder).join("seqthink");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    if std::fs::hard_link(BINARY, &path).is_err() {
        assert!(Command::new("cp").arg(BINARY).arg(&path).status().unwrap().success());
    }
    path
}

/// Output with the paths that differ from run to run replaced.
fn shown(sandbox: &Sandbox, output: &str) -> String {
    let output = output.replace(BINARY, "SEQTHINK").replace(env!("CARGO_PKG_VERSION"), "VERSION");
    let output = output.replace(&project_folder(sandbox), ".");
    with_slashes(&output.replace(sandbox.home().to_str().unwrap(), "~"))
}

/// As a host would name it.
fn project_folder(sandbox: &Sandbox) -> String {
    let resolved = sandbox.project().canonicalize().unwrap();
    resolved.to_str().unwrap().trim_start_matches(r"\\?\").to_owned()
}

/// With `/` between folders on Windows too, as in a hook's command.
fn with_slashes(text: &str) -> String {
    text.replace(std::path::MAIN_SEPARATOR, "/")
}
