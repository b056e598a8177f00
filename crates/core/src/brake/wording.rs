//! Tells a text that is said again from one that says something new in the same mould.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use foldhash::fast::FixedState;

use super::CYCLE;
use super::kind::{Kind, kind};
use crate::words;

/// A text of fewer words is too short for any change to be slight.
const SENTENCE_WORDS: usize = 6;
/// `Step 7: run the next test` may well be progress, so a numbered text needs more.
const NUMBERED_WORDS: usize = 9;
/// Words kept from each end of a long text. What lies between must be the same.
const END_WORDS: usize = 256;
/// Texts that differ in more words than this, of whatever kind, are different.
const MOST_CHANGES: usize = 8;
/// Two texts are read whole only if this many words at their starts are alike.
const OPENING_WORDS: usize = 20;
/// A longer text is read at once, since its tokens take less room than it does.
const KEPT_BYTES: usize = 16 << 10;

#[derive(Debug)]
pub struct Wording {
    /// A rough hash of each opening word, and how many there are.
    opening: ([u16; OPENING_WORDS], usize),
    /// What `tokens` is read from when it is needed, which for most texts is never.
    text: Box<str>,
    tokens: OnceLock<Vec<Token>>,
    /// The words that made this text differ from those before it.
    fresh: Vec<u32>,
}

#[derive(Debug, Clone, Copy)]
struct Token {
    hash: u32,
    kind: Kind,
}

impl Wording {
    pub fn of(text: &str) -> Self {
        let (mut hashes, mut count) = ([0; OPENING_WORDS], 0);
        for (hash, word) in hashes.iter_mut().zip(words::words(text)) {
            let letter = |byte: Option<u8>| u16::from(byte.unwrap_or(0) | 0x20);
            let (first, last) = (word.text.bytes().next(), word.text.bytes().next_back());
            *hash = letter(first) << 8 ^ letter(last) << 3 ^ word.text.len() as u16;
            count += 1;
        }
        let (text, tokens) = match text.len() {
            ..=KEPT_BYTES => (text.into(), OnceLock::new()),
            _ => (Box::default(), tokens(text).into()),
        };
        Self { opening: (hashes, count), text, tokens, fresh: Vec::new() }
    }

    fn tokens(&self) -> &[Token] {
        self.tokens.get_or_init(|| tokens(&self.text))
    }

    /// True of any two texts that differ slightly, and of few others.
    fn opens_like(&self, other: &Self) -> bool {
        let ((own, own_count), (theirs, their_count)) = (&self.opening, &other.opening);
        let count = *own_count.min(their_count);
        let is_shared = |hash: &&u16| theirs.iter().fold(false, |any, it| any | (it == *hash));
        own[..count].iter().filter(is_shared).count() + most_changes(count) >= count
    }

    /// Which of the recent texts this one repeats.
    pub fn compare(&mut self, recent: &[Option<Arc<Self>>; CYCLE]) -> [bool; CYCLE] {
        let uses = |text: &Self, hash| text.tokens().iter().filter(|it| it.hash == hash).count();
        let is_new =
            |&hash: &u32| recent.iter().flatten().all(|it| uses(it, hash) < uses(self, hash));
        let alike = recent.each_ref().map(|it| it.as_deref().filter(|it| self.opens_like(it)));
        if alike.iter().all(Option::is_none) {
            return [false; CYCLE];
        }
        let changes = alike.map(|it| self.slight_change_from(it?));
        let added = changes.iter().flatten().flatten().flat_map(|edit| plain(edit.added));
        let fresh: Vec<_> = added.filter(is_new).collect();
        // A new word where the last new word stood is the next item of a list.
        let is_next_item = recent.iter().flatten().zip(&changes).any(|(earlier, edits)| {
            edits.iter().flatten().any(|edit| {
                plain(edit.added).next().is_some()
                    && plain(edit.added).all(|it| fresh.contains(&it))
                    && plain(edit.dropped).any(|it| earlier.fresh.contains(&it))
            })
        });
        let is_repeat = changes.map(|edits| edits.is_some() && !is_next_item);
        self.fresh = fresh;
        is_repeat
    }

