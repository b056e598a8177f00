//! The loop brake: notices a caller that keeps saying the same thing.

mod wording;

use std::sync::Arc;

use self::wording::Wording;

/// The most texts in a cycle.
const MAX_CYCLE: usize = 4;
const WARN_AT: u32 = 3;
const STOP_SAME_AT: u32 = 6;
/// Late, because the one word that changes may be a measurement or the next item of a list.
const STOP_NEAR_AT: u32 = 25;

/// What one caller said lately. Cheap to clone.
#[derive(Debug, Default, Clone)]
pub struct Brake {
    /// Latest first.
    recent: [Option<Arc<Wording>>; MAX_CYCLE],
    same: Streaks,
    near: Streaks,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Verdict {
    /// How often in a row, or in a short cycle, nearly the same was said: 1 for something new.
    pub times: u32,
    pub should_warn: bool,
    /// The reply is to say that no next step is needed.
    pub should_stop: bool,
}

impl Brake {
    /// How much memory it holds on to.
    pub fn bytes(&self) -> usize {
        self.recent.iter().flatten().map(|wording| wording.bytes()).sum()
    }

    /// Takes the caller's next text.
    pub fn observe(&mut self, text: &str) -> Verdict {
        let wording = Wording::of(text);
        let matches = |test: fn(&Wording, &Wording) -> bool| {
            self.recent.each_ref().map(|it| it.as_ref().is_some_and(|it| test(it, &wording)))
        };
        let same = self.same.extend(matches(Wording::is_same));
        let times = self.near.extend(matches(Wording::is_near));
        self.recent.rotate_right(1);
        self.recent[0] = Some(Arc::new(wording));
        let should_stop = same >= STOP_SAME_AT || times >= STOP_NEAR_AT;
        Verdict { times, should_warn: times >= WARN_AT, should_stop }
    }
}

/// For each length of cycle, how many texts in a row have matched the one that far back.
#[derive(Debug, Default, Clone)]
struct Streaks([u32; MAX_CYCLE]);

impl Streaks {
    /// Gives the number of the round that the longest-running cycle is in.
    fn extend(&mut self, matches: [bool; MAX_CYCLE]) -> u32 {
        let mut rounds = 1;
        for ((streak, is_match), length) in self.0.iter_mut().zip(matches).zip(1..) {
            *streak = if is_match { streak.saturating_add(1) } else { 0 };
            rounds = rounds.max(streak.div_ceil(length).saturating_add(1));
        }
        rounds
    }
}
