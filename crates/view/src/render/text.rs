//! Rows in a terminal: an entry's lines, and the graph to their left.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use seqthink_core::model::{Body, FindingKind, Step, Timestamp};
use seqthink_core::read::Note;
use seqthink_core::text;

use super::graph::{BRANCH_COLOURS, Stroke};
use super::rows::{Arrows, Row, Shape};
use super::screen::{BAD, BOLD, DIM, FINAL, GOOD, NAME, NOTABLE, PLAIN, Screen};
use super::wording;

const LINE_COLOURS: [AnsiColor; 1 + BRANCH_COLOURS] = [
    AnsiColor::Blue,
    AnsiColor::Cyan,
    AnsiColor::Yellow,
    AnsiColor::Magenta,
    AnsiColor::Green,
    AnsiColor::BrightRed,
    AnsiColor::BrightBlue,
];

pub type Phrase = (Style, String);

/// What an entry is, and what sets it apart.
pub fn heading(note: &Note) -> Vec<Phrase> {
    match &note.entry.body {
        Body::Step(step) => {
            let style = if note.revised_by.is_some() { DIM } else { BOLD };
            let remarks = note
                .remarks()
                .into_iter()
                .map(|remark| (if remark.starts_with("branch") { NAME } else { NOTABLE }, remark));
            [(style, format!("Step {}", step.number))].into_iter().chain(remarks).collect()
        }
        Body::Conclusion(conclusion) => {
            let remark = conclusion.merge_remark().map(|remark| (NOTABLE, remark));
            let title = (FINAL.bold(), format!("Conclusion: {}", conclusion.title));
            [title].into_iter().chain(remark).collect()
        }
        Body::Outcome(outcome) => vec![
            (BOLD, format!("Tool result of step {}", outcome.number)),
            (if outcome.success { GOOD } else { BAD }, wording::verdict(outcome)),
            (NOTABLE, if outcome.mocked { "mocked".into() } else { String::new() }),
        ],
        Body::Retraction(retraction) => vec![(NOTABLE, retraction.heading())],
        Body::Upload(upload) => vec![(BOLD, format!("Uploaded as {}", upload.remote_id))],
    }
}

/// The lines below the heading.
pub fn body(screen: Screen, note: &Note, room: usize) -> Vec<String> {
    let paragraphs = match &note.entry.body {
        Body::Step(step) => {
            let findings = note.findings().map(|(finding, is_withdrawn)| {
                let style = if finding.kind == FindingKind::Decision { GOOD } else { BAD };
                (if is_withdrawn { DIM } else { style }, finding.describe(is_withdrawn))
            });
            [(PLAIN, step.text.clone())].into_iter().chain(findings).chain(facts(step)).collect()
        }
        Body::Conclusion(conclusion) => vec![
            (PLAIN, conclusion.text.clone()),
            (DIM, format!("Artifact: {}", conclusion.artifact)),
        ],
        Body::Outcome(outcome) => vec![(DIM, outcome.text())],
        Body::Retraction(retraction) => vec![(DIM, retraction.text())],
        Body::Upload(_) => Vec::new(),
    };
    let faded = note.revised_by.map(|_| DIM);
    let wrap = |(style, text): &Phrase| screen.wrap(faded.unwrap_or(*style), text, room);
    paragraphs.iter().flat_map(wrap).collect()
}

fn facts(step: &Step) -> impl Iterator<Item = Phrase> {
    let paths: Vec<_> = step.files.iter().map(|file| file.path.as_str()).collect();
    let call =
        step.tool_call.as_ref().map(|it| format!("{} {}", it.tool, text::json(&it.parameters)));
    let facts = [
        (NAME, "Tool call", call),
        (DIM, "Files", (!paths.is_empty()).then(|| paths.join(", "))),
        (DIM, "Next", step.next_step.clone()),
    ];
    facts
        .into_iter()
        .filter_map(|(style, label, value)| Some((style, format!("{label}: {}", value?))))
}

/// Draws a row and the gap below it.
pub fn draw(out: &mut impl Write, screen: Screen, row: &Row, now: Timestamp) -> io::Result<()> {
    // An upload shows with its conclusion.
    if matches!(row.note.entry.body, Body::Upload(_)) {
        return Ok(());
    }
    let (first, rest) = (node_line(row), lines_below(row));
    let room = screen.width.saturating_sub(first.len()).max(2);
    let entry = &row.note.entry;
    let mut phrases = if row.note.is_outcome_unknown && wording::may_be_running(entry.at, now) {
        let running = heading(&Note { is_outcome_unknown: false, ..row.note.clone() });
        [running, vec![(NOTABLE, wording::NO_RESULT_YET.into())]].concat()
    } else {
        heading(&row.note)
    };
    if !row.is_same_sitting {
        phrases.extend([(DIM, entry.author.clone()), (DIM, wording::age(entry.at, now))]);
    }
    let mut lines = screen.flow(&phrases, room);
    lines.extend(body(screen, &row.note, room));
    if let Some(id) = &row.remote_id {
        lines.extend(screen.wrap(DIM, &format!("Remote id: {id}"), room));
    }
    let (first, rest) = (paint(screen, &first), paint(screen, &rest));
    for (index, line) in lines.iter().map(String::as_str).chain([""]).enumerate() {
        let graph = if index == 0 { &first } else { &rest };
        writeln!(out, "{}{line}", if line.is_empty() { graph.trim_end() } else { graph })?;
    }
    Ok(())
}

