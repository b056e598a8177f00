//! A sentence as words with their roles and clauses.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use super::lexicon::{self, Role};
use crate::words::{self, Word};

/// No sentence has more tokens, nor a token more bytes, unless it is data.
const TOKENS: usize = 192;
const TOKEN_BYTES: usize = 64;

#[derive(Debug)]
pub struct Token<'a> {
    /// Folded.
    pub text: Cow<'a, str>,
    pub role: Role,
    /// Whether it says anything of its own.
    pub is_content: bool,
    /// Where its word starts. The parts of an identifier share this.
    pub word: usize,
    /// Whether it continues an identifier or a path.
    pub is_joined: bool,
    pub clause: usize,
    /// Whether a colon comes before it.
    pub follows_colon: bool,
    stem: OnceCell<String>,
}

impl Token<'_> {
    pub fn stem(&self) -> &str {
        self.stem.get_or_init(|| words::stem(&self.text).into_owned())
    }

    pub fn is_any(&self, list: &[&str]) -> bool {
        list.contains(&&*self.text)
    }

    pub fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    /// Whether it ends `instead of` or `rather than`.
    pub fn is_contrast(&self) -> bool {
        self.role == Role::Not && self.is_any(&["of", "than"])
    }

    pub fn into_owned(self) -> Token<'static> {
        Token { text: Cow::Owned(self.text.into_owned()), ..self }
    }
}

/// Whether punctuation sets a word off from the clause before it.
#[inline]
pub fn opens_clause(word: &Word<'_>) -> bool {
    word.gap != b" "
        && (word.gap.contains(&b' ') && word.gap.iter().any(|byte| b",;:".contains(byte))
            || [" (", " - ", " -- ", " –", " —", "—", "，", "、", "；", "："]
                .iter()
                .any(|mark| word.gap.starts_with(mark.as_bytes())))
}

pub fn tokens(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::<Token<'_>>::with_capacity(TOKENS.min(source.len() / 4));
    let mut clause = 0;
    for word in words::words(source) {
        clause += usize::from(opens_clause(&word) || word.opens_sentence());
        for (index, part) in words::parts(word.text).enumerate().take(TOKENS - tokens.len()) {
            let is_joined = index > 0 || word.is_joined() && word.gap != b"-" || word.gap == b"/";
            let text = words::fold(&part[..part.floor_char_boundary(TOKEN_BYTES)]);
            // The `no` of `no-cache` denies nothing.
            if let Some(last) = tokens.last_mut().filter(|it| it.role == Role::Not)
                && (is_joined || word.gap == b"-")
            {
                last.role = Role::Plain;
            }
            // `setTimeout` sets nothing, and the `my` of `MySQL` counts.
            let is_in_name = part != word.text
                || word.gap == b"_"
                || source[word.at + word.text.len()..].starts_with('_');
            let is_clitic = matches!(word.gap, b"'" | [0xE2, 0x80, 0x99]);
            let role = match (tokens.last().map_or("", |last| &last.text), &*text) {
                (_, "t" | "d" | "ll") if !is_clitic => Role::Plain,
                _ if is_in_name => Role::Plain,
                (_, "so" | "then") if is_joined => Role::Plain,
                (before, text) => lexicon::role_after(before, text),
            };
            clause += usize::from(role == Role::Link);
            let is_content =
                is_in_name || !words::is_stop_word(&text) && !lexicon::is_slight(&text);
            let follows_colon = word.gap.starts_with(b": ");
            tokens.push(Token {
                text,
                role,
                is_content,
                word: word.at,
                is_joined,
                clause,
                follows_colon,
                stem: OnceCell::new(),
            });
        }
    }
    tokens
}

/// The tokens of the clause that one of them is in.
pub fn clause_of(tokens: &[Token<'_>], at: usize) -> Range<usize> {
    let clause = tokens[at].clause;
    tokens.partition_point(|it| it.clause < clause)
        ..tokens.partition_point(|it| it.clause <= clause)
}

/// Which end of a change a word is at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    From,
    To,
}

pub fn end_of(tokens: &[Token<'_>], at: usize) -> Option<End> {
    let before = &tokens[clause_of(tokens, at).start..at];
    before.iter().rev().find_map(|token| match &*token.text {
        "from" | "replace" | "replacing" | "swap" | "swapping" => Some(End::From),
        _ if token.is_contrast() => Some(End::From),
        "to" | "into" | "onto" | "with" | "by" => Some(End::To),
        _ => None,
    })
}
