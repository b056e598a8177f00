//! `seqthink project`: which project this folder is, all projects, and merging two.

use anyhow::{Result, bail};
use seqthink_core::project::{Identity, ProjectSummary, Reason};
use seqthink_core::text::{count, quoted};

use seqthink_app::operations::{DescribeProject, MergeProject, SummarizeProjects};
use seqthink_app::settings::{Settings, as_folder};
use seqthink_app::terminal;
use seqthink_app::{Backend, Location};

/// A project may have a working copy for each run of a build server.
const FOLDERS_SHOWN: usize = 3;
const TITLE_CHARS: usize = 60;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List every project that has chains
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Move another project's chains, tokens and folders into this one, for good
    Merge {
        /// Its id, name, remote or folder, as `project list` shows them
        other: String,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let backend = Backend::open(settings)?;
    let identity = backend.run(DescribeProject)?;
    let Some(action) = args.action else { return show(&identity, settings) };
    let (here, all) = (identity.project, backend.run(SummarizeProjects)?);
    match action {
        Action::List { json: true } => Ok(terminal::print_json(&all)?),
        Action::List { json: false } => list(&all, &here),
        Action::Merge { other, yes } => {
            let other = find(&all, &here, &other)?;
            let (from, to) = (heading(other), heading(&here));
            let question = format!("{}\nMove all of it into {to}, for good?", details(other));
            if !yes && !terminal::confirm(&question)? {
                bail!("nothing was merged; answer y, or pass --yes");
            }
            let merged = backend.run(MergeProject(other.id.clone()))?;
            let chains = count(merged.chains, "chain");
            terminal::print(&format!("Moved {chains} from {from} into {to}."))?;
            for (old, new) in merged.renamed {
                terminal::print(&format!("The name {old:?} was taken, so that chain is {new:?}."))?;
            }
            Ok(())
        }
    }
}

fn show(Identity { project, reason }: &Identity, settings: &Settings) -> Result<()> {
    let scope = settings.unresolved_scope();
    let remote = scope.folder.as_ref().and_then(|facts| facts.remote.as_deref());
    let why = match (reason, remote) {
        _ if matches!(settings.store()?, Location::Remote(_)) => {
            "the server picks it, by the token".into()
        }
        (Reason::Named, _) if scope.is_home_or_root => {
            "a home or root folder goes by its path".into()
        }
        (Reason::Named, _) => "it is named by --project, a variable or the config file".into(),
        (Reason::UsedBefore, _) => "the store knows this folder as part of it".into(),
        (Reason::Released, _) => "seqthink 0.1.0 put this folder there".into(),
        (Reason::SameRemote, remote) => format!("it has the remote {}", remote.unwrap_or_default()),
        (Reason::SameFirstCommit, _) => {
            "it has the same first commit, and one side has no remote".into()
        }
        (Reason::New, Some(remote)) => format!("no other project has the remote {remote}"),
        (Reason::New, None) => "this folder has no remote, and fits no other project".into(),
    };
    let section = settings.section_heading();
    let text = format!("{}\n  why:     {why}\n  config:  [projects.{section:?}]", details(project));
    Ok(terminal::print(&text)?)
}

fn list(all: &[ProjectSummary], here: &ProjectSummary) -> Result<()> {
    if all.is_empty() {
        anstream::eprintln!("No project has a chain yet.");
    }
    for project in all {
        let mark = if project.id == here.id { "* " } else { "" };
        terminal::print(&format!("{mark}{}", details(project)))?;
    }
    Ok(())
}

/// By its id, else by anything else that only one other project has.
fn find<'a>(
    all: &'a [ProjectSummary],
    here: &ProjectSummary,
    given: &str,
) -> Result<&'a ProjectSummary> {
    let folder = as_folder(given).unwrap_or(given.into()).canonicalize().ok();
    let is_meant = |it: &&ProjectSummary| {
        let is_there = |path: &String| path == given || folder == Some(path.into());
        it.label == given || it.remotes.contains(given) || it.folders.iter().any(is_there)
    };
    let by_id = all.iter().find(|it| it.id.0 == given);
    let mut meant = by_id.map_or_else(|| all.iter().filter(is_meant).collect(), |it| vec![it]);
    let is_this = meant.iter().any(|it| it.id == here.id);
    meant.retain(|it| it.id != here.id);
    match meant[..] {
        [other] => Ok(other),
        [] if is_this => bail!("{given:?} is this project already"),
        [] => bail!("no project {given:?} has chains; `seqthink project list` shows those that do"),
        _ => {
            let ids: Vec<_> = meant.iter().map(|it| it.id.0.as_str()).collect();
            bail!("{given:?} fits several projects; give one of these ids: {}", ids.join(", "))
        }
    }
}

fn heading(project: &ProjectSummary) -> String {
    match &project.label {
        label if *label == project.id.0 => label.clone(),
        label => format!("{label} ({})", project.id),
    }
}

fn details(project: &ProjectSummary) -> String {
    let mut lines = vec![heading(project)];
    lines.extend(project.remotes.iter().map(|it| format!("  remote:  {it}")));
    lines.extend(project.folders.iter().take(FOLDERS_SHOWN).map(|it| format!("  folder:  {it}")));
    if let more @ 1.. = project.folders.len().saturating_sub(FOLDERS_SHOWN) {
        lines.push(format!("           and {more} more"));
    }
    lines.extend(project.latest.iter().map(|(at, title)| {
        format!("  latest:  {} {}", at.date().unwrap_or_default(), quoted(title, TITLE_CHARS))
    }));
    lines.join("\n")
}
