//! Short phrases that every format words alike.

use seqthink_core::model::{Head, Outcome, Timestamp};
use seqthink_core::{brief, text};

pub const JUST_NOW: &str = "just now";
pub const NO_RESULT_YET: &str = "no result yet";
const LONGEST_CALL_MILLIS: i64 = 10 * 60_000;
const NAMED_AUTHORS: usize = 2;
const AUTHOR_CHARS: usize = 32;

/// `5m ago`. After a month, or where another machine's clock is ahead, the date.
pub fn age(at: Timestamp, now: Timestamp) -> String {
    const HOUR: i64 = 60;
    const DAY: i64 = 24 * HOUR;
    const MONTH: i64 = 30 * DAY;
    match now.0.saturating_sub(at.0) / 60_000 {
        -5..=0 => JUST_NOW.into(),
        minutes @ 1..HOUR => format!("{minutes}m ago"),
        minutes @ HOUR..DAY => format!("{}h ago", minutes / HOUR),
        minutes @ DAY..MONTH => format!("{}d ago", minutes / DAY),
        _ => at.date().unwrap_or_default(),
    }
}

/// `alice, bob +3`.
pub fn authors(head: &Head) -> String {
    let named = head.authors.iter().take(NAMED_AUTHORS);
    let named: Vec<_> = named.map(|tip| text::line(&tip.author, AUTHOR_CHARS)).collect();
    match head.authors.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} +{more}", named.join(", ")),
    }
}

/// `5,000`.
pub fn number(number: u32) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", self::number(thousands), number % 1000),
    }
}

/// `9 steps`, and `2 branches` if there are any.
pub fn size(head: &Head) -> Vec<String> {
    let steps = format!("{} step{}", number(head.steps), if head.steps == 1 { "" } else { "s" });
    match head.branches.len() {
        0 => vec![steps],
        1 => vec![steps, "1 branch".into()],
        branches => vec![steps, format!("{branches} branches")],
    }
}

/// A text's most telling sentences on one line, where a block of code would be unreadable.
pub fn gist(text: &str, max_chars: usize) -> String {
    let prose = text.split("```").step_by(2).collect::<Vec<_>>().join("…");
    brief::excerpt(if prose.contains(char::is_alphanumeric) { &prose } else { text }, max_chars)
}

/// Whether a tool call with no result is recent enough to be running still.
pub fn may_be_running(started: Timestamp, now: Timestamp) -> bool {
    now.0.saturating_sub(started.0) < LONGEST_CALL_MILLIS
}

/// `failed in 12 ms`.
pub fn verdict(outcome: &Outcome) -> String {
    format!("{} in {} ms", if outcome.success { "succeeded" } else { "failed" }, outcome.millis)
}
