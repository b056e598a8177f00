//! The flags for running tools, and the limits that they set.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use seqthink_core::limits::{STEPS_PER_CHAIN, TEXT_BYTES};

use seqthink_app::settings::{given, path_from};

/// The most bytes in one message from a server.
pub const MAX_MESSAGE_BYTES: usize = 32 << 20;

/// Kept as text, so that a host's empty variable or placeholder means "not set".
#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Running tools")]
pub struct Options {
    /// A JSON file of canned results by tool name, served in place of those tools
    #[arg(long, env = "SEQTHINK_MOCK_RESULTS", value_name = "FILE")]
    mock_results: Option<String>,

    /// Tool calls that one chain may make [default: 50]
    #[arg(long, env = "SEQTHINK_MAX_TOOL_CALLS", value_name = "N")]
    max_tool_calls: Option<String>,

    /// Seconds that one try of a tool call may take [default: 30]
    #[arg(long, env = "SEQTHINK_TOOL_TIMEOUT", value_name = "SECONDS")]
    tool_timeout: Option<String>,

    /// The most that a call's retryCount can be [default: 3]
    #[arg(long, env = "SEQTHINK_MAX_TOOL_RETRIES", value_name = "N")]
    max_tool_retries: Option<String>,

    /// Calls that one server is given at a time [default: 16]
    #[arg(long, env = "SEQTHINK_TOOL_SLOTS", value_name = "N")]
    tool_slots: Option<String>,

    /// Bytes of a tool's result that are returned and saved [default: 20000]
    #[arg(long, env = "SEQTHINK_MAX_TOOL_OUTPUT", value_name = "BYTES")]
    max_tool_output: Option<String>,
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub calls_per_chain: u32,
    pub timeout: Duration,
    pub retries: u32,
    pub slots: usize,
    pub output_bytes: usize,
}

impl Options {
    pub fn mock_results(&self) -> Result<Option<PathBuf>> {
        given(self.mock_results.as_deref()).map(|path| path_from(Path::new(""), path)).transpose()
    }

    pub fn limits(&self) -> Result<Limits> {
        let seconds = number("--tool-timeout", &self.tool_timeout, 0.001..=86_400.0)?;
        let calls = number("--max-tool-calls", &self.max_tool_calls, 0..=STEPS_PER_CHAIN)?;
        let output = number("--max-tool-output", &self.max_tool_output, 1_000..=TEXT_BYTES)?;
        Ok(Limits {
            calls_per_chain: calls.unwrap_or(50),
            timeout: Duration::from_secs_f64(seconds.unwrap_or(30.0)),
            retries: number("--max-tool-retries", &self.max_tool_retries, 0..=100)?.unwrap_or(3),
            slots: number("--tool-slots", &self.tool_slots, 1..=1_000)?.unwrap_or(16),
            output_bytes: output.unwrap_or(20_000),
        })
    }
}

fn number<T>(flag: &str, text: &Option<String>, range: RangeInclusive<T>) -> Result<Option<T>>
where
    T: std::str::FromStr + PartialOrd + std::fmt::Display,
{
    let read = |text: &str| {
        text.parse().ok().filter(|number| range.contains(number)).with_context(|| {
            format!(
                "{flag} must be a number from {} to {}, not {text:?}",
                range.start(),
                range.end()
            )
        })
    };
    given(text.as_deref()).map(read).transpose()
}
