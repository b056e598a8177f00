//! `seqthink why`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use seqthink_core::recall::{FileChange, FileFinding};
use seqthink_core::text::count;
use serde::Serialize;
use serde_json::json;

use seqthink_app::operations::Recall;
use seqthink_app::settings::Settings;
use seqthink_app::{Backend, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A file of this project, which need not exist any more
    path: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    #[serde(flatten)]
    finding: &'a FileFinding,
    file: FileChange,
}

pub fn run(args: Args, settings: &Settings) -> Result<()> {
    let (folder, path) = (settings.folder(), std::path::absolute(&args.path)?);
    let query = folder.file_query(&path).filter(|_| !path.is_dir()).with_context(|| {
        format!("{} is not a file in {}", args.path.display(), folder.root().display())
    })?;
    let request = Recall {
        files: vec![query.clone()],
        findings_per_file: Recall::MAX_FINDINGS_PER_FILE,
        ..Recall::default()
    };
    let found = Backend::open(settings)?.run(request)?.files.pop().unwrap_or_default();
    let report = folder.file_report(query.path, found);
    if args.json {
        let findings = report.findings.iter();
        let findings: Vec<_> =
            findings.map(|(finding, file)| JsonFinding { finding, file: *file }).collect();
        let reply =
            json!({ "path": report.path, "findings": findings, "left_out": report.left_out });
        return Ok(terminal::print_json(&reply)?);
    }
    if report.findings.is_empty() {
        anstream::eprintln!("No standing finding names {}.", terminal::safe(&report.path));
    }
    for (it, change) in &report.findings {
        let date = it.at.date().map(|date| format!(" on {date}")).unwrap_or_default();
        let reason = it.reason.as_ref().map(|it| format!("\n    {}", it.replace('\n', "\n    ")));
        terminal::print(&format!(
            "{}\n    {} step {}, by {}{date}. {}{}",
            it.finding.describe(false),
            it.chain_id,
            it.step,
            it.author,
            change.sentence(),
            reason.unwrap_or_default(),
        ))?;
    }
    if report.left_out > 0 {
        terminal::print(&format!("And {}.", count(report.left_out as u64, "older finding")))?;
    }
    Ok(())
}
