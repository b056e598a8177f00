//! What the loop brake counts as a repeat, and what as progress.

mod seeded;

use proptest::prelude::*;
use seqthink_core::brake::Brake;

const STUCK: &str = "I need to check the config file to see why the build is failing";
const NAMES: [&str; 8] = ["auth", "billing", "cart", "search", "mail", "export", "admin", "audit"];

fn counts<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Vec<u32> {
    let mut brake = Brake::default();
    texts.into_iter().map(|text| brake.observe(text.as_ref())).collect()
}

/// Eight texts, with a rising number for `{n}`, a new word for `{name}` and [`STUCK`] for `{s}`.
fn series(mould: &str) -> Vec<u32> {
    counts(NAMES.iter().zip(7..).map(|(name, number): (_, u32)| {
        mould.replace("{n}", &number.to_string()).replace("{name}", name).replace("{s}", STUCK)
    }))
}

#[test]
fn the_same_text_with_a_counter_is_a_repeat() {
    for mould in [
        "ok",
        "???",
        "{s}.",
        "Attempt {n}: {s}.",
        "Thought {n}: {s}.",
        "Attempt {n}: check the logs again",
        "Step {n}/20 - {s}",
        "{n}. {s}.",
        "{s} (retry #{n}).",
        "{s}. ({n})",
        "{s}, for the {n}th time.",
        "Let me verify it again, attempt {n} of 50.",
        "第{n}次：我需要再检查一下配置文件。",
    ] {
        assert_eq!(series(mould), [1, 2, 3, 4, 5, 6, 7, 8], "{mould}");
    }
}

#[test]
fn a_word_changed_here_and_there_is_a_repeat() {
    let texts = [
        "I need to check the config file to see why the build is failing.",
        "I need to check the config file again to see why the build is failing.",
        "I should check the config file again to see why the build is failing",
        "OK, I should verify the config file once more to see why the build is failing!",
        "I should verify the config file once more to understand why the build is failing.",
        "i should verify the settings file once more to understand why the build is failing.",
        "I should carefully verify the settings file to understand why the build is failing.",
    ];
    assert_eq!(counts(texts), [1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn a_different_word_changed_each_time_is_a_repeat() {
    let swaps = ["config", "file", "see", "build", "failing"].into_iter().zip(NAMES);
    assert_eq!(counts(swaps.map(|(old, new)| STUCK.replace(old, new))), [1, 2, 3, 4, 5]);
}

#[test]
fn cycles_of_up_to_four_texts_count_their_rounds() {
    for length in 2..=4 {
        let expected: Vec<_> =
            (0..6 * length).map(|index| index as u32 / length as u32 + 1).collect();
        assert_eq!(counts(NAMES[..length].iter().cycle().take(6 * length)), expected);
    }
    assert_eq!(counts(NAMES[..5].iter().cycle().take(20)), [1; 20]);
    let dithering =
        ["tabs", "spaces"].map(|it| format!("On reflection the file is best kept with {it}."));
    assert!(counts(dithering.iter().cycle().take(12))[11] >= 6);
}

#[test]
fn something_new_starts_the_count_again() {
    assert_eq!(
        counts([STUCK, STUCK, STUCK, "The lock file is stale.", "Delete it."]),
        [1, 2, 3, 1, 1]
    );
    let returning = NAMES.iter().flat_map(|name| ["Run the tests.", name]);
    assert!(counts(returning).iter().all(|&count| count < 3));
}

#[test]
fn progress_in_one_mould_is_no_repeat() {
    let preamble = format!("{STUCK} for the cart. ").repeat(60);
    for mould in [
        "step {n}",
        "Thought {n}",
        "Thought {n} of the chain",
        "Step {n}: run the next test",
        "This is thought {n} of the chain",
        "check {name}",
        "Checked src/{name}.rs for unchecked errors and found none, so on to the next file.",
        "The {name} module has no unchecked errors, so I will go on to the next one.",
        "Step {n}: the {name} module has no unchecked errors, so I will go on to the next one.",
        "The {name} module is owned by the {name} team, who have been told about the change.",
        "With a batch size of {n} the loss is still too high to ship this model.",
        "Migrated shard {n} without any errors, and the row counts agree.",
        "After this change the request takes 0.{n} seconds on the staging server.",
        "Ran the suite once more and now {n} of the tests pass on this branch.",
        "The call to `{name}` is safe here since the caller holds the lock.",
        &format!("{preamble} This time the point is {{name}}."),
        &format!("{preamble} The {{name}} service leaks {{name}} handles. {preamble}"),
    ] {
        assert!(series(mould).iter().all(|&count| count < 3), "{mould}: {:?}", series(mould));
    }
}

#[test]
fn a_long_text_with_a_counter_is_a_repeat() {
    let long = format!("{STUCK}. ").repeat(200);
    assert_eq!(series(&format!("Attempt {{n}}: {long} Retry {{n}}. {long}"))[7], 8);
}

proptest! {
    #![proptest_config(seeded::config(256))]

    #[test]
    fn any_text_said_thrice_counts_three(texts in prop::collection::vec("(\\PC|[ .7]|again ){0,30}", 1..6)) {
        let last = &texts[texts.len() - 1];
        prop_assert!(counts(texts.iter().chain([last, last])).pop() >= Some(3));
    }
}
