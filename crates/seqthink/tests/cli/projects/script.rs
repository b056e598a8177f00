//! Two homes on one store, and a small language for what their users do.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, stdout_of};

pub struct Team {
    pub sandbox: Sandbox,
    pub store: String,
}

impl Team {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        let store = sandbox.path("team.db").display().to_string();
        Self { sandbox, store }
    }

    /// Folders under `mate/` are used from a second home.
    pub fn command(&self, folder: &str, arguments: &[&str]) -> Command {
        let mut command = self.sandbox.command(arguments);
        command.current_dir(self.sandbox.path(folder)).env("SEQTHINK_STORE", &self.store);
        if folder.starts_with("mate/") {
            command.env("HOME", self.sandbox.path("mate-home"));
        }
        command
    }

    #[track_caller]
    pub fn run(&self, folder: &str, arguments: &[&str]) -> String {
        stdout_of(&mut self.command(folder, arguments))
    }

    pub fn server(&self, folder: &str) -> Client {
        Client::start(&mut self.command(folder, &[]))
    }

    /// The names of the chains that a folder sees.
    pub fn chains(&self, folder: &str) -> BTreeSet<String> {
        let listed: Vec<Value> =
            serde_json::from_str(&self.run(folder, &["list", "--json"])).unwrap();
        listed.iter().filter_map(|chain| Some(chain["name"].as_str()?.to_owned())).collect()
    }

    /// Each line is `FOLDER writes CHAIN`, `FOLDER sees CHAIN...`, `FOLDER: GIT; GIT...`,
    /// `move FROM TO` or `delete FOLDER`. `$ROOT` is the folder that holds the others.
    #[track_caller]
    pub fn play(&self, script: &str) {
        let path = |folder| self.sandbox.path(folder);
        for line in script.lines().map(str::trim).filter(|line| !line.is_empty()) {
            match line.split(' ').collect::<Vec<_>>()[..] {
                [folder, "writes", chain] => {
                    std::fs::create_dir_all(path(folder)).unwrap();
                    self.server(folder).step(json!({ "thought": chain, "chainId": chain }));
                }
                [folder, "sees", ref chains @ ..] => {
                    let expected = chains.iter().map(|&chain| chain.to_owned()).collect();
                    assert_eq!(self.chains(folder), expected, "at `{line}` of {script}");
                }
                ["move", from, to] => std::fs::rename(path(from), path(to)).unwrap(),
                ["delete", folder] => std::fs::remove_dir_all(path(folder)).unwrap(),
                _ => {
                    let (folder, commands) = line.split_once(": ").unwrap();
                    std::fs::create_dir_all(path(folder)).unwrap();
                    commands.split("; ").for_each(|command| self.git(folder, command));
                }
            }
        }
    }

    fn git(&self, folder: &str, command: &str) {
        let command = (command.replace("$ROOT", self.sandbox.path("").to_str().unwrap()))
            .replace("commit ", "commit --allow-empty ")
            .replace("init", "init -b main");
        super::git(&self.sandbox, folder, &command);
    }
}
