//! The columns of a finding that every SQL store shares, and the findings of an older store.

use std::collections::HashMap;

use seqthink_core::model::{
    Finding, FindingId, FindingKind, Place, Position, StepNumber, Timestamp,
};
use seqthink_core::store::{FileKey, FindingRow};

use crate::rows::{self, Damaged};

/// `serial, id, is_dead_end, label, label_key, place, number, at, author, withdrawn_by`.
pub type Columns = (i64, i64, bool, String, i64, i64, i64, i64, String, Option<i64>);

pub fn parse(columns: Columns) -> FindingRow {
    let (serial, id, is_dead_end, label, label_key, place, number, at, author, withdrawn_by) =
        columns;
    let kind = if is_dead_end { FindingKind::DeadEnd } else { FindingKind::Decision };
    FindingRow {
        serial: serial.cast_unsigned(),
        finding: Finding { id: FindingId::from_bits(id), kind, label },
        label_key,
        place: Place::unpack(place),
        number: StepNumber(number as u32),
        at: Timestamp(at),
        author,
        withdrawn_by: withdrawn_by.map(|position| Position(position as u32)),
    }
}

pub fn is_dead_end(kind: FindingKind) -> bool {
    kind == FindingKind::DeadEnd
}

pub fn numbers(keys: &[FileKey]) -> Vec<i64> {
    keys.iter().map(|key| key.0).collect()
}

/// The last format that kept findings as marks: kind 1 for a decision and 2 for a dead end, both
/// withdrawn by any mark of kind 4.
pub const LAST_FORMAT_WITH_MARKS: i64 = 3;

/// Collects the findings of such a store.
#[derive(Default)]
pub struct Upgrade {
    pub rows: Vec<FindingRow>,
    pub files: Vec<(Place, Vec<FileKey>)>,
    /// Indexes into `rows`, by project, label and kind.
    standing: HashMap<(i64, i64, FindingKind), Vec<usize>>,
}

impl Upgrade {
    /// Takes the steps in order of time, each with the place of its first revision.
    pub fn add(
        &mut self,
        (project, place, entry, revision): (i64, i64, String, Option<i64>),
    ) -> Result<(), Damaged> {
        let withdrawn_by = revision.map(|place| Place::unpack(place).position);
        let (place, entry) = (Place::unpack(place), rows::entry(&entry)?);
        self.files.push((place, FileKey::of(&entry)));
        for row in FindingRow::of(place.chain, &entry) {
            if withdrawn_by.is_none() {
                self.stand(project, &row);
            }
            self.rows.push(FindingRow { withdrawn_by, ..row });
        }
        Ok(())
    }

    /// A finding that a later one contradicts has no retraction to point at, so it points at itself.
    fn stand(&mut self, project: i64, row: &FindingRow) {
        let key = |kind| (project, row.label_key, kind);
        if let Some(opposites) = self.standing.get_mut(&key(row.finding.kind.opposite())) {
            opposites.retain(|&index| {
                let earlier = &mut self.rows[index];
                earlier.withdrawn_by =
                    (earlier.place != row.place).then_some(earlier.place.position);
                earlier.stands()
            });
        }
        self.standing.entry(key(row.finding.kind)).or_default().push(self.rows.len());
    }
}
