//! A shell with the functions of tests/postgres/tools.sh, and a server that ends with it.

use std::process::Command;

use crate::support::Client;

pub struct Postgres(Client);

impl Postgres {
    pub fn start() -> Self {
        let mut shell = Client::spawn(
            Command::new("bash").current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")),
        );
        shell.write(b"source scripts/tools.sh; source tests/postgres/tools.sh\n");
        shell.write(b"start_postgres >&2; trap stop_postgres EXIT\n");
        Self(shell)
    }

    /// The one line that a command prints.
    pub fn run(&mut self, command: &str) -> String {
        self.0.write(format!("echo \"$({command})\"\n").as_bytes());
        self.0.receive_line().unwrap().trim_end().to_owned()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.0.close_input();
        let _ = self.0.child.wait();
    }
}
