//! Finds the ruled-out approaches that a text proposes.

use crate::model::Place;

/// One project's dead ends. Whether one still stands is for the caller to check.
#[derive(Debug, Default)]
pub struct DeadEnds {}

impl DeadEnds {
    pub fn add(&mut self, _place: Place, _approach: String) {}

    /// The dead ends that the text proposes, best match first, and latest first among equals.
    pub fn proposed_in(&mut self, _text: &str) -> Vec<Place> {
        Vec::new()
    }
}
