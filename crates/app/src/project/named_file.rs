//! The caller's side of recall at a file: what the file may be called, and whether it has changed.

use std::cell::LazyCell;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use seqthink_core::context::ProjectFiles;
use seqthink_core::recall::{FileChange, FileFinding, FileFindings, FileQuery, FileReport};

use super::Folder;

impl Folder {
    /// `None` for a path that leads outside the project.
    pub fn file_query(&self, path: &Path) -> Option<FileQuery> {
        let (path, _) = self.locate(path)?;
        let root = self.root.to_string_lossy();
        Some(FileQuery::new(path, &root, |name| self.root.join(name).is_file()))
    }

    /// Holds each finding against the file as it is now.
    pub fn file_report(&self, path: String, found: FileFindings) -> FileReport {
        let metadata = LazyCell::new(|| self.root.join(&path).metadata().ok());
        let hash = LazyCell::new(|| self.fingerprint(&path).and_then(|file| file.hash));
        let change = |finding: &FileFinding| {
            let Some(metadata) = &*metadata else { return FileChange::Missing };
            let recorded = UNIX_EPOCH + Duration::from_millis(finding.at.0.max(0).cast_unsigned());
            match &finding.hash {
                Some(_) if finding.hash == *hash => FileChange::Unchanged,
                Some(_) if hash.is_some() => FileChange::Changed,
                _ if metadata.modified().is_ok_and(|at| at <= recorded) => FileChange::Unchanged,
                _ => FileChange::MaybeChanged,
            }
        };
        let changes: Vec<_> = found.findings.iter().map(change).collect();
        let findings = found.findings.into_iter().zip(changes).collect();
        FileReport { path: path.clone(), findings, left_out: found.left_out }
    }
}
