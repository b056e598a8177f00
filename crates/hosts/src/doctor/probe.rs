//! Decides whether a configured command may be run, and runs each once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use tokio::runtime::Runtime;

use super::handshake::{ServerInfo, handshake};
use crate::config::launch::{Launch, is_same_file};
use crate::config::program;
use crate::description::Check;

pub struct Prober {
    runtime: Runtime,
    timeout: Duration,
    /// Programs that the user chose: this one, and those that their own files name.
    trusted: Vec<PathBuf>,
    answers: HashMap<Launch, Result<ServerInfo, String>>,
}

impl Prober {
    pub fn new(timeout: Duration) -> Result<Self> {
        Ok(Self {
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
            timeout,
            trusted: vec![std::env::current_exe()?, program::copy_path()?],
            answers: HashMap::new(),
        })
    }

    /// Starts the command, and gives the step tool that it lists. In messages, `what` names the
    /// command and `setup` is the command line that registers it again.
    pub fn probe(
        &mut self,
        what: &str,
        launch: &Launch,
        is_in_project: bool,
        setup: &str,
    ) -> Result<String, Check> {
        let named = &launch.program;
        let fix = format!("Run: {setup}");
        let not_run = |why: &str| {
            Check::Note(format!(
                "{what} was not tried: {why}. To register this seqthink, run: {setup}"
            ))
        };
        if launch.is_through_runner() {
            return Err(not_run(&format!("it starts through {named}, which may download it")));
        }
        if !Path::new(named).is_file() && named.contains(['$', '{', '~']) {
            return Err(not_run(&format!("only the host can expand {named}")));
        }
        let Some(file) = program::resolve(named) else {
            return Err(Check::fault(format!("{what} runs {named}, which does not exist."), fix));
        };
        if program::is_temporary(&file) {
            return Err(Check::fault(format!("{what} runs {named}, in a temporary cache."), fix));
        }
        let mut launch = Launch { program: file.display().to_string(), ..launch.clone() };
        if is_in_project || file.is_relative() {
            if !self.trusted.iter().any(|trusted| is_same_file(trusted, &file)) {
                return Err(not_run(&format!("this project chose the program {named}")));
            }
            launch = without_project_input(launch);
        }
        self.trusted.push(file);
        let answer = self.answers.entry(launch).or_insert_with_key(|launch| {
            self.runtime
                .block_on(handshake(launch, self.timeout))
                .map_err(|error| format!("{error:#}"))
        });
        match answer.clone() {
            Ok(ServerInfo { version, step_tool }) if version == env!("CARGO_PKG_VERSION") => {
                Ok(step_tool)
            }
            Ok(ServerInfo { version, .. }) => Err(Check::Note(format!(
                "{what} runs seqthink {version}. To use this version, run: {setup}"
            ))),
            Err(cause) => Err(Check::fault(
                format!("{what} runs {named}, which fails: {cause}"),
                format!("Correct that, or run: {setup} --remove; {setup}"),
            )),
        }
    }
}

/// Keeps only the dialect, since a repository's arguments and variables could make even our own
/// program do anything.
fn without_project_input(launch: Launch) -> Launch {
    let mut plain = Launch::of(launch.program.clone());
    if let Some(dialect) = launch.setting("dialect") {
        plain.set("dialect", dialect);
    }
    plain
}
