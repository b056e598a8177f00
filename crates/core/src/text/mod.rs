//! Small, bounded operations on users' text.

mod sentences;

use serde::Serialize;

pub use sentences::sentences;

/// The text on one line of at most `max_chars`, with `…` where it was cut. Runs of white space and
/// control characters become one space.
pub fn line(text: &str, max_chars: usize) -> String {
    let is_gap = |c: char| c.is_whitespace() || c.is_control();
    let words = text.split(is_gap).filter(|word| !word.is_empty());
    let mut chars = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(max_chars).collect();
    if chars.next().is_some() && line.pop().is_some() {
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
        assert_eq!(line("anything", 0), "");
    }
}
