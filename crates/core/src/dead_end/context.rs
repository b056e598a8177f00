//! What is said around a mention: a heading over it, or words that take it back.

use std::ops::Range;

use super::lexicon::Role;
use super::sentence::{Token, tokens};
use crate::text::sentences;

/// How much of a heading, or of the next sentence, is read.
const CONTEXT_BYTES: usize = 100;
/// How far above an item its list's heading is looked for.
const LIST_BYTES: usize = 2_000;

/// Whether the sentence that starts here is an item under a heading such as `Already tried:`.
pub fn is_listed_as_rejected(text: &str, start: usize) -> bool {
    let is_item = |line: &&str| {
        line.trim_start().starts_with(|c: char| "-*•".contains(c) || c.is_ascii_digit())
    };
    let above = &text[text.ceil_char_boundary(start.saturating_sub(LIST_BYTES))..start];
    let mut lines = above.rsplit('\n');
    let is_in_list = lines.next().is_some_and(|line| is_item(&line));
    let heading = lines.find(|line| is_in_list && !is_item(line) && !line.trim().is_empty());
    let heading = heading.and_then(|line| sentences(line).last());
    heading.is_some_and(|it| it.len() <= CONTEXT_BYTES && heads_rejections(&tokens(it)))
}

/// Whether the next sentence on the line takes this one back.
pub fn is_taken_back_next(text: &str, sentence: &Range<usize>) -> bool {
    let rest = &text[sentence.end..];
    let rest = rest[..rest.floor_char_boundary(CONTEXT_BYTES)].trim_start_matches(['.', '?', '!']);
    let next = rest.lines().next().and_then(|line| sentences(line).next());
    next.is_some_and(|next| is_taken_back(&tokens(next)))
}

/// Whether this, before a colon, introduces what is not to be done.
pub fn heads_rejections(heading: &[Token<'_>]) -> bool {
    heading
        .iter()
        .any(|it| it.is_any(&["ruled", "rejected", "tried", "avoid", "dead", "discarded"]))
        && !has_untried(heading)
        || heading
            .windows(2)
            .any(|pair| pair[0].role == Role::Not && pair[1].is_any(&["do", "doing", "to", "work"]))
}

/// Whether what follows a mention takes it back: `…, but that did not help`, or `No.`
pub fn is_taken_back(rest: &[Token<'_>]) -> bool {
    let mut clauses = rest.chunk_by(|a, b| a.clause == b.clause).take(2);
    clauses.any(|clause| {
        let words = &clause[usize::from(clause[0].role == Role::Link)..];
        let refers_back = clause[0].text == "which"
            || words.iter().take(6).any(|it| it.is_any(&["that", "it", "this"]));
        let is_dismissal =
            words.iter().any(|it| it.is_any(&["ruled", "rejected", "tried", "dead"]));
        let is_futile = words.windows(2).any(|pair| {
            pair[0].role == Role::Not
                && pair[1].is_any(&["help", "work", "helped", "worked", "difference", "effect"])
        });
        let is_objection =
            clause[0].text == "but" && words.iter().take(5).any(|it| it.role == Role::Bad);
        let is_condition = words.first().is_some_and(|it| it.text == "if");
        matches!(words, [only] if only.is_any(&["no", "nope"]))
            || matches!(words, [.., last] if last.is_any(&["not", "luck"]))
            || refers_back
                && !is_condition
                && !has_untried(words)
                && (is_dismissal || is_futile || is_objection)
    })
}

/// `not tried`, `haven't yet tried`.
pub fn has_untried(tokens: &[Token<'_>]) -> bool {
    let tried = tokens.iter().position(|it| it.is_any(&["tried", "ruled"]));
    tried.is_some_and(|at| {
        tokens[..at].iter().rev().take(2).any(|it| it.is_any(&["not", "t", "never"]))
    })
}
