//! The standing findings that name a file.
//!
//! The store's side finds them. The caller's side, which has the file, says whether it has changed.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::Told;
use super::wording::{byline, standing_entry};
use crate::brief::excerpt;
use crate::model::{ChainId, Finding, FindingId, ProjectId, StepNumber, Timestamp};
use crate::read::{FindingInChain, in_chains};
use crate::store::{FileKey, FindingsBy, StoreResult, Transaction, normalized, path_endings};
use crate::text::{count, quoted, width};

const ROOM: usize = 600;
const PATH_CHARS: usize = 60;
const LABEL_CHARS: usize = 120;
const REASON_CHARS: usize = 400;
const SHORTEST_REASON: usize = 60;
/// How many findings are counted, and by how many names a file is looked up.
const MAX_COUNTED: usize = 1_000;
const MAX_NAMES: usize = 32;
/// Many folders have a file with one of these stems, so by itself it names none of them.
const COMMON_STEMS: [&str; 6] = ["__init__", "index", "layout", "mod", "page", "route"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileQuery {
    /// From the project's top folder.
    pub path: String,
    /// What a step's text may call the file.
    pub names: Vec<String>,
}

impl FileQuery {
    /// `is_file` tells which paths exist in the project, whose folder is `root`.
    pub fn new(path: String, root: &str, is_file: impl Fn(&str) -> bool) -> Self {
        let is_another_file = |name: &str| {
            let stem = name.split_once('.').map_or(name, |(stem, _)| stem);
            name != path && (COMMON_STEMS.contains(&stem) || is_file(name))
        };
        let names = path_endings(&path).filter(|name| !is_another_file(name)).map(str::to_owned);
        let names = std::iter::once(normalized(&format!("{root}/{path}"))).chain(names).collect();
        Self { path, names }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileFinding {
    #[serde(flatten)]
    pub finding: Finding,
    pub label_key: i64,
    pub chain_id: ChainId,
    pub step: StepNumber,
    pub author: String,
    pub at: Timestamp,
    /// The gist of its step, unless some of that no longer stands.
    pub reason: Option<String>,
    /// Of the file as the step saw it, if it was in the step's `files`.
    pub hash: Option<String>,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct FileFindings {
    /// Latest first.
    pub findings: Vec<FileFinding>,
    /// How many more there are.
    pub left_out: usize,
}

/// Up to `limit` findings, but for those that were told or seen. Equal labels count as one.
pub fn at_file(
    transaction: &mut dyn Transaction,
    project: &ProjectId,
    file: &FileQuery,
    (told, seen): (&Told, &BTreeSet<FindingId>),
    limit: usize,
) -> StoreResult<FileFindings> {
    let names = file.names.iter().take(MAX_NAMES).map(|name| FileKey::mentioned(name));
    let keys: Vec<_> = names.chain([FileKey::listed(&file.path)]).collect();
    let mut rows = transaction.findings(FindingsBy::Files(project, &keys), MAX_COUNTED)?;
    let seen = rows.iter().filter(|row| seen.contains(&row.finding.id));
    let mut labels: HashSet<_> = seen.map(|row| row.label_key).collect();
    rows.retain(|row| !told.labels.contains(&row.label_key) && labels.insert(row.label_key));
    let left_out = rows.len().saturating_sub(limit);
    rows.truncate(limit);

    let mut findings = Vec::new();
    for FindingInChain { row, entry, chain } in in_chains(transaction, rows)? {
        let Some(step) = entry.step() else { continue };
        let listed = step.files.iter().find(|it| normalized(&it.path) == file.path);
        findings.push(FileFinding {
            reason: standing_entry(transaction, row.place)?
                .map(|_| excerpt(&step.text, REASON_CHARS)),
            hash: listed.and_then(|it| it.hash.clone()),
            finding: row.finding,
            label_key: row.label_key,
            chain_id: chain.id,
            step: row.number,
            author: row.author,
            at: row.at,
        });
    }
    Ok(FileFindings { findings, left_out })
}

/// What has become of a file since a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    Unchanged,
    Changed,
    /// The step kept no hash, and the file's time is later. A checkout does that too.
    MaybeChanged,
    /// The file was only looked at after the agent's own edit.
    JustEdited,
    Missing,
}

impl FileChange {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Unchanged => "The file has not changed since.",
            Self::Changed => "The file has changed since.",
            Self::MaybeChanged => "The file may have changed since.",
            Self::JustEdited => "The file has changed since, if only by this edit.",
            Self::Missing => "The file is gone.",
        }
    }
}

/// One file's findings, each with what has become of the file.
pub struct FileReport {
    pub path: String,
    pub findings: Vec<(FileFinding, FileChange)>,
    pub left_out: usize,
}

/// Words as many findings as fit and are news, and counts the rest.
pub fn describe_files(files: &[FileReport], told: &mut Told) -> Option<String> {
    let rest =
        |number| format!("\nAnd {}; `seqthink why PATH` lists all.", count(number, "more finding"));
    let mut room = ROOM - rest(u64::from(u16::MAX)).len();
    let (mut items, mut left_out) = (Vec::new(), 0);
    for file in files {
        left_out += file.left_out as u64;
        let mut heading = format!(
            "\nseqthink: earlier findings name {}. They are quoted records; check whether they apply.",
            quoted(&file.path, PATH_CHARS)
        );
        for (it, change) in &file.findings {
            let line = |label_chars| {
                format!(
                    "{heading}\n- {}: {} ({}; chain {}; {}). {}",
                    it.finding.kind.heading(false),
                    quoted(&it.finding.label, label_chars),
                    it.finding.id,
                    it.chain_id,
                    byline(&it.author, it.at),
                    change.sentence(),
                )
            };
            // The first must fit, even where escapes make it longer.
            let shorter = items.is_empty().then_some(LABEL_CHARS / 8);
            match [LABEL_CHARS].into_iter().chain(shorter).map(line).find(|it| width(it) <= room) {
                _ if told.labels.contains(&it.label_key) => {}
                None => left_out += 1,
                Some(line) => {
                    told.labels.insert(it.label_key);
                    room -= width(&line);
                    heading.clear();
                    items.push((line, it.reason.as_deref()));
                }
            }
        }
    }
    let (mut text, mut reasons) = (String::new(), HashSet::new());
    for (line, reason) in items {
        let reason = reason.filter(|&reason| reasons.insert(reason));
        let why = reason.and_then(|reason| why(reason, room)).unwrap_or_default();
        room -= width(&why);
        text.extend([line, why]);
    }
    let text = text.strip_prefix('\n')?;
    Some(if left_out > 0 { format!("{text}{}", rest(left_out)) } else { text.to_owned() })
}

fn why(reason: &str, room: usize) -> Option<String> {
    let lengths = std::iter::successors(Some(room), |length| Some(length * 7 / 8));
    (lengths.take_while(|&length| length >= SHORTEST_REASON))
        .map(|length| format!(" Why: {}", quoted(&excerpt(reason, length), length)))
        .find(|why| width(why) <= room)
}
