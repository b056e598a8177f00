//! Passwords in URLs.

use std::ops::Range;

use super::scan::{MASK, Spans, span, starts_with_any};
use super::value::{JUDGED_BYTES, is_name, is_stand_in};

/// A URL is read this far, and never into the next one.
const URL_BYTES: usize = 4096;

pub fn find(text: &[u8], spans: &mut Spans) {
    let colons = memchr::memchr_iter(b':', text);
    let mut starts =
        colons.filter(|&at| text[at..].starts_with(b"://")).map(|at| at + 3).peekable();
    while let Some(start) = starts.next() {
        let rest = &text[start..starts.peek().map_or(text.len(), |next| next - 3)];
        let rest = &rest[..rest.len().min(URL_BYTES)];
        let url = &rest[..span(rest, |byte| byte > b' ' && !b"\"`".contains(&byte))];
        let real = user_password(url).filter(|it| !is_stand_in(&url[it.clone()]));
        spans.extend(real.map(|it| start + it.start..start + it.end));
    }
    for at in memchr::memchr_iter(b'@', text) {
        if starts_with_any(&text[at + 1..], "tcp( unix(") {
            spans.extend(without_scheme(text, at));
        }
    }
}

/// In Go's `user:password@tcp(host)/database`, given where the `@` is.
fn without_scheme(text: &[u8], at: usize) -> Option<Range<usize>> {
    let before = text[..at].iter().rev().take(JUDGED_BYTES);
    let start = at - before.take_while(|&&byte| byte > b' ' && !b"\"'`".contains(&byte)).count();
    let password = start + memchr::memchr(b':', &text[start..at])? + 1..at;
    (!text[password.clone()].starts_with(b"//") && !is_stand_in(&text[password.clone()]))
        .then_some(password)
}

/// In `user:password@host`. People paste passwords with `@`, `/` and `#` unescaped.
fn user_password(url: &[u8]) -> Option<Range<usize>> {
    let user = span(url, |byte| !b":/?#".contains(&byte));
    let rest = url[user..]
        .strip_prefix(b":")
        .filter(|_| !url.starts_with(b"[") || url.starts_with(MASK.as_bytes()))?;
    let first_at = memchr::memchr(b'@', rest)?;
    let authority = first_at + span(&rest[first_at..], |byte| !b"/?,;'".contains(&byte));
    let end = memchr::memrchr(b'@', &rest[..authority])?;
    let (password, host) = (&rest[..end], &rest[end + 1..]);

    // What precedes a path may be a port, a drive or an scp-style folder instead.
    let head = span(password, |byte| !b"/\\?#,;')".contains(&byte));
    let is_port = head <= 5 && password[..head].iter().all(u8::is_ascii_digit);
    let is_host_and_path = url[..user].contains(&b'.') && is_name(password);
    let has_path = head < password.len()
        && (is_port
            || is_stand_in(&password[..head])
            || password[head] == b'/' && (url[..user].contains(&b'@') || is_host_and_path));
    (!has_path && !host.is_empty() && !host.starts_with(b"sha256:"))
        .then_some(user + 1..user + 1 + end)
}
