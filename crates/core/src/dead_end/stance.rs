//! Whether a sentence that names an approach proposes it, or rejects, reverses or describes it.

use super::approach::Mention;
use super::context::{has_untried, heads_rejections, is_taken_back};
use super::lexicon::Role;
use super::sentence::{Token, clause_of};

const DETERMINERS: &[&str] = &["the", "a", "an", "this", "that", "these", "our", "its", "their"];

const RESOLVES: &[&str] = &["will", "ll", "let", "going"];

/// The clause around a mention, without the approach's own words.
struct Clause<'a> {
    mention: &'a Mention,
    text: &'a [Token<'a>],
    before: &'a [Token<'a>],
    inside: Vec<&'a Token<'a>>,
    after: &'a [Token<'a>],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Proposal {
    /// `I will …`, which stands whatever doubts follow.
    Firm,
    Tentative,
}

pub fn proposal(text: &[Token<'_>], mention: &Mention) -> Option<Proposal> {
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
    let is_firm = before.iter().any(|it| it.is_any(RESOLVES));
    let is_rejected = clause.is_refused()
        || heads_rejections(lead_in)
        || !clause.is_announced() && clause.is_condemned()
        || !is_firm && is_taken_back(&text[range.end..]);
    let is_proposed = !is_rejected
        && !clause.is_inquiry()
        && mention.direction.map_or_else(|| clause.adopts(), |it| clause.goes(it))
        && (is_intended || !clause.is_description() && !clause.is_report());
    is_proposed.then_some(if is_firm { Proposal::Firm } else { Proposal::Tentative })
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
        let last_resolve = (0..self.before.len()).rfind(|&at| match &self.before[..=at] {
            [.., and, subject] if and.text == "and" => subject.is_any(&["i", "we", "let", "now"]),
            words => words[at].is_any(&["will", "ll", "let"]),
        });
        let is_opinion = self.before.iter().any(|it| it.text == "think");
        let scope = last_resolve
            .filter(|&at| !is_opinion && at > 0 && self.before[at - 1].role != Role::Not);
        let before = &self.before[scope.unwrap_or(0)..];
        let is_suggestion = before.iter().any(|it| it.is_any(&["hurt", "harm"]))
            || matches!(before, [why, not, ..] if why.text == "why" && not.is_any(&["not", "don"]));
        let is_denial = |it: &Token<'_>| {
            it.role == Role::Not || it.is_any(&["wrong", "mistake", "pointless", "bad"])
        };
        let is_forgone =
            before.last().is_some_and(|it| it.is_any(&["without", "stop", "beat", "beats"]));
        is_forgone
            || !is_suggestion
                && !has_untried(before)
                && before.iter().chain(self.inside.iter().copied()).any(is_denial)
    }

    /// Whether the rest of the clause finds fault with it.
    fn is_condemned(&self) -> bool {
        let ends_verdict =
            |it: &&Token<'_>| it.is_any(&["that", "if", "until", "when", "instead", "rather"]);
        let verdict = &self.after[..self.after.iter().take_while(|it| !ends_verdict(it)).count()];
        let first = verdict.iter().enumerate().find_map(|(at, it)| {
            // `the failing job` names something.
            let is_attribute = at > 0 && verdict[at - 1].text == "the" && it.text != "wrong";
            let judges = matches!(it.role, Role::Not | Role::Bad | Role::Good | Role::Off);
            (judges && !is_attribute && it.text != "seems").then_some(it)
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
        let modifiers = self.before.iter().rev().take(4);
        let mut modifiers = modifiers.take_while(|it| !it.is_any(&["and", "or", "to", "by"]));
        let skipped = modifiers.position(|it| it.is_any(DETERMINERS)).map_or(0, |at| at + 1);
        self.before.iter().rev().skip(skipped).find(|it| !it.is_any(&["of", "using"]))
    }

    /// For an approach with no direction: whether it is taken up, as opposed to undone or handled.
    fn adopts(&self) -> bool {
        let governor = self.governor();
        let is_undone = self.inside.iter().copied().chain(governor).any(|it| it.role == Role::Off)
            || self.after.iter().take(3).any(|it| it.is_any(&["removed", "disabled", "dropped"]))
            || governor.is_some_and(|it| it.text == "replace") && !self.mention.is_thing;
        let is_noun =
            self.mention.is_thing || self.before.last().is_some_and(|it| it.is_any(DETERMINERS));
        let is_taken_up = self.leading().any(|it| it.role == Role::On)
            || match governor {
                // The subject of its clause, or all of it.
                None => {
                    self.is_intended()
                        || !self
                            .after
                            .iter()
                            .chain(self.inside.iter().copied())
                            .any(|it| it.is_content)
                }
                Some(it) if it.is_any(&["in", "on", "at", "from"]) => {
                    self.before.iter().any(|it| it.role == Role::Intent)
                }
                Some(it) if !it.is_content || matches!(it.role, Role::Intent | Role::Good) => true,
                Some(it) => {
                    it.is_any(&["write", "build", "implement", "run", "do", "store"])
                        || self.inside.iter().any(|it| it.is_any(&["to", "into", "in", "via"]))
                }
            };
        !is_undone && (is_taken_up || !is_noun)
    }

    /// For an approach with a direction: whether its own subject is what goes that way.
    fn goes(&self, direction: Role) -> bool {
        let is_direction = |it: &Token<'_>| matches!(it.role, Role::Up | Role::Down | Role::Off);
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
            && self.governor().is_some_and(|it| is_direction(it) && it.role != direction);
        !has_other_object && !is_opposed
    }

    /// With no sign of intent: whether it tells how an earlier try went.
    fn is_report(&self) -> bool {
        const PAST: &[&str] = &["hid", "left", "made", "took", "held", "gave", "led", "did"];
        let is_past = |it: &Token<'_>| it.text.ends_with("ed") || it.is_any(PAST);
        let verb = self.after.iter().find(|it| it.is_content || it.text == "did");
        self.head().text.ends_with("ing") && self.before.is_empty() && verb.is_some_and(is_past)
            || is_past(self.head()) && self.after.iter().any(|it| it.text == "still")
    }

    /// With no sign of intent: whether it tells how things are.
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
            .any(|it| it.role == Role::State && !(head.ends_with("ing") && it.text == "today"));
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
