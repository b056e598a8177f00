//! Passwords that only the command before them shows to be such, as in `curl -u user:password`.

use std::ops::Range;

use super::label::Label;
use super::literal::{self, Literal};
use super::scan::{contains_any, ends_with_any};
use super::value::{self, Syntax};

/// How far before its option a command's name is looked for.
const COMMAND_BYTES: usize = 256;

/// The password that follows a word, if that is the option for one.
pub fn password(text: &[u8], word: Range<usize>) -> Option<Range<usize>> {
    let next = word.end + 1;
    let (commands, start, has_user) = match &text[word.clone()] {
        b"-u" | b"--user" | b"--proxy-user" => ("curl", next, true),
        b"-p" if text.get(word.end) == Some(&b' ') => ("sshpass login mongo", next, false),
        [b'-', b'p', ..] => ("mysql mariadb", word.start + 2, false),
        b"-P" => ("sqlcmd", next, false),
        b"-a" => ("redis-cli", next, false),
        b"BY" | b"by" if ends_with_any(text[..word.start].strip_suffix(b" ")?, "identified") => {
            text.get(next).filter(|quote| **quote == b'\'')?;
            ("create alter grant", next, false)
        }
        _ => return None,
    };
    let before = &text[word.start.saturating_sub(COMMAND_BYTES)..word.start];
    let ends_command =
        |pair: &[u8]| matches!(pair, [_, b'|' | b';'] | b"&&" | [..=b'[' | b']'..=0xFF, b'\n']);
    let command = &before[before.windows(2).rposition(ends_command).unwrap_or(0)..];
    if start >= text.len() || !before.ends_with(b" ") || !contains_any(command, commands) {
        return None;
    }
    let Literal { mut range, is_quoted } = literal::read(text, start)?;
    if has_user {
        range.start += memchr::memchr(b':', &text[range.clone()])? + 1;
    }
    let value = &text[range.clone()];
    let is_port = !has_user && value.iter().all(|&it| it.is_ascii_digit() || b":.".contains(&it));
    let syntax = if is_quoted { Syntax::Quoted } else { Syntax::Setting };
    (!is_port && value::is_secret(Label::Secret, syntax, value))
        .then(|| if is_quoted { range.clone() } else { literal::whole(text, range, false) })
}
