//! A ruled-out approach, and where a sentence names it.

use std::ops::Range;

use super::lexicon::Role;
use super::sentence::{self, End, Token, clause_of, end_of, opens_clause};
use crate::words::{self, Word};

/// How many other words may stand between an approach's words, however many it has.
const MOST_BETWEEN: usize = 5;
/// How far from the head a word in another clause may be.
const FURTHEST: usize = 12;
/// How many places of the head are tried in one sentence.
const HEADS: usize = 4;

#[derive(Debug)]
pub struct Approach {
    tokens: Vec<Token<'static>>,
    /// The tokens that a sentence must have. The first is the head, which is usually the verb.
    required: Vec<usize>,
    /// The numbers in `… to 1.26`, which a retry may leave out.
    value: Vec<Token<'static>>,
}

/// Where a sentence names an approach, in the clause of its head.
pub struct Mention {
    pub head: usize,
    /// The approach's own words.
    pub own: Vec<usize>,
    pub span: Range<usize>,
    pub is_whole: bool,
    pub direction: Option<Role>,
    /// Whether the approach is a thing to take into use, and so has no verb of its own.
    pub is_thing: bool,
}

/// The words that name an approach: not the value or the reason that may follow them.
#[inline]
pub fn naming_words(label: &str) -> impl Iterator<Item = Word<'_>> {
    let (mut count, mut follows_to) = (0, false);
    words::words(label).take_while(move |word| {
        let is_value = follows_to && word.text.starts_with(|c: char| c.is_ascii_digit());
        let is_reason = opens_clause(word) || word.opens_sentence() || word.text == "because";
        (count, follows_to) = (count + 1, word.text == "to");
        !is_value && (count <= 2 || !is_reason)
    })
}

impl Approach {
    pub fn parse(label: &str) -> Self {
        let end = naming_words(label).last().map_or(0, |word| word.at + word.text.len());
        let owned = |text| sentence::tokens(text).into_iter().map(Token::into_owned);
        let tokens: Vec<_> = owned(&label[..end]).collect();
        let has_value = tokens.last().is_some_and(|token| token.text == "to");
        let value = owned(&label[end..]).take_while(|it| has_value && it.is_number()).collect();
        let counts = |token: &Token<'_>| token.is_content && token.role != Role::On;
        let mut required: Vec<_> = (0..tokens.len()).filter(|&at| counts(&tokens[at])).collect();
        if required.iter().all(|&at| direction(&tokens[at]).is_some()) {
            // `drop it` names nothing.
            required.clear();
        }
        Self { tokens, required, value }
    }

    pub fn word_count(&self) -> usize {
        self.required.len()
    }

