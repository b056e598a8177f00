//! `seqthink token`: access tokens for `serve`.

use anyhow::{Result, ensure};
use seqthink_app::operations::Permission;
use seqthink_app::settings::Settings;
use seqthink_app::terminal;
use seqthink_app::tokens::{self, Token};
use seqthink_core::model::Project;
use serde_json::json;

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
        /// Let it also remove the project's chains
        #[arg(long, conflicts_with = "read_only")]
        admin: bool,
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
    match args.action {
        Action::Create { read_only: true, .. } => create(settings, Permission::Read),
        Action::Create { admin: true, .. } => create(settings, Permission::Remove),
        Action::Create { .. } => create(settings, Permission::Write),
        Action::List { json } => list(&tokens::list(settings)?, json),
        Action::Revoke { id } => {
            Ok(terminal::print(&format!("Revoked {}.", tokens::revoke(settings, id.trim())?))?)
        }
    }
}

fn create(settings: &Settings, permission: Permission) -> Result<()> {
    ensure!(
        is_given(&settings.flags.project),
        "say which project the token is for: --project NAME, or --project . for this folder's"
    );
    // The agent in the config file is this user, and a token is for someone else.
    let agent = settings.agent().filter(|_| is_given(&settings.flags.agent));
    let (token, secret) = tokens::create(settings, agent, permission)?;
    terminal::print(secret.reveal())?;
    let (id, access, project) = (&token.id, access(&token), heading(&token.project));
    let project = terminal::safe(&project);
    anstream::eprintln!("Created {id} ({access}) for project {project}. It is not shown again.");
    Ok(())
}

fn list(tokens: &[Token], as_json: bool) -> Result<()> {
    if as_json {
        let describe = |token: &Token| {
            json!({
                "id": token.id,
                "project": token.project.id,
                "agent": token.agent,
                "read_only": token.is_read_only,
                "admin": token.is_admin,
                "created_at": token.created_at,
            })
        };
        return Ok(terminal::print_json(&tokens.iter().map(describe).collect::<Vec<_>>())?);
    }
    if tokens.is_empty() {
        anstream::eprintln!("No tokens. Make one with: seqthink token create --project NAME");
        return Ok(());
    }
    let width = tokens.iter().map(|it| heading(&it.project).chars().count()).fold(7, usize::max);
    let row = |[id, created, access, project, agent]: [&str; 5]| {
        terminal::print(&format!("{id:15}  {created:10}  {access:10}  {project:width$}  {agent}"))
    };
    row(["ID", "CREATED", "ACCESS", "PROJECT", "AGENT"])?;
    for token in tokens {
        let created = token.created_at.date().unwrap_or_default();
        let agent = token.agent.as_deref().unwrap_or("-");
        row([&token.id, &created, access(token), &heading(&token.project), agent])?;
    }
    Ok(())
}

/// Two projects may have one label.
fn heading(Project { id, label }: &Project) -> String {
    if *label == id.0 { label.clone() } else { format!("{label} ({id})") }
}

fn access(token: &Token) -> &'static str {
    match tokens::permission(token) {
        Permission::Read => "read-only",
        Permission::Write => "read-write",
        _ => "admin",
    }
}

fn is_given(flag: &Option<String>) -> bool {
    seqthink_app::settings::given(flag.as_deref()).is_some()
}
