//! `seqthink search`.

use anyhow::Result;
use seqthink_core::model::ProjectId;
use seqthink_core::{dialect, limits};
use serde::Serialize;
use serde_json::{Value, json};

use seqthink_app::operations::{Projects, Search};
use seqthink_app::settings::Settings;
use seqthink_app::{Backend, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Plain words, identifiers or error codes
    #[arg(required = true, allow_negative_numbers = true)]
    query: Vec<String>,
    /// How many results to give, up to 100
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=limits::SEARCH_RESULTS as i64))]
    limit: u16,
    /// Search every project in the store
    #[arg(long)]
    all_projects: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// A hit as the tool gives it, and its project.
#[derive(Serialize)]
struct JsonHit<'a> {
    #[serde(flatten)]
    hit: Value,
    project: &'a ProjectId,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let (projects, query) = (Projects::all_if(args.all_projects), args.query.join(" "));
    let mut hits =
        Backend::open(settings)?.run(Search { projects, query, limit: args.limit.into() })?;
    if args.all_projects {
        // A name finds its chain only from within its own project.
        hits.iter_mut().for_each(|hit| hit.chain.name = None);
    }
    if args.json {
        let results = hits
            .iter()
            .map(|hit| JsonHit { hit: dialect::search_hit(hit), project: &hit.chain.project });
        return Ok(terminal::print_json(&json!({ "results": results.collect::<Vec<_>>() }))?);
    }
    if hits.is_empty() {
        anstream::eprintln!("Nothing matches.");
    }
    for hit in hits {
        let step = hit.step.map(|number| format!(" step {number}")).unwrap_or_default();
        let project =
            if args.all_projects { format!(" in {}", hit.chain.project) } else { String::new() };
        let (chain, title) = (hit.chain.handle(), &hit.chain.head.title);
        terminal::print(&format!(
            "{chain}{step}{project}: {title}\n    {}\n    {}",
            hit.caption(),
            hit.snippet
        ))?;
    }
    Ok(())
}
