//! Finds where a value ends.

use std::ops::Range;

use super::scan::{head, is_name_byte, span};
use super::value::JUDGED_BYTES;

pub struct Literal {
    /// Without the quotes. If there are none, it is cut at [`JUDGED_BYTES`]; see [`whole`].
    pub range: Range<usize>,
    pub is_quoted: bool,
}

/// The value that starts at `at`.
pub fn read(text: &[u8], at: usize) -> Option<Literal> {
    let rest = &text[at..];
    let prefix = usize::from(matches!(rest, [b'b' | b'r' | b'f' | b'u', b'"' | b'\'', ..]));
    // Inside another string, a quote has backslashes before it.
    let escapes = span(head(&rest[prefix..], 3), |byte| byte == b'\\');
    if !b"\"'`".contains(rest.get(prefix + escapes)?) {
        let range = at..at + bare_length(head(rest, JUDGED_BYTES));
        return Some(Literal { range, is_quoted: false });
    }
    let start = at + prefix + escapes + 1;
    let quote = &text[at + prefix..start];
    let mut end = start;
    while !text[end..].starts_with(quote) {
        end += match text[end..] {
            [b'\\', _, ..] => 2,
            // With no closing quote, this one may end a string around the label.
            [] | [b'\n', ..] => return read_cut_off(text, start),
            _ => 1,
        };
    }
    // This quote ends a string around the label, as in `"password=" + name + "&"`.
    let is_between_strings =
        matches!(text[start..end], [b' ' | b',' | b')' | b';', ..] | [b'+', .., b'+']);
    (!is_between_strings).then_some(Literal { range: start..end, is_quoted: true })
}

fn read_cut_off(text: &[u8], start: usize) -> Option<Literal> {
    let range = start..start + bare_length(head(&text[start..], JUDGED_BYTES));
    text.get(start)?.is_ascii_alphanumeric().then_some(Literal { range, is_quoted: false })
}

/// All of a value that [`read`] may have cut. A list goes on over each `; name=value`.
pub fn whole(text: &[u8], Range { start, end }: Range<usize>, is_list: bool) -> Range<usize> {
    let mut end = end.max(start + bare_length(&text[start..]));
    while is_list && let Some(next) = text[end..].strip_prefix(b";") {
        let blank = usize::from(next.starts_with(b" "));
        if !starts_setting(&next[blank..]) {
            break;
        }
        end += 1 + blank + bare_length(&next[blank..]);
    }
    start..end
}

/// The length of a value with no quotes, without the punctuation that follows it.
fn bare_length(text: &[u8]) -> usize {
    let ends_value = |&at: &usize| match &text[at..] {
        [..=b' ' | b'`', ..] | [b'\\', b'n' | b'r' | b'"', ..] | [b'<', b'/', ..] => true,
        [b'"' | b'\'', after @ ..] => !after.first().is_some_and(u8::is_ascii_alphanumeric),
        [b'&' | b';' | b',', after @ ..] => starts_setting(after),
        // Dashes, curly quotes, and the scripts that put no blank after a value.
        [0xE2, 0x80, 0xA6, ..] => false,
        [0xE2..=0xFF, ..] => true,
        _ => false,
    };
    let mut value = &text[..(0..text.len()).find(ends_value).unwrap_or(text.len())];
    let openers = [b'(', b'[', b'{'].map(|opener| value.contains(&opener));
    while let [rest @ .., last] = value
        && !value.ends_with(b"...")
        && match b")]}".iter().position(|closer| closer == last) {
            Some(kind) => !openers[kind],
            None => b".,;:".contains(last),
        }
    {
        value = rest;
    }
    value.len()
}

fn starts_setting(text: &[u8]) -> bool {
    let name = span(head(text, 32), |byte| is_name_byte(byte) || b" .".contains(&byte));
    name > 0 && matches!(text.get(name), Some(b'=' | b':'))
}
