//! A row's part of the graph as SVG. Its lines stretch to the height of the text beside it.

use super::graph::Slice;
use super::rows::{Arrows, Row, Shape};

const LANE_WIDTH: usize = 18;
const MARGIN: usize = 12;
const ARROW_LANE_WIDTH: usize = 6;
const ARROW_GUTTER: usize = 22;
/// The middle of a row's heading, as entries.css places it.
const NODE_Y: usize = 28;
/// Where a stem has reached its lane. No row of a step is shorter.
const STEM_Y: usize = 58;

pub fn draw(row: &Row) -> String {
    let slice = &row.slice;
    let left = MARGIN + row.arrows.map_or(0, |_| ARROW_GUTTER);
    let x = |lane: usize| left + lane * LANE_WIDTH;
    let width = x(slice.strokes.len().saturating_sub(1)) + MARGIN;
    let (own, colour) = (x(slice.node.lane), slice.node.colour);
    let mut parts = lines(slice, x);
    for (lane, &arrows) in row.arrows.iter().flatten().enumerate() {
        parts.extend(arrow(arrows, ARROW_GUTTER - 8 - lane * ARROW_LANE_WIDTH, own));
    }
    if let Some(shape) = Shape::of(&row.note) {
        let figure = if row.note.revised_by.is_some() { HOLLOW } else { figure(shape) };
        parts.push(format!(
            r#"<g class="node c{colour}" transform="translate({own} {NODE_Y})">{figure}</g>"#
        ));
    }
    format!(r#"<svg class="graph" width="{width}" aria-hidden="true">{}</svg>"#, parts.concat())
}

/// A node on its own, for a list or a legend.
pub fn icon(shape: Shape, colour: usize) -> String {
    let figure = figure(shape);
    format!(
        r#"<svg class="icon node c{colour}" viewBox="-11 -11 22 22" aria-hidden="true">{figure}</svg>"#
    )
}

fn lines(slice: &Slice, x: impl Fn(usize) -> usize) -> Vec<String> {
    let own = x(slice.node.lane);
    let mut parts = Vec::new();
    for (lane, stroke) in slice.strokes.iter().enumerate().filter(|(_, it)| it.up || it.down) {
        let is_new_stem = slice.stem.is_some_and(|stem| stem.lane == lane);
        let top = if stroke.up {
            0
        } else if is_new_stem {
            STEM_Y
        } else {
            NODE_Y
        };
        let bottom = (!stroke.down).then_some(NODE_Y);
        parts.push(vertical(&format!("c{}", stroke.colour), x(lane), top, bottom));
    }
    if let Some(stem) = slice.peels_from {
        parts.push(curve(slice.node.colour, (x(stem), 0), (own, NODE_Y)));
    }
    parts.extend(slice.stem.map(|stem| curve(stem.colour, (own, NODE_Y), (x(stem.lane), STEM_Y))));
    parts
}

/// With no bottom, it runs to the end of the row.
fn vertical(class: &str, x: usize, top: usize, bottom: Option<usize>) -> String {
    let bottom = bottom.map_or("100%".into(), |y| y.to_string());
    format!(r#"<line class="{class}" x1="{x}" x2="{x}" y1="{top}" y2="{bottom}"/>"#)
}

fn curve(colour: usize, (x1, y1): (usize, usize), (x2, y2): (usize, usize)) -> String {
    let (lower, upper) = (y2 - 10, y1 + 10);
    format!(r#"<path class="c{colour}" d="M{x1} {y1}C{x1} {lower} {x2} {upper} {x2} {y2}"/>"#)
}

fn arrow(arrows: Arrows, x: usize, node: usize) -> Vec<String> {
    let (tip, turned) = (node - 10, NODE_Y + 7);
    let dotted = |path: String| format!(r#"<path class="back" d="{path}"/>"#);
    let mut parts = Vec::new();
    if arrows.pass {
        parts.push(vertical("back", x, 0, None));
    }
    if arrows.leave {
        parts.push(dotted(format!("M{x} 0V{}q0 7 7 7H{node}", NODE_Y - 7)));
    }
    if arrows.arrive {
        parts.push(dotted(format!("M{x} {turned}q0-7 7-7H{tip}")));
        parts.extend((!arrows.pass).then(|| vertical("back", x, turned, None)));
        parts.push(format!(r#"<path class="tip" d="M{} {NODE_Y}l-6-4v8z"/>"#, tip + 3));
    }
    parts
}

const HOLLOW: &str = r#"<circle class="hollow" r="4.5"/>"#;

fn figure(shape: Shape) -> &'static str {
    match shape {
        Shape::Step => r#"<circle r="6"/>"#,
        Shape::Tool => {
            r#"<rect class="tool" x="-8.5" y="-8.5" width="17" height="17" rx="5"/><path d="M-4-3l3 3-3 3M1 3h3"/>"#
        }
        Shape::Decision => r#"<circle class="decision" r="9"/><path d="M-3.5 0l2.5 2.5 4.5-5"/>"#,
        Shape::DeadEnd => r#"<circle class="deadend" r="9"/><path d="M-3-3l6 6m0-6l-6 6"/>"#,
        Shape::Conclusion => {
            r#"<circle class="conclusion" r="11"/><path d="M-3 5v-9.5h7l-2 2.5 2 2.5h-7"/>"#
        }
    }
}
