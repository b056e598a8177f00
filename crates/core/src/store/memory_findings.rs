//! The memory store's table of findings.

use std::collections::{BTreeMap, BTreeSet};

use super::FileKey;
use super::findings::{FindingRow, FindingsBy, StatusChange};
use crate::model::{Chain, ChainKey, Entry, FindingId, FindingKind, Place, Position, ProjectId};

#[derive(Default)]
pub struct MemoryFindings {
    rows: BTreeMap<u64, (ProjectId, FindingRow)>,
    places: BTreeSet<(Place, u64)>,
    ids: BTreeSet<(FindingId, u64)>,
    labels: BTreeSet<(i64, u64)>,
    files: BTreeMap<u64, Vec<FileKey>>,
    last_serial: u64,
}

impl MemoryFindings {
    pub fn add(&mut self, chain: &Chain, entry: &Entry) {
        for row in FindingRow::of(chain.key, entry) {
            self.last_serial += 1;
            let serial = self.last_serial;
            self.places.insert((row.place, serial));
            self.ids.insert((row.finding.id, serial));
            self.labels.insert((row.label_key, serial));
            self.files.insert(serial, FileKey::of(entry));
            self.rows.insert(serial, (chain.project.clone(), FindingRow { serial, ..row }));
        }
        self.change_status(chain.key, entry);
    }

    /// Leaves what the entries that a chain keeps would have made.
    pub fn truncate(&mut self, chain: ChainKey, kept: &[Entry]) {
        for serial in self.of_steps(chain, Position(0), Position(u32::MAX)) {
            let Some((project, row)) = self.rows.remove(&serial) else { continue };
            if row.place.position.0 as usize <= kept.len() {
                self.rows.insert(serial, (project, FindingRow { withdrawn_by: None, ..row }));
            } else {
                self.places.remove(&(row.place, serial));
                self.files.remove(&serial);
                self.ids.remove(&(row.finding.id, serial));
                self.labels.remove(&(row.label_key, serial));
            }
        }
        kept.iter().for_each(|entry| self.change_status(chain, entry));
    }

    fn change_status(&mut self, chain: ChainKey, entry: &Entry) {
        let Some(change) = StatusChange::of(entry) else { return };
        for serial in self.of_steps(chain, change.step, change.step) {
            self.rows.entry(serial).and_modify(|(_, row)| change.apply(row));
        }
    }

    fn of_steps(&self, chain: ChainKey, first: Position, last: Position) -> Vec<u64> {
        let below = self.places.range(..=(Place { chain, position: last }, u64::MAX)).rev();
        let within = below.take_while(|(place, _)| *place >= Place { chain, position: first });
        within.map(|&(_, serial)| serial).collect()
    }

    pub fn find(&self, by: FindingsBy<'_>, limit: usize) -> Vec<FindingRow> {
        let serials: Box<dyn Iterator<Item = u64>> = match by {
            FindingsBy::Id(id) => Box::new(latest_with(&self.ids, id)),
            FindingsBy::Label(_, _, key) => Box::new(latest_with(&self.labels, key)),
            FindingsBy::Steps(chain, ref steps) => {
                Box::new(self.of_steps(chain, *steps.start(), *steps.end()).into_iter())
            }
            FindingsBy::Files(_, keys) => {
                let files = self.files.iter().rev();
                let named = files.filter(|(_, own)| own.iter().any(|key| keys.contains(key)));
                Box::new(named.map(|it| *it.0))
            }
            FindingsBy::Project { before, .. } => {
                Box::new(self.rows.range(..before.unwrap_or(u64::MAX)).rev().map(|it| *it.0))
            }
            FindingsBy::DeadEndsAfter(_, serial) => {
                Box::new(self.rows.range(serial + 1..).map(|it| *it.0))
            }
        };
        let is_wanted = |(own, row): &&(ProjectId, FindingRow)| {
            let (project, kind, stand) = match by {
                FindingsBy::Id(_) | FindingsBy::Steps(..) => return true,
                FindingsBy::Label(project, kind, _) => (project, kind, true),
                FindingsBy::Files(project, _) => (project, row.finding.kind, true),
                FindingsBy::Project { project, kind, stand, .. } => (project, kind, stand),
                FindingsBy::DeadEndsAfter(project, _) => {
                    (project, FindingKind::DeadEnd, row.stands())
                }
            };
            (project, kind, stand) == (own, row.finding.kind, row.stands())
        };
        let rows = serials.filter_map(|serial| self.rows.get(&serial)).filter(is_wanted);
        rows.take(limit).map(|(_, row)| row.clone()).collect()
    }
}

fn latest_with<K: Ord + Copy>(index: &BTreeSet<(K, u64)>, key: K) -> impl Iterator<Item = u64> {
    index.range((key, 0)..=(key, u64::MAX)).rev().map(|&(_, serial)| serial)
}
