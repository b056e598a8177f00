//! When the loop brake warns, and when it stops.

mod seeded;

use proptest::prelude::*;
use seqthink_core::brake::Brake;

const STUCK: &str = "I need to check the config file to see why the build is failing";
const NAMES: [&str; 8] = ["auth", "billing", "cart", "search", "mail", "export", "admin", "audit"];

/// The numbers of the first text that is warned, and of the first that is stopped.
fn firsts<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> (Option<usize>, Option<usize>) {
    let mut brake = Brake::default();
    let verdicts: Vec<_> = texts.into_iter().map(|text| brake.observe(text.as_ref())).collect();
    let warned = verdicts.iter().position(|it| it.should_warn);
    let stopped = verdicts.iter().position(|it| it.should_stop);
    (warned.map(|at| at + 1), stopped.map(|at| at + 1))
}

/// Thirty texts, with a rising number for `{n}` and [`STUCK`] for `{s}`.
fn series(template: &str) -> impl Iterator<Item = String> {
    (1..=30).map(|n| template.replace("{n}", &n.to_string()).replace("{s}", STUCK))
}

#[test]
fn equal_texts_are_stopped_at_the_sixth() {
    let texts =
        ["try again", "Try again.", "TRY  AGAIN!", "try, again", "try\nagain", "Try again?"];
    assert_eq!(firsts(texts), (Some(3), Some(6)));
    for template in ["ok", "???", "{s}", "我需要再检查一下配置文件。"] {
        assert_eq!(firsts(series(template)), (Some(3), Some(6)), "{template}");
    }
}

#[test]
fn near_identical_texts_are_stopped_only_at_the_25th() {
    let long = format!("{STUCK}. ").repeat(400);
    for template in [
        "Attempt {n}: {s}.",
        "{s} (retry #{n}).",
        "第{n}次：我需要再检查一下配置文件。",
        &format!("Attempt {{n}}: {long} Retry {{n}}. {long}"),
    ] {
        assert_eq!(firsts(series(template)), (Some(3), Some(25)), "{template}");
    }
}

#[test]
fn a_falling_measurement_is_not_stopped() {
    let texts = [400, 200, 90, 30, 8, 2].map(|n| format!("The query now runs {n} times a page"));
    assert_eq!(firsts(texts).1, None);
}

#[test]
fn a_change_in_a_short_text_or_of_several_words_is_no_repeat() {
    let long = format!("{STUCK}. ").repeat(400);
    for template in [
        "step {n}",
        "Thought {n} of the chain",
        "Shard {n} of the table has {n}0 rows",
        &format!("{long} a{{n}} b{{n}} c{{n}} d{{n}} e{{n}} f{{n}}"),
    ] {
        assert_eq!(firsts(series(template)), (None, None), "{template}");
    }
}

#[test]
fn cycles_of_up_to_four_texts_count_their_rounds() {
    for length in 2..=4 {
        let expected = (Some(2 * length + 1), Some(5 * length + 1));
        assert_eq!(firsts(NAMES[..length].iter().cycle().take(30)), expected);
    }
    assert_eq!(firsts(NAMES[..5].iter().cycle().take(30)), (None, None));
}

#[test]
fn something_new_starts_the_count_again() {
    assert_eq!(firsts(NAMES.iter().flat_map(|name| ["Run the tests.", name])), (None, None));
    let mut brake = Brake::default();
    let times = [STUCK, STUCK, STUCK, "The lock is stale."].map(|it| brake.observe(it).times);
    assert_eq!(times, [1, 2, 3, 1]);
}

proptest! {
    #![proptest_config(seeded::config(256))]

    #[test]
    fn a_text_is_stopped_at_its_sixth_time_and_a_changing_one_is_not(text in "\\PC{0,60}") {
        prop_assert_eq!(firsts([&text; 6]), (Some(3), Some(6)));
        prop_assert_eq!(firsts((1..25).map(|n| format!("{text} {n}"))).1, None);
    }
}
