//! Picks the clause that says what a text is about.

use super::{FENCE, clip, list_item, sentences, width};

const TITLE_WIDTH: usize = 80;
/// Only the opening is read, so that a long first step costs no more than a short one.
const OPENING_BYTES: usize = 700;
/// A clause with this much substance cannot be bettered by a later one.
const ENOUGH: usize = 36;
/// What a clause loses for each one before it.
const LATENESS: usize = 3;

/// Whether a sentence opens by announcing that its writer is about to think.
pub fn is_narration(sentence: &str) -> bool {
    let openers = ["Let me ", "Let's ", "Now let", "Looking at ", "Based on ", "OK,", "Okay,"];
    openers.iter().any(|opener| sentence.starts_with(opener))
}

/// Words with which agents talk about thinking, whatever the subject is.
fn is_filler(word: &str) -> bool {
    const FILLER: &str = "a about an analyze and are at based by can carefully check code current \
        do example file files first for from i i'll identify is it let let's look looking me need \
        now of ok okay on problem see several should so start statement step task that the these \
        think this through to understand want we what";
    let word = word.trim_end_matches([',', ':', '.']);
    word.len() <= 10 && FILLER.split(' ').any(|filler| filler.eq_ignore_ascii_case(word))
}

/// The first specific clause of a text, on one short line.
pub fn title(text: &str) -> String {
    let text = text.trim_start();
    let opening = &text[..text.floor_char_boundary(OPENING_BYTES)];
    if width(opening) <= TITLE_WIDTH && !opening.contains('\n') {
        return clip(opening, TITLE_WIDTH);
    }
    // The cut may have left a block of code unclosed.
    let prose = opening.split(FENCE).step_by(2).flat_map(sentences);
    let mut best = (0, clip(text, TITLE_WIDTH));
    for (index, clause) in prose.map(clause).enumerate() {
        let handicap = index * LATENESS;
        if best.0 + handicap >= ENOUGH {
            break;
        }
        let title = clip(&clause, TITLE_WIDTH);
        // A clause that ends in a colon only introduces the next.
        let divisor = if clause.ends_with([':', '：']) { 3 } else { 1 };
        let score = (substance(&title) / divisor).saturating_sub(handicap);
        if score > best.0 {
            best = (score, title);
        }
    }
    best.1
}

/// A sentence without its list marker and its narration, unless that names something.
fn clause(sentence: &str) -> String {
    let sentence = without_bold(list_item(sentence).unwrap_or(sentence));
    if !is_narration(&sentence) && !sentence.starts_with("I need to ") {
        return sentence;
    }
    let (opening, rest) = sentence.split_once(", ").unwrap_or(("", &sentence));
    if opening.split(' ').any(is_identifier) {
        format!("{}: {}", past_filler(opening), past_filler(rest))
    } else {
        past_filler(rest).to_owned()
    }
}

/// Drops `**` only where it is paired around words, so `x**2` and `**/*.rs` stay whole.
fn without_bold(sentence: &str) -> String {
    let parts: Vec<_> = sentence.split("**").collect();
    let is_bold = |it: &[&str]| {
        (it[0].is_empty() || it[0].ends_with(' '))
            && it[1].starts_with(|c: char| c.is_alphanumeric() || c == '`')
            && !it[1].ends_with(' ')
            && !it[2].starts_with(|c: char| c.is_ascii_alphanumeric())
    };
    let is_paired = parts.len() % 2 == 1 && parts.windows(3).step_by(2).all(is_bold);
    if is_paired { parts.concat() } else { sentence.into() }
}

fn past_filler(mut text: &str) -> &str {
    while let Some((_, rest)) = text.split_once(' ').filter(|(word, _)| is_filler(word)) {
        text = rest;
    }
    text
}

fn substance(clause: &str) -> usize {
    let worth = |word: &str| match width(word) {
        _ if is_identifier(word) => 14,
        ..4 => 0,
        _ if is_filler(word) => 0,
        // A script without spaces makes one word of a whole clause.
        wide if wide > word.chars().count() => wide * 2 / 3,
        _ => 6,
    };
    clause.split(' ').map(worth).sum::<usize>().min(ENOUGH)
}

/// A name from code, a path or a figure.
fn is_identifier(word: &str) -> bool {
    word.is_ascii()
        && word.as_bytes().windows(2).any(|pair| match *pair {
            [b'`' | b'_' | b'/' | b'.', next] => next.is_ascii_alphanumeric(),
            [first, next] => {
                next.is_ascii_digit() || first.is_ascii_lowercase() && next.is_ascii_uppercase()
            }
            _ => false,
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_skips_what_only_announces() {
        let cases = [
            ("Let me think.", "Let me think."),
            (
                "Let me analyze the task:\n\n1. Exports over 2 GB kill the worker pod\n2. It is new",
                "Exports over 2 GB kill the worker pod",
            ),
            (
                "Looking at the code, I can see that the session cookie is dropped behind the proxy.",
                "session cookie is dropped behind the proxy.",
            ),
            (
                "One order in 300 gets two confirmation emails. Both came through shop/webhooks.py.",
                "One order in 300 gets two confirmation emails.",
            ),
            (
                "Vamos a ver esto con calma. El inicio de sesión falla detrás del proxy desde ayer.",
                "El inicio de sesión falla detrás del proxy desde ayer.",
            ),
            (
                "先看一下。\n运单列表选两千条以后页面基本没法用。",
                "运单列表选两千条以后页面基本没法用。",
            ),
            ("```\nmake all\n```", "``` make all ```"),
        ];
        for (text, expected) in cases {
            assert_eq!(title(text), expected);
        }
    }
}
