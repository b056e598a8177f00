//! What a name says about its value.

use super::scan::{ends_with_any, is_any};

/// Words that may follow the telling one, as in `SECRET_KEY_BASE`.
const SUFFIXES: [&str; 9] =
    ["value", "base", "prod", "production", "staging", "dev", "test", "old", "new"];
/// Words that make a `key` or a `token` a credential...
const SECRET_KINDS: &str =
    "api access secret private auth refresh bot signing encryption master account";
/// ...and words that make it none.
const PUBLIC_KINDS: &str =
    "public pub host page next continuation cache idempotency primary foreign partition object";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    /// Any literal is a secret: `password`, `client_secret`, `api_key`.
    Secret,
    /// The name has other uses, so a plain word is no secret: `token`, `auth`, `pass`.
    Token,
    /// The name is mostly used otherwise, so only a long random value is a secret: `key`, `sig`.
    Key,
}

impl Label {
    /// Goes by the name's last word, so `password_file` and `max_tokens` are no labels.
    pub fn of(name: &[u8]) -> Option<Self> {
        let (mut before, mut word) = split_last_word(name);
        if SUFFIXES.iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes())) {
            (before, word) = split_last_word(before);
        }
        // Most names are ruled out by their last two letters, which is quick.
        let [.., a, b] = word else { return None };
        let has = |endings| ends_with_any(word, endings);
        let is = |words| is_any(word, words);
        let by_kind = |ending: &str, otherwise| {
            let joined = &word[..word.len() - ending.len()];
            let kind = if joined.is_empty() { split_last_word(before).1 } else { joined };
            match kind {
                _ if ends_with_any(kind, SECRET_KINDS) => Some(Self::Secret),
                _ if is_any(kind, PUBLIC_KINDS) => None,
                _ => Some(otherwise),
            }
        };
        match &[a | 0x20, b | 0x20] {
            b"rd" | b"wd" | b"se" | b"et" if has("password passwd pwd passphrase secret") => {
                Some(Self::Secret)
            }
            b"de" | b"ss" if is("passcode sshpass storepass keypass requirepass") => {
                Some(Self::Secret)
            }
            // `first_pass` and a count of tests that `PASS` are no passwords.
            b"ss" | b"pw" if name == b"pass" || name == b"pw" => Some(Self::Secret),
            b"ss" | b"pw" if is("pass pw") => Some(Self::Token),
            b"on" | b"th" | b"ie" | b"wt" if is("authorization auth cookie jwt") => {
                Some(Self::Token)
            }
            b"al" | b"ls" if is("credential credentials") => Some(Self::Token),
            b"en" if has("token") => by_kind("token", Self::Token),
            b"ey" if has("key") => by_kind("key", Self::Key),
            b"er" | b"ig" | b"re" | b"at" if is("bearer sig signature pat") => Some(Self::Key),
            _ => None,
        }
    }
}

/// Splits before the last word of `snake_case`, `camelCase` or `UPPER_CASE`, and drops a number.
fn split_last_word(name: &[u8]) -> (&[u8], &[u8]) {
    let name = &name[..name.iter().rposition(u8::is_ascii_alphabetic).map_or(0, |at| at + 1)];
    let count = |test: fn(&u8) -> bool| name.iter().rev().take_while(|it| test(it)).count();
    let start = match count(u8::is_ascii_lowercase) {
        0 => name.len() - count(u8::is_ascii_uppercase),
        small => {
            let start = name.len() - small;
            start - usize::from(name[..start].last().is_some_and(u8::is_ascii_uppercase))
        }
    };
    name.split_at(start)
}