    /// Each place where the sentence names the approach.
    pub fn mentions<'a>(&'a self, text: &'a [Token<'_>]) -> impl Iterator<Item = Mention> {
        let mut places = Vec::new();
        for &word in &self.required {
            places
                .push((0..text.len()).filter(|&at| self.is_at(word, text, at)).collect::<Vec<_>>());
            if places[0].is_empty() {
                break;
            }
        }
        let heads = places.first().cloned().unwrap_or_default();
        heads.into_iter().take(HEADS).filter_map(move |head| self.mention(text, &places, head))
    }

    /// Whether a word stands here in some form, perhaps run together with its neighbour.
    fn is_at(&self, word: usize, text: &[Token<'_>], at: usize) -> bool {
        let (own, other) = (&self.tokens[word], &text[at]);
        if let Some(wanted) = direction(own) {
            return other.role == wanted
                || own.text == other.text
                || own.role == Role::Not && other.role == Role::Not;
        }
        let opens_alike =
            |a: &str, b: &str| a.as_bytes().first_chunk::<2>() == b.as_bytes().first_chunk();
        let is_pair = |tokens: &[Token<'_>], first: usize, whole: &Token<'_>| {
            matches!(tokens.get(first..), Some([a, b, ..])
                if whole.text.len() > a.text.len()
                    && opens_alike(&whole.text, &a.text)
                    && whole.text.starts_with(&*a.text)
                    && words::stem(&format!("{}{}", a.text, b.text)) == whole.stem())
        };
        opens_alike(&own.text, &other.text)
            && (own.text == other.text || own.stem() == other.stem())
            || [word.wrapping_sub(1), word].iter().any(|&first| is_pair(&self.tokens, first, other))
            || [at.wrapping_sub(1), at].iter().any(|&first| is_pair(text, first, own))
    }

    fn mention(&self, text: &[Token<'_>], places: &[Vec<usize>], head: usize) -> Option<Mention> {
        let clause = clause_of(text, head);
        let nearest = |places: &Vec<usize>| {
            places.iter().copied().min_by_key(|at| (!clause.contains(at), at.abs_diff(head)))
        };
        let found: Vec<_> = places.iter().map(nearest).collect();
        let mut own: Vec<_> =
            found.iter().flatten().copied().filter(|at| clause.contains(at)).collect();
        let span = *own.iter().min()?..own.iter().max()? + 1;
        let is_other = |at: &usize| {
            text[*at].is_content
                && text[*at].role == Role::Plain
                && !places.iter().any(|it| it.contains(at))
        };
        // The rest of an identifier that the mention starts or ends in stands between too.
        let start = (0..=span.start).rfind(|&at| !text[at].is_joined).unwrap_or(0);
        let end = (span.end..text.len()).find(|&at| !text[at].is_joined).unwrap_or(text.len());
        let between = (start..end).filter(is_other).count();
        let is_thing = self.tokens.first().is_some_and(|it| it.role == Role::On || !it.is_content);
        let slack = if is_thing { 1 + usize::from(!own.is_sorted()) } else { 0 };
        let room = found.len().saturating_sub(slack).min(MOST_BETWEEN);

        let is_whole = found.iter().all(Option::is_some);
        let next = (span.end..clause.end).find(|&at| !text[at].is_any(&["the", "a", "an"]));
        let stands_alone = between == 0 && !next.is_some_and(|at| is_other(&at));
        // In `the pool is small, so raise it`, the clause before has the other words.
        let mut outside = found.iter().flatten().filter(|at| !clause.contains(at));
        let is_linked = outside.all(|&at| {
            let is_denied = text[at.saturating_sub(3)..at].iter().any(|it| it.role == Role::Not);
            at.abs_diff(head) <= FURTHEST && !is_denied
        });
        let is_compact = between <= room
            && is_linked
            && (own.len() * 2 > found.len() || stands_alone && !is_thing);
        // A long name may be shortened by a word, but another word in its place names another thing.
        let is_shortened = stands_alone && self.may_be_shortened_to(&found);
        let direction = self.required.iter().find_map(|&word| direction(&self.tokens[word]));
        let is_same = !self.is_reversed(text, &found)
            && (direction.is_some()
                || !self.has_other_value(&text[span.start..clause.end], &own, span.start));
        // In `use A instead of B`, the contrast is the approach's own, and refuses nothing.
        let has_contrast = self.tokens.iter().any(Token::is_contrast);
        own.extend(span.clone().filter(|&at| has_contrast && text[at].is_contrast()));
        (is_compact && (is_whole || is_shortened) && is_same).then_some(Mention {
            head,
            own,
            span,
            is_whole,
            direction,
            is_thing,
        })
    }

    /// Whether three words are left, and the one that is missing is no direction, number or goal.
    fn may_be_shortened_to(&self, found: &[Option<usize>]) -> bool {
        let those = |is_found| {
            let pairs = self.required.iter().zip(found);
            pairs.filter(move |(_, at)| at.is_some() == is_found).map(|(&token, _)| token)
        };
        let word_count = |is_found| {
            let mut words: Vec<_> = those(is_found).map(|token| self.tokens[token].word).collect();
            words.dedup();
            words.len()
        };
        let is_dispensable = |at: usize| {
            let token = &self.tokens[at];
            direction(token).is_none()
                && !token.is_number()
                && end_of(&self.tokens, at) != Some(End::To)
        };
        word_count(true) >= 3 && word_count(false) == 1 && those(false).all(is_dispensable)
    }

    /// Whether the sentence goes away from what the approach goes to.
    fn is_reversed(&self, text: &[Token<'_>], found: &[Option<usize>]) -> bool {
        let ends: Vec<_> = (self.required.iter().zip(found))
            .filter_map(|(&word, &at)| Some((end_of(&self.tokens, word), end_of(text, at?))))
            .collect();
        match ends.iter().position(|&(own, _)| own == Some(End::To)) {
            Some(goal) => match ends[goal].1 {
                Some(End::To) => false,
                Some(End::From) => true,
                None => goal > 1 && ends[goal - 1].1 == Some(End::To) && ends[0].1.is_none(),
            },
            None => ends.first() == Some(&(None, Some(End::From))),
        }
    }

    /// Whether the clause has numbers of its own, and they are not the approach's.
    fn has_other_value(&self, clause: &[Token<'_>], own: &[usize], offset: usize) -> bool {
        let others =
            clause.iter().zip(offset..).filter(|(it, at)| it.is_number() && !own.contains(at));
        let numbers: Vec<_> = others.map(|(token, _)| &token.text).collect();
        !numbers.is_empty() && !self.value.iter().all(|token| numbers.contains(&&token.text))
    }
}

fn direction(token: &Token<'_>) -> Option<Role> {
    match token.role {
        Role::Up | Role::Down | Role::Off => Some(token.role),
        Role::Not if token.is_any(&["not", "no", "never", "avoid", "avoiding"]) => Some(Role::Off),
        _ => None,
    }
}
