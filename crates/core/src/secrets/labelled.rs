//! Credentials with no prefix of their own, known by the words before them.

use std::ops::Range;

use super::token::looks_random;
use super::{ends_with_ignoring_case, is_base64, is_placeholder, span};

const AWS_LABELS: [&str; 3] = ["secret_access_key", "SecretAccessKey", "aws_secret_key"];
const AZURE_LABELS: [&str; 2] = ["AccountKey", "SharedAccessKey"];
const WEBHOOKS: [&str; 3] = [
    "//hooks.slack.com/services/",
    "//discord.com/api/webhooks/",
    "//discordapp.com/api/webhooks/",
];

/// The label that a JSON key amounts to, to go before its value.
pub fn label_for(key: &str) -> Option<&'static str> {
    let ends_with = |label: &str| ends_with_ignoring_case(key.as_bytes(), label);
    let aws = AWS_LABELS.into_iter().any(ends_with).then_some("secret_access_key: ");
    aws.or(ends_with("authorization").then_some("Authorization: "))
}

/// The secret in a long run of token characters, which may begin with its own `label=`.
pub fn secret_in(text: &[u8], run: Range<usize>) -> Option<Range<usize>> {
    let end = run.start + text[run.clone()].iter().rposition(|&byte| byte != b'.')? + 1;
    if let Some(hook) = WEBHOOKS.iter().find(|it| text[run.start..].starts_with(it.as_bytes())) {
        let start = (run.start + hook.len()).min(end);
        let secret = text[start..end].rsplit(|&byte| byte == b'/').next()?;
        return (secret.len() >= 20 && !is_placeholder(secret)).then_some(start..end);
    }
    let after_equals = memchr::memchr(b'=', &text[run.start..end]).map(|at| run.start + at + 1);
    let mut starts = [run.start].into_iter().chain(after_equals);
    let start = starts.find(|&start| is_secret(&text[..start], &text[start..end]))?;
    Some(start..end)
}

fn is_secret(before: &[u8], value: &[u8]) -> bool {
    let label = trim_assignment(before);
    let follows = |labels: &[&str]| labels.iter().any(|it| ends_with_ignoring_case(label, it));
    let is_all_base64 = || span(value, is_base64) == value.len();
    let fits = if follows(&["bearer"]) {
        let is_path = value.iter().filter(|&&byte| byte == b'/').count() * 12 > value.len();
        value.len() >= 20
            && before.ends_with(b" ")
            && !is_path
            && value.iter().any(u8::is_ascii_digit)
    } else if follows(&["basic", "token"]) {
        let scheme = label.len() - "basic".len();
        let is_header = ends_with_ignoring_case(trim_assignment(&label[..scheme]), "authorization");
        return is_header && is_all_base64() && value.len() >= 16 && !is_placeholder(value);
    } else if follows(&AWS_LABELS) {
        value.len() == 40 && is_all_base64()
    } else if follows(&AZURE_LABELS) {
        value.len() >= 44 && is_all_base64()
    } else {
        // A Telegram bot's token follows its number.
        let digits = label.iter().rev().take(11).take_while(|it| it.is_ascii_digit()).count();
        (8..=10).contains(&digits)
            && before.ends_with(b":")
            && value.starts_with(b"AA")
            && value.len() >= 34
    };
    fits && looks_random(value) && !is_placeholder(value)
}

/// Without the `": "` or ` = ` at its end.
fn trim_assignment(text: &[u8]) -> &[u8] {
    let marks = text.iter().rev().take(8).take_while(|byte| b" \t:=\"'`\\".contains(byte));
    &text[..text.len() - marks.count()]
}
