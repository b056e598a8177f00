//! The loop brake: notices a caller that keeps saying the same thing.

mod kind;
mod wording;

use std::sync::Arc;

use self::wording::Wording;

/// The most texts in a cycle.
const CYCLE: usize = 4;

/// What one caller said lately. Small, and cheap to clone.
#[derive(Debug, Default, Clone)]
pub struct Brake {
    /// Latest first.
    recent: [Option<Arc<Wording>>; CYCLE],
    /// For each length of cycle, how many texts in a row have matched the one that far back.
    matched: [u32; CYCLE],
}

impl Brake {
    /// Takes the caller's next text, and gives how many times in a row, or in a short cycle, they
    /// have now said nearly the same: 1 for something new.
    pub fn observe(&mut self, text: &str) -> u32 {
        let mut wording = Wording::of(text);
        let is_repeat = wording.compare(&self.recent);
        let mut times = 1;
        for ((matched, is_repeat), length) in self.matched.iter_mut().zip(is_repeat).zip(1..) {
            *matched = if is_repeat { matched.saturating_add(1) } else { 0 };
            times = times.max(matched.div_ceil(length).saturating_add(1));
        }
        self.recent.rotate_right(1);
        self.recent[0] = Some(Arc::new(wording));
        times
    }
}
