//! Everything about the agent hosts that seqthink runs in.
//!
//! Each host has one file, which fills in a [`Host`]. [`hook`], [`setup`] and [`doctor`] work from
//! those descriptions, and name no host. To add a host, write its file and add it to [`ALL`].

mod config;
mod description;
pub mod doctor;
pub mod hook;
pub mod plugin;
pub mod setup;

mod claude_code;
mod claude_desktop;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod kiro;
mod omp;
mod opencode;
mod vscode;

use clap::builder::{PossibleValuesParser, TypedValueParser};

pub use self::description::{Check, Event, HookReply, Host, Protocol, SetupScope};

pub const ALL: &[&Host] = &[
    &claude_code::HOST,
    &claude_desktop::HOST,
    &codex::HOST,
    &gemini::HOST,
    &copilot::HOST,
    &cursor::HOST,
    &vscode::HOST,
    &kiro::HOST,
    &opencode::HOST,
    &omp::HOST,
];

/// Parses a host's name into `part` of that host. Hosts that lack the part are not offered.
pub fn name_parser<T: Clone + Send + Sync + 'static>(
    part: fn(&'static Host) -> Option<T>,
) -> impl TypedValueParser<Value = T> {
    let names = ALL.iter().filter(move |host| part(host).is_some()).map(|host| host.name);
    PossibleValuesParser::new(names).try_map(move |name| {
        ALL.iter().find(|host| host.name == name).and_then(|host| part(host)).ok_or("unknown host")
    })
}
