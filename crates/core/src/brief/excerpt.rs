//! Shortens a step to its most telling sentences.

use crate::text::{line, sentences};

/// Of a very long text, only this much of each end is weighed.
const END_BYTES: usize = 4_000;
const FENCE: &str = "```";
const GAP: &str = " … ";
/// A shorter piece of a sentence says nothing.
const SHORTEST_PIECE: usize = 60;

/// Words that mark a finding, a reason or a plan.
const TELLING: &[&str] = &[
    "actually",
    "because",
    "best",
    "bottleneck",
    "but",
    "cannot",
    "cause",
    "caused",
    "conclusion",
    "confirmed",
    "decided",
    "error",
    "failed",
    "fails",
    "fix",
    "found",
    "goal",
    "however",
    "instead",
    "issue",
    "key",
    "main",
    "must",
    "next",
    "plan",
    "problem",
    "should",
    "so",
    "still",
    "task",
    "therefore",
    "will",
];
/// Openings that announce a thought and hold none.
const ANNOUNCING: &[&str] =
    &["Let me ", "Let's ", "Now let me ", "Now I ", "Looking at ", "OK", "Okay"];

/// The text on one line of at most `max_chars`: whole if it fits, else chosen sentences in order.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    let whole = line(text, max_chars.saturating_add(1));
    if whole.chars().count() <= max_chars && !whole.ends_with('…') {
        return whole;
    }
    let pieces = pieces(text);
    let mut ranked: Vec<usize> = (0..pieces.len()).collect();
    ranked.sort_by_cached_key(|&at| -score(&pieces[at], at, pieces.len()));
    let (mut chosen, mut room) = (Vec::new(), max_chars);
    for at in ranked {
        let cost = pieces[at].chars().count() + GAP.chars().count();
        if cost <= room {
            chosen.push((at, pieces[at].clone()));
            room -= cost;
        } else if room >= SHORTEST_PIECE.max(max_chars / 3) {
            chosen.push((at, line(&pieces[at], room - GAP.chars().count())));
            room = 0;
        }
    }
    chosen.sort_unstable();
    let mut excerpt = String::new();
    for (index, (at, sentence)) in chosen.iter().enumerate() {
        if let Some((previous, _)) = index.checked_sub(1).map(|previous| &chosen[previous]) {
            excerpt.push_str(if previous + 1 == *at { " " } else { GAP });
        }
        excerpt.push_str(sentence);
    }
    if chosen.last().is_some_and(|(at, _)| at + 1 < pieces.len()) && !excerpt.ends_with('…') {
        excerpt.push_str(" …");
    }
    if excerpt.is_empty() { line(text, max_chars) } else { excerpt }
}

/// The sentences and the code blocks, each on one line.
fn pieces(text: &str) -> Vec<String> {
    let head_end =
        if text.len() > 2 * END_BYTES { text.floor_char_boundary(END_BYTES) } else { text.len() };
    let tail_start = text.ceil_char_boundary(text.len().saturating_sub(END_BYTES)).max(head_end);
    let mut pieces = Vec::new();
    for end in [&text[..head_end], &text[tail_start..]] {
        for (at, piece) in end.split(FENCE).enumerate() {
            if at % 2 == 0 {
                pieces.extend(sentences(piece).map(|sentence| line(sentence, usize::MAX)));
            } else {
                pieces.push(format!("{FENCE}{}{FENCE}", line(piece, usize::MAX)));
            }
        }
    }
    pieces
}

fn score(sentence: &str, at: usize, count: usize) -> i32 {
    let words = sentence.split(|c: char| !c.is_alphabetic());
    let telling =
        words.filter(|word| TELLING.iter().any(|it| word.eq_ignore_ascii_case(it))).count();
    let is_numbered =
        sentence.split_once(". ").is_some_and(|(number, _)| number.parse::<u8>().is_ok());
    let is_specific =
        sentence.contains(['`', '_', '/', '(']) || sentence.contains(|c: char| c.is_ascii_digit());
    // A step tends to open with its subject and to close with what follows from it.
    let signs = [
        (at == 0, 5),
        (at + 1 == count, 5),
        (telling > 0, 2),
        (telling > 1, 1),
        (is_numbered, 2),
        (is_specific, 1),
        (sentence.starts_with("- "), -1),
        (sentence.ends_with(':'), -2),
        (sentence.len() < 16, -6),
        (sentence.starts_with(FENCE), -8),
        (ANNOUNCING.iter().any(|it| sentence.starts_with(it)), -2),
    ];
    signs.into_iter().filter(|&(holds, _)| holds).map(|(_, points)| points).sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn findings_outlast_filler_and_code() {
        let text = "The export is slow. I opened a few files and read through them for a while.\n\
                    ```sql\nSELECT * FROM invoices;\n```\nThe cause is a missing index. \
                    The weather in the office is nice today as well. Add it on customer_id.";
        assert_eq!(
            excerpt(text, 90),
            "The export is slow. … The cause is a missing index. … Add it on customer_id."
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_is_one_line_within_the_limit(text in "(\\PC{0,40}[.\n`。…] ?){0,30}", max in 0..400usize) {
            let excerpt = excerpt(&text, max);
            prop_assert!(excerpt.chars().count() <= max && !excerpt.contains('\n'));
        }
    }
}
