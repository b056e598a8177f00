//! Decides whether a configured command may be run, and runs each once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use tokio::runtime::Runtime;

use super::handshake::{Greeting, greet};
use super::{Finding, fault};
use crate::hosts::config::launch::{Launch, is_same_file};
use crate::hosts::setup::program;

pub struct Runner {
    runtime: Runtime,
    patience: Duration,
    /// Programs that the user chose: this one, and those that their own files name.
    trusted: Vec<PathBuf>,
    answers: HashMap<Launch, Result<Greeting, String>>,
}

impl Runner {
    pub fn new(patience: Duration) -> Result<Self> {
        Ok(Self {
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
            patience,
            trusted: vec![std::env::current_exe()?, program::copy_path()?],
            answers: HashMap::new(),
        })
    }

    /// Gives the step tool that the command lists. `what` names the command, and `setup` is what
    /// would register it afresh.
    pub fn probe(
        &mut self,
        what: &str,
        launch: &Launch,
        is_in_project: bool,
        setup: &str,
    ) -> Result<String, Finding> {
        let named = &launch.program;
        let mend = format!("Run: {setup}");
        let not_run = |why: &str| {
            Finding::Note(format!(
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
            return Err(fault(format!("{what} runs {named}, which does not exist."), mend));
        };
        if program::is_temporary(&file) {
            return Err(fault(format!("{what} runs {named}, in a temporary cache."), mend));
        }
        let mut launch = Launch { program: file.display().to_string(), ..launch.clone() };
        if is_in_project || file.is_relative() {
            if !self.trusted.iter().any(|trusted| is_same_file(trusted, &file)) {
                return Err(not_run(&format!("this project chose the program {named}")));
            }
            launch = harmless(launch);
        }
        self.trusted.push(file);
        let answer = self.answers.entry(launch).or_insert_with_key(|launch| {
            self.runtime
                .block_on(greet(launch, self.patience))
                .map_err(|error| format!("{error:#}"))
        });
        match answer.clone() {
            Ok(Greeting { version, step_tool }) if version == env!("CARGO_PKG_VERSION") => {
                Ok(step_tool)
            }
            Ok(Greeting { version, .. }) => Err(Finding::Note(format!(
                "{what} runs seqthink {version}. To use this version, run: {setup}"
            ))),
            Err(cause) => Err(fault(
                format!("{what} runs {named}, which fails: {cause}"),
                format!("Correct that, or run: {setup} --remove; {setup}"),
            )),
        }
    }
}

/// A repository's arguments and variables could make even our own program do anything.
fn harmless(launch: Launch) -> Launch {
    let mut plain = Launch::of(launch.program.clone());
    if let Some(dialect) = launch.setting("dialect") {
        plain.set("dialect", dialect);
    }
    plain
}
