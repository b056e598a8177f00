//! Users' text, read as Markdown only where that is plainly meant.
//!
//! Agents write logs, paths, globs, formulas and diffs without fences, and a CommonMark parser drops
//! parts of those. So this reads a small subset, and all else is text. Only these marks are ever
//! consumed: a closed fence, a heading's `#`, a well-formed table's rules, backticks, `**`, and the
//! brackets of a link to the web.

mod blocks;
mod html;
mod markdown;
mod spans;
#[cfg(test)]
mod tests;

pub use html::{Highlight, text_to_html, to_html};
pub use markdown::{fenced, line_to_markdown, to_markdown};
