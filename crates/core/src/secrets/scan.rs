//! What the finders share: the mask, and small tests on bytes.

use std::ops::Range;

/// What stands where a credential was.
pub const MASK: &str = "[REDACTED]";

/// Byte ranges to mask, in any order. They may overlap.
pub type Spans = Vec<Range<usize>>;

/// How many bytes at the start pass a test.
pub fn span(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !test(byte)).unwrap_or(bytes.len())
}

/// At most `length` bytes from the start.
pub fn head(bytes: &[u8], length: usize) -> &[u8] {
    &bytes[..bytes.len().min(length)]
}

pub fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Whether a byte can be part of a variable, a key, a header's name or a flag.
pub const fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

/// Ignores case, as do the three below. `words` is in lower case, with spaces between them.
pub fn is_any(bytes: &[u8], words: &str) -> bool {
    split(words).any(|word| bytes.eq_ignore_ascii_case(word))
}

pub fn starts_with_any(bytes: &[u8], words: &str) -> bool {
    split(words).any(|word| head(bytes, word.len()).eq_ignore_ascii_case(word))
}

pub fn ends_with_any(bytes: &[u8], words: &str) -> bool {
    split(words).any(|it| bytes[bytes.len().saturating_sub(it.len())..].eq_ignore_ascii_case(it))
}

pub fn contains_any(bytes: &[u8], words: &str) -> bool {
    let lower = bytes.to_ascii_lowercase();
    split(words).any(|word| memchr::memmem::find(&lower, word).is_some())
}

fn split(words: &str) -> impl Iterator<Item = &[u8]> {
    words.as_bytes().split(|&byte| byte == b' ')
}
