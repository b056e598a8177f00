//! Whether a sentence that names an approach proposes it, or rejects, reverses or describes it.

use super::approach::Mention;
use super::lexicon::Role;
use super::sentence::{Token, clause_of};

const DETERMINERS: &[&str] = &["the", "a", "an", "this", "that", "these", "our", "its", "their"];

/// The clause around a mention, without the approach's own words.
struct Clause<'a> {
    mention: &'a Mention,
    text: &'a [Token<'a>],
    before: &'a [Token<'a>],
    inside: Vec<&'a Token<'a>>,
    after: &'a [Token<'a>],
}

pub fn proposes(text: &[Token<'_>], mention: &Mention) -> bool {
    let (range, span) = (clause_of(text, mention.head), &mention.span);
    let inside = span.clone().filter(|at| !mention.own.contains(at)).map(|at| &text[at]).collect();
    let (before, after) = (&text[range.start..span.start], &text[span.end..range.end]);
    let clause = Clause { mention, text, before, inside, after };
    let lead_in = match range.start.checked_sub(1) {
        Some(last) if text[range.start].follows_colon => &text[clause_of(text, last)],
        _ => &[],
    };
    let is_intended = clause.is_intended()
        || lead_in.iter().any(|it| matches!(it.role, Role::Intent | Role::Good));
    let is_rejected = clause.is_refused()
        || heads_rejections(lead_in)
        || !clause.is_announced() && clause.is_condemned()
        || is_taken_back(&text[range.end..]);
    !is_rejected
        && !clause.is_inquiry()
        && clause.acts_alike()
        && (is_intended || !clause.is_description())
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
                && pair[1].is_any(&["help", "work", "helped", "worked", "difference"])
        });
        let is_objection =
            clause[0].text == "but" && words.iter().take(5).any(|it| it.role == Role::Bad);
        let is_condition = words.first().is_some_and(|it| it.text == "if");
        matches!(words, [only] if only.is_any(&["no", "nope"]))
            || refers_back
                && !is_condition
                && !has_untried(words)
                && (is_dismissal || is_futile || is_objection)
    })
}

