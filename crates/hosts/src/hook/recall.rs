//! Brings earlier work to an agent unasked. This is the only part of a hook that opens the store,
//! and it gives up on one that is slow.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use seqthink_app::operations::{Recall, Recalled};
use seqthink_app::settings::{RecallMode, Settings, given};
use seqthink_app::{Backend, Location, system};
use seqthink_core::model::Timestamp;
use seqthink_core::recall::{FileChange, FileQuery, FileReport, describe_files};
use seqthink_core::store::FileKey;
use seqthink_core::{brief, secrets};

use super::state::{AgentFiles, Memory};
use crate::description::Subject;

const TIMEOUT_VARIABLE: &str = "SEQTHINK_HOOK_TIMEOUT";
const TIMEOUT: Duration = Duration::from_secs(2);
/// After a failure, prompts and files go without recall for this long, so that a store that is
/// down costs one wait and one notice.
const PAUSE_MILLIS: i64 = 60_000;
/// A pasted log says no more about its subject than its start does.
const QUERY_BYTES: usize = 32 << 10;
/// No more fit in what is said at a file.
const FINDINGS_PER_FILE: usize = 4;
const REMEMBERED_FILES: usize = 4_096;

/// What one event is an occasion for.
#[derive(Default)]
pub struct Occasion {
    pub wants_brief: bool,
    pub prompt: Option<String>,
    pub subject: Subject,
    /// The subject's tool has already run.
    pub is_after_tool: bool,
}

/// The paragraphs for the model. The subject's paths start at `folder`.
pub fn recall(
    settings: Settings,
    files: &AgentFiles,
    folder: Option<&Path>,
    occasion: Occasion,
) -> Result<Vec<String>> {
    let Occasion { wants_brief, prompt, subject, is_after_tool } = occasion;
    let text = prompt.or(subject.plan).filter(|text| !text.trim().is_empty());
    if !wants_brief && text.is_none() && subject.paths.is_empty() {
        return Ok(Vec::new());
    }
    let mode = settings.recall()?;
    let wants_brief = wants_brief && mode != RecallMode::Off;
    let memory: Memory = files.read();
    let mut request = Recall { wants_brief, ..Recall::default() };
    let is_paused = (0..PAUSE_MILLIS).contains(&(system::now().0 - memory.failed_at.0));
    if mode == RecallMode::All && !is_paused {
        request.text = text.map(masked);
        request.files = new_files(&settings, folder, &subject.paths, &memory);
    }
    let wants_chains = wants_brief || request.text.is_some();
    if !wants_chains && request.files.is_empty() || settings.unresolved_scope().is_home_or_root {
        return Ok(Vec::new());
    }
    let own_chains = if wants_chains { files.chains() } else { Vec::new() };
    if matches!(settings.store()?, Location::Memory) {
        return Ok(brief::pointer(&own_chains).filter(|_| wants_brief).into_iter().collect());
    }

    let paths: Vec<_> = request.files.iter().map(|file| file.path.clone()).collect();
    let Memory { told, seen, .. } = memory;
    let request =
        Recall { own_chains, told, seen, findings_per_file: FINDINGS_PER_FILE, ..request };
    let (recalled, mut reports) = in_time(move || ask(&settings, request)).or_else(|error| {
        files.update(|memory: &mut Memory| memory.failed_at = system::now())?;
        Err(error)
    })?;
    if subject.is_edit && is_after_tool {
        let findings = reports.iter_mut().flat_map(|report| &mut report.findings);
        findings.for_each(|(_, change)| *change = FileChange::JustEdited);
    }
    // Hooks run in parallel, so what is still news is only known under the lock.
    let at_files = files.update(|memory: &mut Memory| {
        memory.failed_at = Timestamp::default();
        memory.told.chains.extend(&recalled.told.chains);
        memory.told.labels.extend(&recalled.told.labels);
        if memory.files.len() >= REMEMBERED_FILES {
            memory.files.clear();
        }
        memory.files.extend(paths.iter().map(|path| FileKey::listed(path).0));
        describe_files(&reports, &mut memory.told)
    })?;
    Ok([recalled.brief, recalled.related, at_files].into_iter().flatten().collect())
}

fn masked(mut text: String) -> String {
    // Cut with room to spare first, so that no credential is cut in two and escapes the mask.
    text.truncate(text.floor_char_boundary(2 * QUERY_BYTES));
    secrets::mask(&mut text);
    text.truncate(text.floor_char_boundary(QUERY_BYTES));
    text
}

/// The project's files among these paths that the agent has not touched before.
fn new_files(
    settings: &Settings,
    folder: Option<&Path>,
    paths: &[String],
    memory: &Memory,
) -> Vec<FileQuery> {
    let paths =
        paths.iter().map(|path| folder.unwrap_or_else(|| settings.folder().root()).join(path));
    let queries =
        paths.filter(|path| path.is_file()).filter_map(|it| settings.folder().file_query(&it));
    let mut queries: Vec<_> = queries
        .filter(|query| !memory.files.contains(&FileKey::listed(&query.path).0))
        .take(Recall::MAX_FILES)
        .collect();
    queries.sort_by(|a, b| a.path.cmp(&b.path));
    queries.dedup_by(|a, b| a.path == b.path);
    queries
}

fn ask(settings: &Settings, request: Recall) -> Result<(Recalled, Vec<FileReport>)> {
    let (folder, queries) = (Arc::clone(settings.folder()), request.files.clone());
    let mut recalled = Backend::open(settings)?.run(request)?;
    let found = queries.into_iter().zip(recalled.files.drain(..));
    let reports = found.map(|(query, found)| folder.file_report(query.path, found)).collect();
    Ok((recalled, reports))
}

/// A job that is too slow is left behind, and ends with the process. It only reads.
fn in_time<T: Send + 'static>(job: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let timeout = match given(std::env::var(TIMEOUT_VARIABLE).ok().as_deref()) {
        None => TIMEOUT,
        Some(text) => (text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok()))
            .with_context(|| format!("{TIMEOUT_VARIABLE} is not a number of seconds"))?,
    };
    let (sender, outcome) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(job()))?;
    outcome.recv_timeout(timeout).map_err(|_| {
        anyhow!("the store gave no answer in {timeout:?}; {TIMEOUT_VARIABLE} sets the seconds")
    })?
}
