//! Reads entries in every released form.

use serde::Deserialize;
use serde_json::{Value, json};
use twox_hash::XxHash3_64;

use super::{Entry, Finding, FindingId, FindingKind, Timestamp};

impl Entry {
    /// Steps of release 0.1 have a `decided` and a `ruled_out` text in place of findings.
    pub fn from_json(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json).or_else(|error| match with_findings(json) {
            Some(upgraded) => serde_json::from_value(upgraded),
            None => Err(error),
        })
    }
}

/// The ids follow from the entry, so that a store and its old exports agree on them.
fn with_findings(json: &str) -> Option<Value> {
    let mut entry: Value = serde_json::from_str(json).ok()?;
    let at = Timestamp::deserialize(&entry["at"]).ok()?;
    let origin = json!([at, entry["author"], entry["position"], entry["text"]]);
    let fields = entry.as_object_mut().filter(|it| !it.contains_key("findings"))?;
    let mut findings = Vec::new();
    for (field, kind) in [("decided", FindingKind::Decision), ("ruled_out", FindingKind::DeadEnd)] {
        if let Some(label) = fields.remove(field) {
            let hash = XxHash3_64::oneshot(format!("{origin}{field}{label}").as_bytes());
            let id = FindingId::from_bits(hash.cast_signed());
            findings.push(Finding { id, kind, label: label.as_str()?.to_owned() });
        }
    }
    fields.insert("findings".into(), json!(findings));
    (!findings.is_empty()).then_some(entry)
}
