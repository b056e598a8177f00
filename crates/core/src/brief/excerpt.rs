//! The most important sentences of one text.

use super::passage::{FEW_WORDS, Passage};
use crate::text::{clip, line, width};

/// The text on one line of at most `max_chars`, a CJK character counting as two: whole if it fits,
/// else its most important sentences in order.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    // The margin is wider than the word that a cut gives up, so a cut line never seems to fit.
    let whole = line(text, max_chars.saturating_add(FEW_WORDS));
    if width(&whole) <= max_chars {
        return whole;
    }
    let (mut passage, mut excerpt) = (Passage::of(text), String::new());
    for at in passage.ranked() {
        let room = max_chars.saturating_sub(width(&excerpt) + width("…  …"));
        let wanted = width(&passage.0[at].text);
        // Only the best sentence is worth cutting short.
        if wanted <= room && !passage.would_dangle(at) || excerpt.is_empty() {
            passage.0[at].shown = wanted.min(room);
            excerpt = passage.render();
        }
    }
    clip(if excerpt.is_empty() { text } else { &excerpt }, max_chars)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn findings_outlast_filler_and_code() {
        let text = "Let me look at this. I opened a few files and read through them for a while.\n\
                    ```sql\nSELECT * FROM invoices;\n```\nThe cause is a missing index. \
                    So far so good. Add the index on customer_id.";
        assert_eq!(
            excerpt(text, 75),
            "… The cause is a missing index. … Add the index on customer_id."
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_excerpt_is_one_line_within_the_limit(text in "(\\PC{0,40}[.\n`。…] ?){0,30}", max in 0..400usize) {
            let excerpt = excerpt(&text, max);
            prop_assert!(width(&excerpt) <= max && !excerpt.contains('\n'));
        }

        #[test]
        fn splitting_loses_no_word(text in "(\\PC{0,300}(```|[.\n`。?]) ?){0,8}") {
            let mut passage = Passage::split(&text);
            passage.0.iter_mut().for_each(|sentence| sentence.shown = usize::MAX);
            prop_assert_eq!(line(&passage.render(), usize::MAX), line(&text, usize::MAX));
        }
    }
}
