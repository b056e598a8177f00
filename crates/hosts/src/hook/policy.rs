//! Reads the gate's settings.

use anyhow::{Context, Result, anyhow};
use seqthink_core::dialect::{Dialect, Tool};
use seqthink_core::gate::{GateScope, MAX_THOUGHTS, Policy};
use seqthink_core::text;

use seqthink_app::settings::{Settings, given};

pub const VARIABLE: &str = "SEQTHINK_THOUGHTS";

pub fn load(settings: &Settings) -> Result<Policy> {
    let thoughts = match from_variable()? {
        Some(thoughts) => thoughts,
        None => from_config(settings)?,
    };
    let scope = if thoughts == 0 { GateScope::default() } else { scope(settings)? };
    let implied = settings.upstream()?.map(|_| Dialect::Interleaved);
    let step_tool = Tool::Step(settings.dialect()?.or(implied).unwrap_or_default());
    Ok(Policy { thoughts, scope, step_tool })
}

pub fn from_variable() -> Result<Option<u32>> {
    let value = std::env::var_os(VARIABLE).unwrap_or_default();
    given(Some(&value.to_string_lossy())).map(thoughts).transpose().context(VARIABLE)
}

pub fn from_config(settings: &Settings) -> Result<u32> {
    let configured = settings.configured(|section| section.thoughts).unwrap_or(0);
    thoughts(&configured.to_string()).context("thoughts in the config file")
}

pub fn scope(settings: &Settings) -> Result<GateScope> {
    let configured = settings.configured(|section| section.gate_scope.as_deref());
    let scope = configured.map(str::parse).transpose();
    Ok(scope
        .map_err(|cause| anyhow!("gate_scope in the config file: {cause}"))?
        .unwrap_or_default())
}

pub fn thoughts(text: &str) -> Result<u32> {
    let number = text.parse().ok().filter(|&number| number <= MAX_THOUGHTS);
    number.with_context(|| {
        format!("{} is not a whole number from 0 to {MAX_THOUGHTS}", text::quoted(text, 40))
    })
}
