//! The words that say what a sentence does with an approach.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Turns something up, down or off. Words of one direction stand for one another.
    Up,
    Down,
    Off,
    /// Takes something into use. An approach is the same with any of these, or with none.
    On,
    /// Denies or rejects.
    Not,
    /// Announces something to be done.
    Intent,
    /// Announces a look at how things are.
    Inquiry,
    /// Says how things are.
    State,
    /// Passes a verdict.
    Good,
    Bad,
    /// Opens a clause.
    Link,
    /// Any other word.
    Plain,
}

/// Defines the roles, and lists the words that an approach need not repeat letter for letter.
macro_rules! lexicon {
    (loose { $($loose:ident: $($word:literal)+;)+ } exact { $($exact:ident: $($other:literal)+;)+ }) => {
        pub const LOOSE_WORDS: &[(&str, Role)] = &[$($(($word, Role::$loose)),+),+];

        fn listed(word: &str) -> Option<Role> {
            match word {
                $($($word)|+ => Some(Role::$loose),)+
                $($($other)|+ => Some(Role::$exact),)+
                _ => None,
            }
        }
    };
}

lexicon! {
    loose {
        Up: "raise" "increase" "bump" "enlarge" "boost" "extend" "double" "lengthen" "widen" "up"
            "bigger" "larger" "higher" "longer" "more";
        Down: "lower" "decrease" "reduce" "reduction" "shrink" "shorten" "halve" "cut" "down"
            "smaller" "shorter" "fewer" "less";
        Off: "disable" "remove" "removal" "drop" "delete" "deletion" "skip" "bypass"
            "uninstall" "omit" "off" "rid" "stop" "without";
        On: "use" "using" "add" "enable" "switch" "move" "put" "introduce" "adopt" "apply" "try"
            "set" "make" "turn" "create" "go" "change" "replace" "wrap" "keep" "give" "get"
            "migrate";
        Not: "not" "no" "never" "avoid";
    }
    exact {
        Not: "t" "cannot" "nor" "neither" "nobody" "nothing" "against" "ruled" "reject" "refuse"
            "tried" "already" "abandon" "discard" "forget" "forbid" "revert" "undo" "unlike"
            "resist"
            "不" "没" "沒" "别" "勿" "弃" "않";
        Intent: "will" "ll" "let" "should" "could" "would" "d" "can" "might" "may" "must" "shall"
            "need" "want" "plan" "propose" "proposal" "suggest" "recommend" "option" "idea" "maybe"
            "perhaps" "if" "just" "simply" "consider" "think" "decide" "ought" "todo" "again";
        Inquiry: "check" "look" "see" "inspect" "examine" "measure" "find" "found" "why" "whether"
            "understand" "investigate" "review" "verify" "confirm" "explain" "grep" "audit" "list"
            "document" "notice" "where" "who";
        State: "is" "are" "was" "were" "has" "had" "show" "say" "currently" "today" "yesterday"
            "earlier" "ago" "previously";
        Good: "help" "fix" "solve" "resolve" "worth" "best" "better" "way" "answer" "solution"
            "next" "step" "seem" "simplest" "easiest" "quickest" "safest" "cleanest" "fine"
            "enough" "right" "obvious" "promising" "good" "approach" "simpler" "easier"
            "viable" "sensible" "reasonable" "worthwhile" "trick";
        Bad: "fail" "broke" "broken" "break" "useless" "pointless" "worse" "mistake" "dead" "wrong"
            "bad" "caused" "lost" "backfire" "fragile" "unsafe" "violate" "hurt" "too" "risky"
            "unnecessary" "overkill" "futile" "insufficient" "ineffective" "impossible" "waste";
        Link: "but" "so" "because" "although" "though" "since" "however" "therefore" "which"
            "whereas" "unless" "then";
    }
}

/// The role of a word that may end a phrase of two.
pub fn role_after(before: &str, word: &str) -> Role {
    match (before, word) {
        ("instead", "of") | ("rather", "than") | ("no", "longer") => Role::Not,
        ("alternative" | "opposed", "to") | ("な", "い") | ("せ", "ん") | ("排", "除") => {
            Role::Not
        }
        ("going" | "have" | "has" | "time", "to") | ("how" | "what", "about") => Role::Intent,
        ("last", "time" | "week" | "month" | "session") => Role::State,
        _ => role(word),
    }
}

/// The role of a folded word in any regular form.
pub fn role(word: &str) -> Role {
    let inflected = || {
        let base = ["ing", "ed", "s"].iter().find_map(|ending| word.strip_suffix(ending))?;
        let base = base.strip_suffix("xe").map_or(base, |_| &base[..base.len() - 1]);
        let undoubled = match base.as_bytes() {
            [] | [_] => return None,
            [.., a, b] if a == b && a.is_ascii() => &base[..base.len() - 1],
            _ => base,
        };
        let with_e = || {
            let mut letters = [b'e'; 16];
            letters.get_mut(..base.len())?.copy_from_slice(base.as_bytes());
            let word =
                str::from_utf8(letters.get(..=base.len())?).ok().filter(|_| !word.ends_with('s'));
            listed(word?)
        };
        let role = listed(base).or_else(|| listed(undoubled)).or_else(with_e)?;
        // `noted` and `news` are no forms of a short function word.
        (base.len() > 3 || !matches!(role, Role::Not | Role::Link | Role::State)).then_some(role)
    };
    listed(word).or_else(inflected).unwrap_or(Role::Plain)
}

/// Whether a word that is no stop word is still too slight for an approach to depend on.
#[rustfmt::skip]
pub fn is_slight(word: &str) -> bool {
    let is_kana = word.starts_with(|c| matches!(c, 'ぁ'..='ゟ'));
    is_kana || matches!(word,
        "all" | "every" | "each" | "one" | "before" | "after" | "during" | "while" | "around"
        | "between" | "over" | "through" | "via" | "per" | "out" | "back" | "instead" | "rather"
        | "only" | "的" | "了" | "把" | "用" | "使" | "을" | "를")
}
