//! English word forms, stop words and everyday words. All take folded words.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;
use rust_stemmers::{Algorithm, Stemmer};

/// No word is longer, and the stemmers are slow on very long input.
pub const LONGEST_STEMMED: usize = 48;

/// What the forms of a word have in common: `retri` for `retry`, `retries` and `retried`.
pub fn stem(word: &str) -> Cow<'_, str> {
    if word.len() > LONGEST_STEMMED || !word.ends_with(|c: char| c.is_ascii_lowercase()) {
        return Cow::Borrowed(word);
    }
    match regular(word) {
        // The stemmer would make `ad` of `added`, and leave `add` as it is.
        "add" | "added" | "adding" | "addition" => Cow::Borrowed("add"),
        word if !may_have_suffix(word) => Cow::Borrowed(word),
        word => match american(word) {
            Some(word) => Cow::Owned(Stemmer::create(Algorithm::English).stem(&word).into_owned()),
            None => Stemmer::create(Algorithm::English).stem(word),
        },
    }
}

/// Whether a word ends as one of the stemmer's suffixes does. Many do not, and the stemmer is slow.
fn may_have_suffix(word: &str) -> bool {
    match *word.as_bytes() {
        [.., b's' | b'y' | b'e' | b'i'] => true,
        [.., a, b] => {
            matches!(
                &[a, b],
                b"ed"
                    | b"ng"
                    | b"al"
                    | b"ul"
                    | b"ll"
                    | b"er"
                    | b"or"
                    | b"on"
                    | b"nt"
                    | b"sm"
                    | b"ic"
            )
        }
        _ => false,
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

/// Words that turn up whatever the subject. A small project has too little text to show that.
const EVERYDAY: &str = "\
    able above across actual actually add after again against ago ahead all allow almost alone \
    along already always another anyone anything anyway apply approach around ask away back bad \
    because become before begin behind below best better between big bit both bring call case \
    cause certain change check choose clean clear close code come commit confirm consider \
    continue correct current day decide default different directly done down during each earlier \
    easy either else end enough entire error even ever every everything exactly example exist \
    expect explain fact far few file find fine finish first fix follow full function further get \
    give go goes good got great guess half hand happen hard help high hmm however idea implement \
    instead issue itself keep kind know large last later least leave left less let like likely \
    line little long look lot low main make many matter may maybe mean method more most move \
    much must name need never new next no none nor not note nothing now number obvious off often \
    ok okay old once one only option other otherwise out over own part per perhaps pick place \
    plan please point possible pretty probably problem proper provide put quick quite rather \
    real really reason rest result return right run said same say second see seem set several \
    show side simple simplest simply since single small solution solve someone something \
    sometimes soon start stay step still stop straight string support sure take tell test thank \
    thing think though thought three through time today together too top try turn two type under \
    understand unless until up update use usual value via want way well went while whole within \
    without won work worth write wrong yes yet";

/// Whether a [`stem`] says little of what a text is about.
pub fn is_everyday(stemmed: &str) -> bool {
    static STEMS: LazyLock<HashSet<Cow<'static, str>>> =
        LazyLock::new(|| EVERYDAY.split(' ').map(stem).collect());
    STEMS.contains(stemmed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stemmer_would_change_no_word_that_it_is_spared() {
        let (stemmer, rng) =
            (Stemmer::create(Algorithm::English), &mut fastrand::Rng::with_seed(1));
        for (a, b) in ('a'..='z').flat_map(|a| ('a'..='z').map(move |b| (a, b))) {
            for root in ["", "y", "relat", "generat", "organi", "develope", "hopef", "decisi"] {
                let word = format!("{root}{}{a}{b}", rng.lowercase());
                assert!(may_have_suffix(&word) || stemmer.stem(&word) == word, "{word}");
            }
        }
    }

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