/// One column of the graph.
type Cell = (Style, char);

const BLANK: Cell = (PLAIN, ' ');

fn paint(screen: Screen, cells: &[Cell]) -> String {
    let paint = |&(style, glyph): &Cell| match glyph {
        ' ' => " ".into(),
        _ => screen.paint(style, glyph.encode_utf8(&mut [0; 4])),
    };
    cells.iter().map(paint).collect()
}

fn line_style(colour: usize) -> Style {
    LINE_COLOURS[colour % LINE_COLOURS.len()].on_default()
}

/// A terminal has room for one lane of arrows, which they share.
fn shared_arrows(row: &Row) -> Option<Arrows> {
    row.arrows?.into_iter().reduce(|one, other| Arrows {
        leave: one.leave || other.leave,
        pass: one.pass || other.pass,
        arrive: one.arrive || other.arrive,
    })
}

fn node_line(row: &Row) -> Vec<Cell> {
    let slice = &row.slice;
    let own = slice.node.lane;
    let peel = slice.peels_from.map(|lane| (lane, slice.node.colour));
    let links = [peel, slice.stem.map(|stem| (stem.lane, stem.colour))];
    // The colour of the link that runs between a lane and the next.
    let link_after = |lane: usize| {
        let spans = |&(other, _): &(usize, usize)| (own.min(other)..own.max(other)).contains(&lane);
        links.into_iter().flatten().find(spans).map(|(_, colour)| line_style(colour))
    };
    let mut cells = Vec::new();
    if let Some(Arrows { leave, pass, arrive }) = shared_arrows(row) {
        let glyphs = match (leave || pass, arrive || pass) {
            (false, false) => [' ', ' '],
            (false, true) => ['╭', '→'],
            (true, false) => ['╰', '╌'],
            (true, true) if arrive => ['├', '→'],
            (true, true) if leave => ['├', '╌'],
            (true, true) => ['┆', ' '],
        };
        cells.extend(glyphs.map(|glyph| (NOTABLE, glyph)));
    }
    for (lane, stroke) in slice.strokes.iter().enumerate() {
        let (left, right) = (lane.checked_sub(1).and_then(link_after), link_after(lane));
        let style = left.or(right).filter(|_| !stroke.up && !stroke.down);
        let style = style.unwrap_or(line_style(stroke.colour));
        let passing = (style, junction(stroke, left.is_some(), right.is_some()));
        cells.push(node(row).filter(|_| lane == own).unwrap_or(passing));
        cells.push(right.map_or(BLANK, |style| (style, '─')));
    }
    cells
}

fn lines_below(row: &Row) -> Vec<Cell> {
    let arrow = shared_arrows(row).map(|it| (it.arrive || it.pass).then_some((NOTABLE, '┆')));
    let lanes = row.slice.strokes.iter().map(|it| it.down.then(|| (line_style(it.colour), '│')));
    arrow.into_iter().chain(lanes).flat_map(|cell| [cell.unwrap_or(BLANK), BLANK]).collect()
}

fn node(row: &Row) -> Option<Cell> {
    let own = line_style(row.slice.node.colour);
    Some(match Shape::of(&row.note)? {
        _ if row.note.revised_by.is_some() => (DIM, '○'),
        Shape::Step => (own, '●'),
        Shape::Tool => (own, '■'),
        Shape::Decision => (GOOD, '◆'),
        Shape::DeadEnd => (BAD, '✗'),
        Shape::Conclusion => (FINAL, '★'),
    })
}

fn junction(stroke: &Stroke, left: bool, right: bool) -> char {
    match (stroke.up, stroke.down, left, right) {
        (false, false, false, false) => ' ',
        (false, false, _, _) => '─',
        (false, true, true, true) => '┬',
        (false, true, true, false) => '╮',
        (false, true, false, true) => '╭',
        (true, _, true, false) => '┤',
        (true, _, false, true) => '├',
        // Also where a link only crosses the lane.
        _ => '│',
    }
}
