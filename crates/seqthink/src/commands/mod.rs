//! The command line: a file for each command, named as the user types it.

mod brief;
mod completions;
mod doctor;
mod export;
mod gate;
mod hook;
mod import;
mod index;
mod list;
mod model;
mod project;
mod retract;
mod rm;
mod search;
mod serve;
mod setup;
mod show;
mod stdio;
mod tail;
mod token;
mod view;
mod why;

use anyhow::Result;

use seqthink_app::settings::{Settings, Values};
use seqthink_upstream as upstream;

/// Sequential thinking for AI agents that survives crashes, compactions and hand-offs.
///
/// With no command, serves MCP on standard input and output.
#[derive(clap::Parser)]
#[command(name = "seqthink", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    flags: Values,
    #[command(flatten)]
    upstream: upstream::Options,
}

// Deferred, so that a launch or a hook builds no other command's arguments.
#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// List this project's chains, latest first
    List(list::Args),
    /// Show a chain or an artifact
    Show(show::Args),
    /// Follow new steps as agents write them
    Tail(tail::Args),
    /// Search steps, conclusions and titles
    Search(search::Args),
    /// Print the brief of a chain, or of the project
    Brief(brief::Args),
    /// List the standing decisions and dead ends that name a file
    Why(why::Args),
    /// Open the web viewer
    View(view::Args),
    /// Write a chain, or the whole project, to standard output
    Export(export::Args),
    /// Add the chains of a jsonl export to this project
    Import(import::Args),
    /// Finish the search index now, for every project
    Index(index::Args),
    /// Remove a chain and its artifacts for good
    Rm(rm::Args),
    /// Withdraw a wrong decision or dead end
    Retract(retract::Args),
    /// Say which project this folder is, list projects, or merge two
    Project(project::Args),
    /// Install, check or remove the model that lets recall match by meaning
    Model(model::Args),
    /// Register seqthink with an agent host
    Setup(setup::Args),
    /// Check the store and each configured host
    Doctor(doctor::Args),
    /// Answer one of a host's hook events (hosts run this)
    Hook(hook::Args),
    /// Make agents think N steps before they use other tools in this project
    Gate(gate::Args),
    /// Serve MCP over Streamable HTTP
    Serve(serve::Args),
    /// Manage access tokens for `serve`
    Token(token::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self) -> Result<()> {
        let Self { command, flags, upstream } = self;
        let settings = || Settings::load(flags.clone());
        match command {
            None => stdio::run(settings()?, &upstream),
            Some(Command::List(args)) => list::run(args, &settings()?),
            Some(Command::Show(args)) => show::run(args, &settings()?),
            Some(Command::Tail(args)) => tail::run(args, &settings()?),
            Some(Command::Search(args)) => search::run(args, &settings()?),
            Some(Command::Brief(args)) => brief::run(args, &settings()?),
            Some(Command::Why(args)) => why::run(args, &settings()?),
            Some(Command::View(args)) => view::run(args, &settings()?),
            Some(Command::Export(args)) => export::run(args, &settings()?),
            Some(Command::Import(args)) => import::run(args, &settings()?),
            Some(Command::Index(args)) => index::run(args, &settings()?),
            Some(Command::Rm(args)) => rm::run(args, &settings()?),
            Some(Command::Retract(args)) => retract::run(args, &settings()?),
            Some(Command::Project(args)) => project::run(args, &settings()?),
            Some(Command::Model(args)) => model::run(args, &settings()?),
            Some(Command::Setup(args)) => setup::run(args, &settings()?),
            Some(Command::Gate(args)) => gate::run(args, &settings()?),
            Some(Command::Serve(args)) => serve::run(args, &settings()?),
            Some(Command::Token(args)) => token::run(args, &settings()?),
            // These two must carry on where the settings are broken.
            Some(Command::Doctor(args)) => doctor::run(args, settings()),
            Some(Command::Hook(args)) => hook::run(args, settings()),
            Some(Command::Completions(args)) => completions::run(args),
        }
    }
}
