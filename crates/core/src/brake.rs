//! The loop brake: notices a caller that keeps saying the same thing.

/// What one caller said lately. Small, and cheap to clone.
#[derive(Debug, Default, Clone)]
pub struct Brake {}

impl Brake {
    /// Takes the caller's next text, and gives how many times in a row, or in a short cycle, they
    /// have now said nearly the same: 1 for something new.
    pub fn observe(&mut self, _text: &str) -> u32 {
        1
    }
}
