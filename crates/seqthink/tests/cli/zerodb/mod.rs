//! `--zerodb`, against a stand-in. Every command here has `ZERODB_BASE_URL` on loopback.

mod account;
mod hand_off;
mod npm;
mod outages;
mod stand_in;

use std::process::Command;

use serde_json::{Value, json};

use self::stand_in::{CREATE, EMAIL, KEY, Mood, PROVISION, StandIn};
use crate::support::{Client, Sandbox, eventually, stdout_of};

const CREDENTIALS: &str = "home/.zerodb/credentials.json";

impl StandIn {
    fn command(&self, machine: &Sandbox, arguments: &[&str]) -> Command {
        let mut command = machine.command(arguments);
        command.env("ZERODB_BASE_URL", &self.base);
        command
    }

    fn agent(&self, machine: &Sandbox) -> Client {
        Client::start(&mut self.command(machine, &["--zerodb"]))
    }

    /// A machine with the file that the npm package leaves, with some fields changed.
    fn machine(&self, changes: Value) -> Sandbox {
        let mut file = json!({
            "api_key": KEY, "project_id": "customer", "base_url": self.base, "claimed": false,
            "expires_at": "2998-01-01T00:00:00Z", "claim_url": "https://claim.example/customer",
        });
        file.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let machine = Sandbox::new();
        machine.write(CREDENTIALS, format!("{file:#}"));
        machine
    }

    /// What `doctor` prints, whatever it thinks of the machine's hosts.
    fn doctor(&self, machine: &Sandbox) -> String {
        String::from_utf8(self.command(machine, &["doctor"]).output().unwrap().stdout).unwrap()
    }
}

impl Client {
    /// Concludes until the reply has the remote id, which a loaded machine may delay.
    #[track_caller]
    fn conclude_remotely(&mut self, arguments: Value) -> Value {
        let is_remote = |reply: &Value| reply.get("local_only").is_none();
        eventually("the upload", || Some(self.conclude(arguments.clone())).filter(is_remote))
    }
}

#[track_caller]
fn assert_has(text: &impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no {part:?} in {text:.3000}");
}

fn read(machine: &Sandbox, path: &str) -> String {
    std::fs::read_to_string(machine.path(path)).unwrap()
}
