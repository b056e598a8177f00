//! How much a word says by changing.

use crate::words::{self, Word};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Says nothing by changing: `again`, `the`, or the number of an attempt.
    Filler,
    /// The caller's numbering of its steps.
    Numbering,
    Plain,
    /// Makes the text new by changing: a file, an identifier, a measurement or a verdict.
    Telling,
}

pub fn kind(before: Option<&Word<'_>>, word: &Word<'_>, after: Option<&Word<'_>>) -> Kind {
    let bytes = word.text.as_bytes();
    let is_in_name = |word: &Word<'_>| word.is_joined() || word.gap == b"/";
    if bytes.first().is_some_and(u8::is_ascii_digit) {
        kind_of_number(before, word, after)
    } else if is_in_name(word)
        || after.is_some_and(is_in_name)
        || word.gap.ends_with(b"`")
        || !word.is_simple && bytes.iter().any(u8::is_ascii_digit)
        || !word.is_simple && bytes.iter().skip(1).any(u8::is_ascii_uppercase) && word.text != "OK"
    {
        Kind::Telling
    } else {
        kind_of_word(&words::fold(word.text))
    }
}

/// A number tells something unless it counts the caller's own attempts (`retry 7`, `the 7th time`)
/// or steps (`Thought 7`, `7. …`, `… (7)`).
fn kind_of_number(before: Option<&Word<'_>>, number: &Word<'_>, after: Option<&Word<'_>>) -> Kind {
    const ATTEMPTS: &[&str] =
        &["attempt", "attempts", "retry", "retries", "try", "tries", "again", "repeat", "take"];
    const TIMES: &[&str] = &["time", "times", "attempt", "attempts", "try", "tries", "次", "回"];
    const STEPS: &[&str] =
        &["step", "thought", "iteration", "round", "pass", "loop", "cycle", "check", "number"];
    let is_among = |word: Option<&Word<'_>>, list: &[&str]| {
        word.is_some_and(|word| list.iter().any(|it| it.eq_ignore_ascii_case(word.text)))
    };
    let is_set_off = match (before, after) {
        (None, Some(after)) => after.gap != b" ",
        (_, None) => number.gap.iter().any(|it| b"([#".contains(it)) || number.opens_sentence(),
        _ => false,
    };
    if after.is_some_and(Word::is_joined) {
        Kind::Telling
    } else if is_among(before, ATTEMPTS) || is_among(after, TIMES) && !number.is_joined() {
        Kind::Filler
    } else if is_among(before, STEPS) || is_set_off && !number.is_joined() {
        Kind::Numbering
    } else {
        Kind::Telling
    }
}

#[rustfmt::skip]
fn kind_of_word(word: &str) -> Kind {
    match word {
        "no" | "not" | "never" | "none" | "t" | "cannot" | "true" | "false" | "passes" | "passed"
        | "fails" | "failed" | "before" | "after" => Kind::Telling,
        "again" | "still" | "now" | "once" | "more" | "one" | "time" | "yet" | "another" | "ok"
        | "okay" | "hmm" | "wait" | "well" | "alright" | "right" | "let" | "maybe" | "perhaps"
        | "need" | "must" | "want" | "try" | "trying" | "attempt" | "retry" | "think" | "sure"
        | "check" | "recheck" | "verify" | "confirm" | "inspect" | "examine" | "review" | "look"
        | "first" | "second" | "third" | "fourth" | "fifth" | "sixth" | "next" | "last" | "today"
        | "further" | "anew" | "please" => Kind::Filler,
        _ if words::is_stop_word(word) && word.len() > 1 || word.ends_with("ly") => Kind::Filler,
        _ => Kind::Plain,
    }
}
