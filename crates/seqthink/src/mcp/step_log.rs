//! The framed log of steps on standard error, for people watching.

use std::io::{IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use seqthink_core::answer::{Answer, StepAnswer};
use unicode_width::UnicodeWidthStr;

use seqthink_app::terminal;

const WIDEST: usize = 100;

/// Off unless a person is watching, since some hosts read any stderr as a failure.
pub fn observer() -> Option<fn(&Answer)> {
    let disabled = std::env::var("DISABLE_THOUGHT_LOGGING").unwrap_or_default();
    let is_on = match disabled.to_ascii_lowercase().as_str() {
        "true" | "1" => false,
        "false" | "0" => true,
        _ => std::io::stderr().is_terminal(),
    };
    is_on.then_some(log)
}

fn log(answer: &Answer) {
    let framed = match answer {
        Answer::Step(answer) if !answer.is_retry => {
            let (heading, colour) = heading(answer);
            frame(&heading, colour, &answer.step.text)
        }
        Answer::Concluded { artifact, .. } => {
            let heading = format!("✅ Conclusion of {}", artifact.chain.handle());
            frame(&heading, AnsiColor::Magenta, &artifact.conclusion.text)
        }
        _ => return,
    };
    // A log that cannot be written must not fail a step that is saved.
    let _ = anstream::stderr().write_all(framed.as_bytes());
}

fn heading(StepAnswer { step, .. }: &StepAnswer) -> (String, AnsiColor) {
    let count = format!("{}/{}", step.number, step.total);
    if step.is_revision {
        let revised = step.revises.map(|it| format!(" (revising thought {})", it.number));
        return (format!("🔄 Revision {count}{}", revised.unwrap_or_default()), AnsiColor::Yellow);
    }
    match &step.branch {
        Some(id) => {
            let from = step.branch_from.map(|it| format!("from thought {}, ", it.number));
            (format!("🌿 Branch {count} ({}ID: {id})", from.unwrap_or_default()), AnsiColor::Green)
        }
        None => (format!("💭 Thought {count}"), AnsiColor::Blue),
    }
}

fn frame(heading: &str, colour: AnsiColor, text: &str) -> String {
    let columns =
        terminal_size::terminal_size_of(std::io::stderr()).map_or(WIDEST, |(it, _)| it.0.into());
    let room = columns.clamp(24, WIDEST) - 4;
    let (heading, text) = (terminal::safe(heading), terminal::safe(text).replace('\t', "    "));
    let (heading, body) = (textwrap::wrap(&heading, room), textwrap::wrap(&text, room));
    let width = heading.iter().chain(&body).map(|line| line.width()).max().unwrap_or(0);
    let rows = |lines: &[std::borrow::Cow<'_, str>], style: Style| -> String {
        let pad = |line: &str| " ".repeat(width - line.width());
        lines.iter().map(|line| format!("│ {style}{line}{style:#}{} │\n", pad(line))).collect()
    };
    let rule = "─".repeat(width + 2);
    format!(
        "┌{rule}┐\n{}├{rule}┤\n{}└{rule}┘\n",
        rows(&heading, colour.on_default()),
        rows(&body, Style::new())
    )
}
