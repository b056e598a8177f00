//! Small, bounded operations on users' text.

mod sentences;
mod title;

use serde::Serialize;

pub use sentences::{FENCE, list_item, sentences};
pub use title::{is_narration, title};

/// The text on one line of at most `max_chars`, with `…` where it was cut. Runs of white space and
/// control characters become one space.
pub fn line(text: &str, max_chars: usize) -> String {
    line_within(text, max_chars, |_| 1)
}

/// Like [`line()`], within a [`width`].
pub fn clip(text: &str, max_width: usize) -> String {
    line_within(text, max_width, char_width)
}

/// The room that a text takes in a model's context: its characters, with CJK and all others that
/// take three bytes or more counted twice.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char_width).sum() }
}

fn char_width(c: char) -> usize {
    if c.len_utf8() < 3 || c == '…' { 1 } else { 2 }
}

fn line_within(text: &str, mut room: usize, cost: impl Fn(char) -> usize) -> String {
    let is_gap = |c: char| c.is_whitespace() || c.is_control();
    let words = text.split(is_gap).filter(|word| !word.is_empty());
    let mut chars = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line = String::new();
    let is_whole = chars.all(|c| {
        let Some(left) = room.checked_sub(cost(c)) else { return false };
        room = left;
        line.push(c);
        true
    });
    if !is_whole && line.pop().is_some() {
        // End on a whole word where that costs little.
        let cut = line.rfind(' ').filter(|&at| at > 0 && line.len() - at < 16);
        line.truncate(cut.unwrap_or(line.len()));
        line.push('…');
    }
    line
}

/// A [`line()`] in double quotes. Nothing in it is invisible, or closes the quotes or a tag that a
/// host puts around them.
pub fn quoted(text: &str, max_chars: usize) -> String {
    let escaped = line(text, max_chars).escape_debug().to_string();
    format!("\"{}\"", escaped.replace("\\'", "'").replace("</", "<\\/"))
}

/// Compact JSON of a plain data type, whose serialisation cannot fail.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// `1 step`, `2 steps`.
pub fn count(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_flat_and_bounded() {
        assert_eq!(line("  one\n\ttwo\u{1b}[0m ", 20), "one two [0m");
        assert_eq!(line("exactly ten", 11), "exactly ten");
        assert_eq!(line("the join on invoices", 14), "the join on…");
        assert_eq!(line("接続プールが枯渇した", 5), "接続プー…");
        assert_eq!(clip("接続プールが枯渇した", 10), "接続プー…");
        assert_eq!(line("anything", 0), "");
    }
}
