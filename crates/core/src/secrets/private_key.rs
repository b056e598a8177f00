//! Private keys in PEM or PGP armour: whole, cut off at either end, quoted or escaped.

use std::ops::Range;

use super::scan::{Spans, is_base64, span};

const DASHES: &[u8] = b"-----";
/// How many other words may come before the key's first line (`Proc-Type: …`), and between lines
/// (a line number).
const WORDS_BEFORE: usize = 16;
const WORDS_BETWEEN: usize = 3;

pub fn find(text: &[u8], spans: &mut Spans) {
    let mut at = 0;
    let mut previous_end = 0;
    while let Some(found) = memchr::memchr(b'-', &text[at..]) {
        at += found;
        let key = if let Some(length) = marker(&text[at..], "BEGIN ") {
            key_end(text, at + length).map(|end| at..end)
        } else if let Some(length) = marker(&text[at..], "END ") {
            let start = key_start(text, previous_end..at);
            previous_end = at;
            start.map(|start| start..at + length)
        } else {
            None
        };
        at = key.as_ref().map_or(at + 1, |key| key.end);
        spans.extend(key);
    }
}

/// The length of the `-----BEGIN RSA PRIVATE KEY-----` or the like that starts here.
fn marker(text: &[u8], verb: &str) -> Option<usize> {
    let rest = text.strip_prefix(DASHES)?.strip_prefix(verb.as_bytes())?;
    let label =
        &rest[..span(rest, |it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b' ')];
    let is_private = label.ends_with(b"PRIVATE KEY") || label.ends_with(b"PRIVATE KEY BLOCK");
    let dashes = span(&rest[label.len()..], |byte| byte == b'-').min(DASHES.len());
    is_private.then_some(DASHES.len() + verb.len() + label.len() + dashes)
}

/// Where the key that follows a header ends, unless the header is merely mentioned.
fn key_end(text: &[u8], header_end: usize) -> Option<usize> {
    let (mut at, mut end, mut other_words) = (header_end, None, 0);
    while at < text.len() && other_words <= end.map_or(WORDS_BEFORE, |_| WORDS_BETWEEN) {
        let rest = &text[at..];
        if let Some(footer) = marker(rest, "END ") {
            return end.map(|_| at + footer);
        } else if rest.starts_with(DASHES) {
            break;
        }
        let line = &rest[..span(rest, is_base64)];
        at += match rest {
            [b'\\', b'n' | b'r' | b't', ..] => 2,
            _ => line.len().max(1),
        };
        if line.is_empty() {
            continue;
        }
        let is_prose = text.get(at).is_some_and(|byte| b" :,-_(".contains(byte))
            && !text[at..].trim_ascii_start().starts_with(DASHES);
        let least = match (other_words, end) {
            (0, Some(_)) if !is_prose => 1,
            (0, None) if !is_prose => 8,
            (0, _) => 24,
            _ => 40,
        };
        // Small letters throughout make a word or a path.
        let is_mixed = line.iter().skip(1).any(|it| it.is_ascii_uppercase() || it.is_ascii_digit());
        if line.len() >= least && is_mixed {
            (end, other_words) = (Some(at), 0);
        } else {
            other_words += 1;
        }
    }
    end
}

/// Where the lines of key before a footer begin.
fn key_start(text: &[u8], within: Range<usize>) -> Option<usize> {
    let (mut at, mut start) = (within.end, None);
    for line in text[within].rsplit(|&byte| !is_base64(byte)) {
        let line_start = at - line.len();
        let is_last_line = start.is_none() && text[at..].iter().take(4).any(|&it| it == b'-');
        if line.len() >= 40 {
            start = Some(line_start);
        } else if line.len() > 1 && !is_last_line {
            break;
        }
        at = line_start.saturating_sub(1);
    }
    start
}
