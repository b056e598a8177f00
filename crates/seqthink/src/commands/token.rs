//! `seqthink token`: access tokens for `serve`.

use anyhow::{Result, anyhow, ensure};
use seqthink_app::tokens::{Token, TokenStore};
use serde_json::json;

use crate::http::secret::Secret;
use seqthink_app::operations::CurrentProject;
use seqthink_app::settings::Settings;
use seqthink_app::{Backend, system, terminal, tokens};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print a new token for --project, once. With --agent, its steps always have that author
    Create {
        /// Let it resume and search, and nothing else
        #[arg(long)]
        read_only: bool,
    },
    /// List the tokens of every project, or of --project
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// End a token at once, on every replica
    Revoke {
        /// The id that `token list` shows, or the token itself
        id: String,
    },
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let open = || tokens::open(&settings.store()?);
    match args.action {
        Action::Create { read_only } => create(settings, read_only),
        Action::List { json } => list(&mut *open()?, settings, json),
        Action::Revoke { id } => revoke(&mut *open()?, id.trim()),
    }
}

fn create(settings: &Settings, is_read_only: bool) -> Result<()> {
    ensure!(
        is_given(&settings.flags.project),
        "say which project the token is for: --project NAME, or --project . for this folder's"
    );
    let mut store = tokens::open(&settings.store()?)?;
    let token = Token {
        id: format!("tk_{:012x}", getrandom::u64()? >> 16),
        project: Backend::open(settings)?.run(tokens::RegisterProject)?,
        // The agent in the config file is this user, and a token is for someone else.
        agent: settings.agent().filter(|_| is_given(&settings.flags.agent)),
        is_read_only,
        created_at: system::now(),
    };
    let secret = Secret::generate()?;
    store.add(&token, &secret.hash())?;
    terminal::print(secret.reveal())?;
    let (id, access, project) = (&token.id, access(&token), terminal::safe(&token.project.label));
    anstream::eprintln!("Created {id} ({access}) for project {project}. It is not shown again.");
    Ok(())
}

fn list(store: &mut dyn TokenStore, settings: &Settings, as_json: bool) -> Result<()> {
    let mut tokens = store.list()?;
    if is_given(&settings.flags.project) {
        let project = Backend::open(settings)?.run(CurrentProject)?;
        tokens.retain(|token| token.project.id == project.id);
    }
    if as_json {
        let describe = |token: &Token| {
            json!({
                "id": token.id,
                "project": token.project.id,
                "agent": token.agent,
                "read_only": token.is_read_only,
                "created_at": token.created_at,
            })
        };
        return Ok(terminal::print_json(&tokens.iter().map(describe).collect::<Vec<_>>())?);
    }
    if tokens.is_empty() {
        anstream::eprintln!("No tokens. Make one with: seqthink token create --project NAME");
        return Ok(());
    }
    let width = tokens.iter().map(|it| it.project.label.chars().count()).fold(7, usize::max);
    let row = |[id, created, access, project, agent]: [&str; 5]| {
        terminal::print(&format!("{id:15}  {created:10}  {access:10}  {project:width$}  {agent}"))
    };
    row(["ID", "CREATED", "ACCESS", "PROJECT", "AGENT"])?;
    for token in &tokens {
        let created = token.created_at.date().unwrap_or_default();
        let agent = token.agent.as_deref().unwrap_or("-");
        row([&token.id, &created, access(token), &token.project.label, agent])?;
    }
    Ok(())
}

fn revoke(store: &mut dyn TokenStore, given: &str) -> Result<()> {
    // What was given may be a secret with a typo, so it is not repeated.
    let unknown = || anyhow!("there is no such token; `seqthink token list` shows the ids");
    let id = match Secret::parse(given) {
        Some(secret) => store.find(&secret.hash())?.ok_or_else(unknown)?.id,
        None => given.to_owned(),
    };
    ensure!(store.revoke(&id)?, unknown());
    Ok(terminal::print(&format!("Revoked {id}."))?)
}

fn access(token: &Token) -> &'static str {
    if token.is_read_only { "read-only" } else { "read-write" }
}

fn is_given(flag: &Option<String>) -> bool {
    seqthink_app::settings::given(flag.as_deref()).is_some()
}
