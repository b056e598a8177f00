//! The columns of a finding that every SQL store shares, and the findings of an older store.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use seqthink_core::model::{
    Finding, FindingId, FindingKind, Place, Position, StepNumber, Timestamp,
};
use seqthink_core::store::{FileKey, FindingRow};
use seqthink_core::text::json;
use seqthink_core::transfer::Contradiction;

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

/// A step's project, place and entry, the place of its first revision, and its chain's id.
pub type OldStep = (i64, i64, String, Option<i64>, String);

/// The findings of such a store.
pub struct Upgrade {
    pub rows: Vec<FindingRow>,
    pub files: Vec<(Place, Vec<FileKey>)>,
    /// Retractions of the findings that later ones contradict, by packed place. Without them an
    /// export would show those as standing.
    pub entries: Vec<(i64, String)>,
    /// The heads that those change, by chain.
    pub heads: Vec<(i64, String)>,
}

impl Upgrade {
    /// Takes the steps in order of time, and a way to read a chain's head.
    pub fn of<E: From<Damaged>>(
        steps: impl Iterator<Item = Result<OldStep, E>>,
        mut read_head: impl FnMut(i64) -> Result<String, E>,
    ) -> Result<Self, E> {
        let (mut rows, mut standing) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        let mut files = Vec::new();
        for step in steps {
            let (project, place, entry, revision, chain) = step?;
            let withdrawn_by = revision.map(|place| Place::unpack(place).position);
            let (place, entry) = (Place::unpack(place), rows::entry(&entry)?);
            files.push((place, FileKey::of(&entry)));
            for row in FindingRow::of(place.chain, &entry) {
                if withdrawn_by.is_none() {
                    let indexed = FindingRow { serial: rows.len() as u64, ..row.clone() };
                    let same_label = standing.entry((project, row.label_key)).or_default();
                    same_label.push((rows::chain_id(&chain)?, indexed));
                }
                rows.push(FindingRow { withdrawn_by, ..row });
            }
        }
        let (mut entries, mut heads) = (Vec::new(), BTreeMap::new());
        for contradiction in standing.into_values().flat_map(Contradiction::among) {
            let FindingRow { serial, place: Place { chain, .. }, .. } = contradiction.earlier;
            let head = match heads.entry(chain.0) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(rows::head(&read_head(chain.0)?)?),
            };
            let entry = contradiction.retraction(head.last.next());
            head.apply(&entry);
            rows[serial as usize].withdrawn_by = Some(entry.position);
            entries.push((Place { chain, position: entry.position }.packed(), json(&entry)));
        }
        let heads = heads.into_iter().map(|(chain, head)| (chain, json(&head))).collect();
        Ok(Self { rows, files, entries, heads })
    }
}
