//! The `seqthink` binary: an MCP server on stdio, and commands for people and hosts.
//!
//! It is a library only so that `seqthink-fuzz` can link it.

mod commands;
mod http;
mod mcp;
mod zerodb;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use seqthink_app::terminal;

pub use self::mcp::wire;

pub fn run() -> ExitCode {
    let cli = match commands::Cli::try_parse() {
        Ok(cli) => cli,
        // A host takes a hook's status 2, which clap gives for bad usage, as "block this action".
        Err(error) if error.use_stderr() && std::env::args_os().any(|word| word == "hook") => {
            let _ = error.print();
            return ExitCode::FAILURE;
        }
        Err(error) => error.exit(),
    };
    match cli.run() {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading, such as `head`, has all that they want.
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "seqthink: {}", terminal::safe(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