/// `not tried`, `haven't yet tried`.
fn has_untried(tokens: &[Token<'_>]) -> bool {
    let tried = tokens.iter().position(|it| it.is_any(&["tried", "ruled"]));
    tried.is_some_and(|at| {
        tokens[..at].iter().rev().take(2).any(|it| it.is_any(&["not", "t", "never"]))
    })
}

impl Clause<'_> {
    fn head(&self) -> &Token<'_> {
        &self.text[self.mention.head]
    }

    /// The words up to the mention's end, nearest first.
    fn leading(&self) -> impl Iterator<Item = &Token<'_>> {
        self.inside.iter().rev().copied().chain(self.before.iter().rev())
    }

    /// Whether it is introduced as something to do, or given as an order.
    fn is_announced(&self) -> bool {
        let is_order = self.before.iter().all(|it| !it.is_content && !it.is_any(DETERMINERS))
            && self.text.get(self.mention.head + 1).is_some_and(|it| it.is_any(DETERMINERS))
            && !self.head().text.ends_with("ing");
        is_order
            || self.before.iter().any(|it| it.role == Role::Intent && !it.is_any(&["think", "if"]))
    }

    fn is_intended(&self) -> bool {
        self.leading().chain(self.after).any(|it| matches!(it.role, Role::Intent | Role::Good))
    }

    fn is_refused(&self) -> bool {
        // In `it does not fit and I will …`, the denial is of something else.
        let last_resolve = self.before.iter().rposition(|it| it.is_any(&["will", "ll", "let"]));
        let is_opinion = self.before.iter().any(|it| it.text == "think");
        let scope = last_resolve
            .filter(|&at| !is_opinion && at > 0 && self.before[at - 1].role != Role::Not);
        let before = &self.before[scope.unwrap_or(0)..];
        let is_suggestion = before.first().is_some_and(|it| it.text == "why")
            && before.get(1).is_some_and(|it| it.is_any(&["not", "don"]));
        let is_denial = |it: &Token<'_>| {
            it.role == Role::Not || it.is_any(&["wrong", "mistake", "pointless", "bad"])
        };
        let is_forgone = before.last().is_some_and(|it| it.is_any(&["without", "stop"]));
        is_forgone
            || !is_suggestion
                && !has_untried(before)
                && before.iter().chain(self.inside.iter().copied()).any(is_denial)
    }

    /// Whether the rest of the clause finds fault with it.
    fn is_condemned(&self) -> bool {
        let ends_verdict =
            |it: &&Token<'_>| it.is_any(&["that", "if", "until", "when", "instead", "rather"]);
        let mut verdict = self.after.iter().take_while(|it| !ends_verdict(it));
        let first = verdict.find(|it| {
            matches!(it.role, Role::Not | Role::Bad | Role::Good | Role::Off) && it.text != "seems"
        });
        first.is_some_and(|it| {
            matches!(it.role, Role::Not | Role::Bad) && !it.text.starts_with("avoid")
                || it.is_any(&["off", "dropped"])
        })
    }

    /// `check whether clients bypass the CDN`, but not `check whether bypassing it helps`.
    fn is_inquiry(&self) -> bool {
        let is_cue = |it: &&Token<'_>| match it.role {
            Role::Inquiry | Role::On | Role::Not => true,
            Role::Intent => it.text != "if",
            _ => it.is_any(&["and", "by"]),
        };
        let is_trial = self.after.iter().any(|it| matches!(it.role, Role::Good | Role::Intent))
            || self.head().text.ends_with("ing")
                && self.before.last().is_some_and(|it| it.is_any(&["if", "whether", "into", "at"]));
        !is_trial
            && self.before.iter().rev().find(is_cue).is_some_and(|it| it.role == Role::Inquiry)
    }

    /// The word that acts on the mention: `drop` in `drop the new index`.
    fn governor(&self) -> Option<&Token<'_>> {
        let near = self.before.len().saturating_sub(3);
        let determiner = self.before[near..].iter().rposition(|it| it.is_any(DETERMINERS));
        let is_bare_verb = self.mention.span.start == self.mention.head && !self.is_noun_phrase();
        let end = determiner.filter(|_| !is_bare_verb).map_or(self.before.len(), |at| near + at);
        let mut words = self.before[..end].iter().rev();
        words.find(|it| !it.is_any(&["of", "using"]))
    }

    fn is_noun_phrase(&self) -> bool {
        self.mention.is_thing || self.before.last().is_some_and(|it| it.is_any(DETERMINERS))
    }

    /// Whether what is done to the approach's subject is what the approach does.
    fn acts_alike(&self) -> bool {
        let governor = self.governor();
        let is_direction = |it: &Token<'_>| matches!(it.role, Role::Up | Role::Down | Role::Off);
        let Some(direction) = self.mention.direction else {
            let is_undone =
                self.inside.iter().copied().chain(governor).any(|it| it.role == Role::Off)
                    || self
                        .after
                        .iter()
                        .take(3)
                        .any(|it| it.is_any(&["removed", "disabled", "dropped", "off"]));
            let is_adopted = self.leading().any(|it| it.role == Role::On)
                || governor
                    .is_none_or(|it| !it.is_content || !is_direction(it) && it.role != Role::Plain)
                || self.is_intended()
                    && self.inside.iter().any(|it| !it.is_content)
                    && self.mention.span.start != self.mention.head;
            return !is_undone && (is_adopted || !self.is_noun_phrase());
        };
        let is_own = |at: &usize| self.mention.own.contains(at);
        let Some(&verb) = self.mention.own.iter().find(|&&at| self.text[at].role == direction)
        else {
            return true;
        };
        // In `keep the rate and lower the decay`, the verb has another object.
        let mut object = (verb + 1..self.mention.span.end + self.after.len())
            .take_while(|&at| !self.text[at].is_any(&["and", "or", "to", "by", "it"]));
        let has_other_object = self.text.get(verb + 1).is_some_and(|it| it.is_any(DETERMINERS))
            && !object.any(|at| is_own(&at));
        let is_opposed = verb != self.mention.span.start
            && governor.is_some_and(|it| is_direction(it) && it.role != direction);
        !has_other_object && !is_opposed
    }

    /// With no sign of intent: whether it tells how things are, or were.
    fn is_description(&self) -> bool {
        let head = &self.head().text;
        let is_first_person = self.before.iter().any(|it| it.is_any(&["i", "we"]));
        let has_state = self
            .leading()
            .chain(
                self.after
                    .iter()
                    .take_while(|it| !it.is_any(&["that", "while", "when", "and", "if", "until"])),
            )
            .any(|it| it.role == Role::State);
        let has_subject = self.before.first().is_some_and(|it| it.is_any(DETERMINERS));
        let is_inflected = head.ends_with("ed") || head.ends_with('s') && !head.ends_with("ss");
        let is_acted_on = self.before.iter().any(|it| {
            it.role == Role::On && !it.text.ends_with('s') && !it.text.ends_with("ed")
                || it.is_any(&["to", "by"])
        });
        !is_acted_on
            && (has_state
                || has_subject
                || is_inflected && !is_first_person && self.before.iter().any(|it| it.is_content))
    }
}
