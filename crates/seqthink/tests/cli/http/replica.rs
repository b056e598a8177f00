//! A running `seqthink serve`, and tokens for it.

use std::net::SocketAddr;
use std::process::{Child, Command};

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::support::{Sandbox, eventually};

/// Dropping it kills the server, with SIGKILL.
pub struct Replica {
    pub child: Child,
    pub address: SocketAddr,
    log: NamedTempFile,
}

impl Replica {
    /// On a free port of loopback.
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        Self::spawn(sandbox.command(&["serve", "--listen", "0"]).args(arguments))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let child = command.stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut replica = Self { child, address: ([127, 0, 0, 1], 0).into(), log };
        replica.address = address_in(&replica.logged("listening"));
        replica
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    /// Waits for the first line with this message.
    pub fn logged(&mut self, message: &str) -> Value {
        eventually(message, || {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let log = self.log();
            let mut lines = log.lines().filter_map(|it| serde_json::from_str::<Value>(it).ok());
            let line = lines.find(|line| line["message"] == message);
            assert!(line.is_some() || !has_ended, "the server ended: {log}");
            line
        })
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn address_in(listening: &Value) -> SocketAddr {
    let url = listening["url"].as_str().unwrap();
    url.trim_start_matches("http://").trim_end_matches("/mcp").parse().unwrap()
}

pub fn token(sandbox: &Sandbox, project: &str, arguments: &[&str]) -> String {
    let create = [&["token", "create", "--project", project], arguments].concat();
    sandbox.run(&create).trim_end().to_owned()
}
