//! Marks: small indexed rows derived from entries, so that no call has to load a whole chain.

use serde::{Deserialize, Serialize};

use super::{Body, ChainKey, Entry, Place, Position, StepNumber, Timestamp};
use crate::text;

const LABEL_CHARS: usize = 300;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub kind: MarkKind,
    /// The entry that made the mark.
    pub place: Place,
    /// The entry that the mark is about: an earlier one for a revision, an outcome or an upload,
    /// else its own.
    pub subject: Position,
    /// The number of the step that made the mark.
    pub number: Option<StepNumber>,
    pub at: Timestamp,
    /// One line, with no control characters; what it holds depends on the kind.
    pub label: String,
}

/// The discriminants are stored. Release 0.1 used 1 and 2 for findings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum MarkKind {
    /// Labelled with the step's hashed files, as JSON.
    Files = 3,
    Revision = 4,
    Outcome = 5,
    /// Labelled with the artifact's id.
    Artifact = 6,
    /// Labelled with the artifact's remote id.
    Upload = 7,
    WantsUpload = 8,
}

impl Mark {
    /// Every mark that an entry makes, at most one of each kind.
    pub fn of(chain: ChainKey, entry: &Entry) -> Vec<Self> {
        let own = entry.position;
        let mut marks = Vec::new();
        let mut add = |kind, subject, label| {
            let place = Place { chain, position: own };
            let number = entry.step().map(|step| step.number);
            marks.push(Self { kind, place, subject, number, at: entry.at, label });
        };
        match &entry.body {
            Body::Step(step) => {
                let hashed: Vec<_> = step.files.iter().filter(|file| file.hash.is_some()).collect();
                if !hashed.is_empty() {
                    add(MarkKind::Files, own, text::json(&hashed));
                }
                if let Some(revised) = step.revises.and_then(|pointer| pointer.position) {
                    add(MarkKind::Revision, revised, String::new());
                }
            }
            Body::Conclusion(conclusion) => {
                add(MarkKind::Artifact, own, conclusion.artifact.to_string());
                if conclusion.wants_upload {
                    add(MarkKind::WantsUpload, own, String::new());
                }
            }
            Body::Outcome(outcome) => add(MarkKind::Outcome, outcome.step, String::new()),
            Body::Retraction(_) => {}
            Body::Upload(upload) => {
                add(
                    MarkKind::Upload,
                    upload.conclusion,
                    text::line(&upload.remote_id, LABEL_CHARS),
                );
            }
        }
        marks
    }
}
