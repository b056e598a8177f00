//! Passwords in URLs.

use std::ops::Range;

use super::{MASK, Spans, span};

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
        let passwords = user_password(url).into_iter().chain(query_password(url));
        let real = passwords.filter(|it| !is_stand_in(&url[it.clone()]));
        spans.extend(real.map(|it| start + it.start..start + it.end));
    }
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
    let has_path = head < password.len()
        && (is_port
            || is_stand_in(&password[..head])
            || url[..user].contains(&b'@') && password[head] == b'/');
    (!has_path && !host.is_empty() && !host.starts_with(b"sha256:"))
        .then_some(user + 1..user + 1 + end)
}

/// In `?password=…`, as JDBC and libpq take it.
fn query_password(url: &[u8]) -> Option<Range<usize>> {
    const KEY: &[u8] = b"password=";
    let is_key = |it: &[u8]| b"?&;".contains(&it[0]) && it[1..].eq_ignore_ascii_case(KEY);
    let start = url.windows(KEY.len() + 1).position(is_key)? + KEY.len() + 1;
    Some(start..start + span(&url[start..], |byte| !b"&;',)".contains(&byte)))
}

/// A variable, a blank to fill in, or a mask.
fn is_stand_in(password: &[u8]) -> bool {
    const WORDS: [&str; 9] =
        ["password", "passwd", "pass", "pwd", "pw", "port", "token", "redacted", "…"];
    let is_name = |name: &[u8]| name.iter().all(|&it| it.is_ascii_alphabetic() || it == b'_');
    match password {
        [b'$' | b'#', b'{' | b'(', ..] | [b'%', b's' | b'v'] | [b'%', b'(', ..] => true,
        [b'{', .., b'}'] | [b'<', .., b'>'] | [b'[', .., b']'] | [b'%', .., b'%'] => true,
        [b'$', name @ ..] if is_name(name) => true,
        _ => {
            let lower = password.to_ascii_lowercase();
            lower.iter().all(|byte| b"*x.".contains(byte))
                || password.starts_with(MASK.as_bytes())
                || WORDS.iter().any(|word| lower == word.as_bytes())
                || is_name(password)
                    && (lower.starts_with(b"your") || password.ends_with(b"_PASSWORD"))
        }
    }
}
