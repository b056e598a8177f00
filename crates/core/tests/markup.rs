//! Arguments that arrive as markup at the end of a text are read, and quoted markup is left.

mod seeded;

use proptest::prelude::*;
use seqthink_core::call::{Call, StepCall};
use seqthink_core::dialect::{Dialect, Tool, parse};
use seqthink_core::model::StepNumber;
use serde_json::{Value, json};

/// `[name]` stands for the tag that opens a parameter.
fn markup(text: &str) -> String {
    text.replace('[', "<parameter name=\"").replace(']', "\">")
}

fn call(tool: Tool, arguments: Value) -> Call {
    let Value::Object(arguments) = arguments else { unreachable!() };
    parse(tool, arguments).map(|it| it.call).unwrap_or_else(|error| unreachable!("{error}"))
}

fn step(arguments: Value) -> StepCall {
    let Call::Step(step) = call(Tool::Step(Dialect::Reference), arguments) else { unreachable!() };
    step
}

#[test]
fn each_reported_form_is_read() {
    for tail in [
        "</thought>\n[thoughtNumber]2</parameter>\n[nextThoughtNeeded]false</parameter>",
        "</parameter>\r\n[thoughtNumber]2</parameter>\r\n[nextThoughtNeeded]false",
        "</thought>[thought_number]2</thought_number>[nextThoughtNeeded]False\n</invoke>\n",
        "\n</thought>\n<thoughtNumber>2</thoughtNumber>\n<isFinal>true</isFinal>\n</invoke>",
        "</x:parameter><x:parameter name=\"stepNumber\">2</x:parameter>[isFinal]true</x:invoke>",
        "</parameter>\n<parameter=thoughtNumber>\n2\n</parameter>[isFinal]true</function></tool_call>",
    ] {
        let step = step(json!({ "thought": markup(&format!("So `a < b`.{tail}")) }));
        let read = (step.text.as_str(), step.number, step.is_final);
        assert_eq!(read, ("So `a < b`.", Some(StepNumber(2)), true), "{tail}");
    }
    assert_eq!(step(json!({ "thought": "Done.</thought>\n</invoke>" })).text, "Done.");
}

#[test]
fn a_conclusion_is_read_alike() {
    let sent = json!({ "conclusion": markup("Use SQS.</conclusion>\n[title]The queue") });
    let Call::Conclude(read) = call(Tool::Conclude, sent) else { unreachable!() };
    assert_eq!((read.conclusion.as_str(), read.title.as_deref()), ("Use SQS.", Some("The queue")));
}

#[test]
fn real_arguments_win() {
    let thought = markup("Go.</thought>[thoughtNumber]2</parameter>[totalThoughts]9");
    let mixed = step(json!({ "thought": thought, "step_number": 5, "totalThoughts": null }));
    assert_eq!((&*mixed.text, mixed.number, mixed.total), ("Go.", Some(StepNumber(5)), Some(9)));
    let whole = step(json!({ "thought": thought, "thoughtNumber": 5, "totalThoughts": 6 }));
    assert_eq!((whole.text, whole.total), (thought, Some(6)));
}

#[test]
fn quoted_markup_is_left() {
    for text in [
        "It sent x</thought>[thoughtNumber]2</parameter> and then stopped.",
        "It sent x</thought>[thoughtNumber]2 and then stopped.",
        "It sent `x</thought>[branchId]b` and stopped.",
        "It sent \"x</thought>[branchId]b\".",
        "The log has:\n</thought>\n[thoughtNumber]2</parameter>",
        "Each bad call ends in </thought>[thoughtNumber]2</parameter>",
        "See\n```\nx</thought>\n[branchId]b</parameter>\n```",
        "See\n```xml\nx</thought>\n[branchId]b</parameter>",
        "Like so. [thought]x</parameter>\n[thoughtNumber]2</parameter>\n</invoke>",
        "<thought>x</thought><title>y</title>",
        "Another tool's call. [a]x</parameter>[path]y</parameter>",
        "Never write</thought>",
    ] {
        let step = step(json!({ "thought": markup(text) }));
        assert_eq!((step.text, step.number, step.branch), (markup(text), None, None));
    }
}

#[test]
fn markup_is_read_after_a_quote_of_it() {
    let text = markup("I saw `x</thought>[branchId]b` in the log.");
    let step = step(json!({ "thought": text.clone() + &markup("</parameter>[totalThoughts]4") }));
    assert_eq!((step.text, step.total, step.branch), (text, Some(4), None));
}

proptest! {
    #![proptest_config(seeded::config(256))]

    #[test]
    fn any_text_comes_back_without_its_markup(
        text in "[a-zé<>/ \n=]{0,40}\\.", total in 1..99_u32, close in "(</parameter>)?(\n</invoke>)?",
    ) {
        let thought = format!("{text}</thought>\n{}{total}{close}", markup("[totalThoughts]"));
        let step = step(json!({ "thought": thought }));
        prop_assert_eq!((step.text, step.total), (text, Some(total)));
    }

    #[test]
    fn only_an_end_that_starts_with_a_closing_tag_is_ever_taken(
        text in "a(</thought>|</parameter>|\\[branchId\\]|<title>|</invoke>|[é<>` \n]){0,10}",
    ) {
        let sent = markup(&text);
        let kept = step(json!({ "thought": sent })).text;
        let taken = sent.strip_prefix(&kept).map(str::trim_start);
        prop_assert!(taken.is_some_and(|it| it.is_empty() || it.starts_with("</")));
    }
}
