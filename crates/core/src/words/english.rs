//! English word forms and stop words. Both take folded words.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};

/// No English word is longer, and the stemmer is slow on very long input.
const LONGEST_STEMMED: usize = 48;

/// What the forms of a word have in common: `retri` for `retry`, `retries` and `retried`.
pub fn stem(word: &str) -> Cow<'_, str> {
    if word.len() > LONGEST_STEMMED || !word.ends_with(|c: char| c.is_ascii_lowercase()) {
        return Cow::Borrowed(word);
    }
    match regular(word) {
        // The stemmer would make `ad` of `added`, and leave `add` as it is.
        "add" | "added" | "adding" | "addition" => Cow::Borrowed("add"),
        word => match american(word) {
            Some(word) => Cow::Owned(Stemmer::create(Algorithm::English).stem(&word).into_owned()),
            None => Stemmer::create(Algorithm::English).stem(word),
        },
    }
}

/// `normalize` for `normalise`. The root is long, so that `raise` and `promise` stay.
fn american(word: &str) -> Option<String> {
    let at = word.as_bytes().windows(2).rposition(|pair| pair == b"is").filter(|&at| at >= 5)?;
    let (root, ending) = (&word[..at], &word[at + 2..]);
    matches!(ending, "e" | "es" | "ed" | "er" | "ers" | "ing" | "ation" | "ations")
        .then(|| format!("{root}iz{ending}"))
}

/// The base of a form that the stemmer cannot undo.
fn regular(word: &str) -> &str {
    match word {
        "aliases" => "alias",
        "analyses" | "analysis" | "analyse" | "analysed" | "analysing" => "analyze",
        "apis" => "api",
        "began" | "begun" => "begin",
        "broke" | "broken" | "breakage" => "break",
        "built" => "build",
        "caught" => "catch",
        "children" => "child",
        "chose" | "chosen" | "choice" | "choices" => "choose",
        "concluded" | "conclusion" | "conclusions" => "conclude",
        "conversion" | "conversions" => "convert",
        "cpus" => "cpu",
        "decision" | "decisions" => "decide",
        "embed" | "embeds" => "embedded",
        "expansion" => "expand",
        "expiry" => "expire",
        "failure" | "failures" => "fail",
        "found" => "find",
        "froze" | "frozen" => "freeze",
        "gave" | "given" => "give",
        "gpus" => "gpu",
        "grew" | "grown" | "growth" => "grow",
        "held" => "hold",
        "hid" | "hidden" => "hide",
        "hung" => "hang",
        "indices" => "index",
        "kept" => "keep",
        "lost" | "loss" => "lose",
        "made" => "make",
        "paid" => "pay",
        "ran" => "run",
        "rebuilt" => "rebuild",
        "recovery" => "recover",
        "reduction" => "reduce",
        "reran" => "rerun",
        "resolution" => "resolve",
        "rewrote" | "rewritten" => "rewrite",
        "sent" => "send",
        "slept" => "sleep",
        "slower" | "slowest" | "slowly" => "slow",
        "spent" => "spend",
        "storage" => "store",
        "threw" | "thrown" => "throw",
        "took" | "taken" => "take",
        "usage" => "use",
        "verification" => "verify",
        "wrote" | "written" => "write",
        _ => word,
    }
}

/// Whether a word only holds a sentence together. Includes the halves of `don't` and `we'll`.
#[rustfmt::skip]
pub fn is_stop_word(word: &str) -> bool {
    matches!(word,
        "a" | "about" | "also" | "am" | "an" | "and" | "any" | "are" | "aren" | "as" | "at" | "be"
        | "been" | "being" | "but" | "by" | "can" | "could" | "couldn" | "d" | "did" | "didn" | "do"
        | "does" | "doesn" | "doing" | "don" | "for" | "from" | "had" | "has" | "have" | "having"
        | "he" | "her" | "here" | "him" | "his" | "how" | "i" | "if" | "in" | "into" | "is" | "isn"
        | "it" | "its" | "just" | "ll" | "m" | "me" | "might" | "my" | "of" | "on" | "onto" | "or"
        | "our" | "re" | "s" | "shall" | "she" | "should" | "so" | "some" | "such" | "t" | "than"
        | "that" | "the" | "their" | "them" | "then" | "there" | "these" | "they" | "this" | "those"
        | "to" | "us" | "ve" | "very" | "was" | "wasn" | "we" | "were" | "weren" | "what" | "when"
        | "where" | "whether" | "which" | "who" | "whom" | "whose" | "why" | "will" | "with"
        | "would" | "you" | "your")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_share_a_stem() {
        let families: [&[&str]; 6] = [
            &["normalize", "normalised", "normalisation"],
            &["retry", "retries", "retried", "retrying"],
            &["add", "adds", "added", "adding"],
            &["index", "indexes", "indices", "indexing"],
            &["write", "wrote", "written", "writes"],
            &["fail", "failed", "failure"],
        ];
        for family in families {
            for form in family {
                assert_eq!(stem(form), stem(family[0]), "{form}");
            }
        }
    }
}