    fn slight_change_from<'a>(&'a self, earlier: &'a Self) -> Option<Vec<Edit<'a>>> {
        let (old, new) = (earlier.tokens(), self.tokens());
        let shorter = old.len().min(new.len());
        let tells = |token: &Token| {
            token.kind == Kind::Telling || token.kind == Kind::Numbering && shorter < NUMBERED_WORDS
        };
        let mut edits = Vec::new();
        let (mut count, mut dropped, mut added) = (0, 0, 0);
        for edit in (Edits { old, new }) {
            count += edit.dropped.len() + edit.added.len();
            if shorter < SENTENCE_WORDS
                || count > most_changes(shorter)
                || edit.dropped.iter().chain(edit.added).any(tells)
            {
                return None;
            }
            dropped += plain(edit.dropped).count();
            added += plain(edit.added).count();
            edits.push(edit);
        }
        (dropped.max(added) <= (shorter / SENTENCE_WORDS).clamp(1, 2)).then_some(edits)
    }
}

fn most_changes(words: usize) -> usize {
    MOST_CHANGES.min(words / 2 + 1)
}

fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len().min(4096) / 4);
    let mut words = words::words(text).peekable();
    let mut before = None;
    while let Some(word) = words.next() {
        let kind = kind(before.as_ref(), &word, words.peek());
        // An operator is part of what is said: `a < b` is not `a > b`.
        let operator = word.gap.iter().find(|byte| b"<>=+*&|".contains(byte));
        let letters = word.text.bytes().map(|byte| byte.to_ascii_lowercase());
        let start = operator.map_or(0, |&byte| u32::from(byte));
        let hash = letters.fold(start, |hash, it| (hash ^ u32::from(it)).wrapping_mul(0x0100_0193));
        tokens.push(Token { hash, kind });
        before = Some(word);
    }
    if tokens.is_empty() {
        tokens.push(Token::telling(text.trim().bytes()));
    } else if tokens.len() > 2 * END_WORDS {
        let middle = END_WORDS..tokens.len() - END_WORDS;
        let said = tokens[middle.clone()]
            .iter()
            .filter(|it| matches!(it.kind, Kind::Plain | Kind::Telling));
        let summary = Token::telling(said.map(|token| token.hash));
        tokens.splice(middle, [summary]);
        tokens.shrink_to_fit();
    }
    tokens
}

impl Token {
    fn telling(items: impl Iterator<Item: Hash>) -> Self {
        let mut hasher = FixedState::default().build_hasher();
        items.for_each(|item| item.hash(&mut hasher));
        Self { hash: hasher.finish() as u32, kind: Kind::Telling }
    }
}

fn plain(tokens: &[Token]) -> impl Iterator<Item = u32> {
    tokens.iter().filter(|token| token.kind == Kind::Plain).map(|token| token.hash)
}

struct Edit<'a> {
    dropped: &'a [Token],
    added: &'a [Token],
}

/// Each stretch in which two texts differ. One that is not short takes in all the rest.
struct Edits<'a> {
    old: &'a [Token],
    new: &'a [Token],
}

impl<'a> Iterator for Edits<'a> {
    type Item = Edit<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        let same = self.old.iter().zip(self.new).take_while(|(a, b)| a.hash == b.hash).count();
        let (old, new) = (&self.old[same..], &self.new[same..]);
        if old.is_empty() && new.is_empty() {
            return None;
        }
        let opening = |tokens: &[Token], at: usize| {
            tokens.get(at..).map(|rest| [0, 1].map(|it| rest.get(it).map(|token| token.hash)))
        };
        let mut skips = (1..=MOST_CHANGES).flat_map(|sum| (0..=sum).map(move |it| (it, sum - it)));
        let (dropped, added) = skips
            .find(|&(a, b)| a <= old.len() && opening(old, a) == opening(new, b))
            .unwrap_or((old.len(), new.len()));
        (self.old, self.new) = (&old[dropped..], &new[added..]);
        Some(Edit { dropped: &old[..dropped], added: &new[..added] })
    }
}
