//! A chain as a Mermaid flowchart.
//!
//! Mermaid refuses a diagram of over 50,000 characters, or with too many edges. So a long chain
//! keeps the steps that matter most, and its edges count the steps that they pass over.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::io::Write;

use anyhow::Result;
use seqthink_core::model::{Body, Head, Position, Span};
use seqthink_core::read::Target;
use seqthink_core::text;

use super::graph::BRANCH_COLOURS;
use super::rows::{self, MAX_LANES, Row, Shape};
use seqthink_app::Backend;

const MAX_NODES: usize = 120;
const LABEL_CHARS: usize = 72;
const BRANCH_CHARS: usize = 24;
/// A label's size once escaped. With the limits above, this keeps a diagram within Mermaid's limit on text.
const LABEL_BYTES: usize = 220;
const BRANCH_BYTES: usize = 48;

const LINE_COLOURS: [&str; 1 + BRANCH_COLOURS] =
    ["#64748b", "#0891b2", "#d97706", "#c026d3", "#65a30d", "#e11d74", "#2563eb"];
const CLASSES: [(&str, &str); 6] = [
    ("plain", "fill:#f8fafc,stroke:#94a3b8,color:#0f172a"),
    ("tool", "fill:#e0f2fe,stroke:#0284c7,color:#0c4a6e"),
    ("decision", "fill:#dcfce7,stroke:#16a34a,color:#14532d"),
    ("deadend", "fill:#fee2e2,stroke:#dc2626,color:#7f1d1d"),
    ("conclusion", "fill:#ede9fe,stroke:#7c3aed,color:#3b0764,stroke-width:2px"),
    ("superseded", "fill:#f8fafc,stroke:#cbd5e1,color:#64748b,stroke-dasharray:4 3"),
];

/// The nearest node above a step, and how many steps up to that one were left out.
#[derive(Clone, Copy)]
struct Anchor {
    node: Position,
    skipped: u32,
}

pub fn write(
    out: &mut dyn Write,
    backend: &Backend,
    target: &Target,
    progress: &dyn Fn(),
) -> Result<()> {
    let head = &target.chain().head;
    let kept = choose(backend, target)?;
    let mut forks: HashMap<_, Option<Anchor>> =
        head.branches.iter().filter_map(|branch| Some((branch.from?, None))).collect();
    let mut tips = HashMap::<Option<String>, Option<Anchor>>::new();
    // The colour of each edge; none for a revision.
    let mut edges = Vec::new();
    writeln!(out, "flowchart TD")?;
    for row in rows::all(backend, target, MAX_LANES) {
        progress();
        let row = row?;
        let entry = &row.note.entry;
        let Some(shape) = Shape::of(&row.note) else { continue };
        let (here, step) = (entry.position, entry.step());
        let fork = step.and_then(|step| forks.get(&step.branch_from?.position?).copied()).flatten();
        let branch = step.and_then(|step| step.branch.as_ref());
        let tip = tips.entry(branch.cloned()).or_insert(fork);
        if kept.contains(&here) {
            writeln!(out, "    {}", node(&row, shape))?;
            if let Some(above) = tip.replace(Anchor { node: here, skipped: 0 }) {
                let opened = branch.filter(|_| fork.is_some());
                writeln!(out, "    s{} -->{} s{}", above.node.0, edge(opened, above), here.0)?;
                edges.push(Some(row.slice.node.colour));
            }
            let revised = step.and_then(|step| step.revises?.position);
            if let Some(revised) = revised.filter(|revised| kept.contains(revised)) {
                writeln!(out, "    s{} -.->|revises| s{}", here.0, revised.0)?;
                edges.push(None);
            }
        } else if let Some(tip) = tip {
            tip.skipped += 1;
        }
        forks.entry(here).and_modify(|fork| *fork = *tip);
    }
    let total = (head.steps + head.conclusions) as usize;
    if kept.len() < total {
        writeln!(out, "    shortened[\"Showing {} of {total} steps\"]:::superseded", kept.len())?;
    }
    styles(out, &edges)
}

fn styles(out: &mut dyn Write, edges: &[Option<usize>]) -> Result<()> {
    for (class, style) in CLASSES {
        writeln!(out, "    classDef {class} {style}")?;
    }
    for (colour, stroke) in LINE_COLOURS.iter().enumerate() {
        let own = (0..edges.len()).filter(|&index| edges[index] == Some(colour));
        let own: Vec<_> = own.map(|index| index.to_string()).collect();
        if !own.is_empty() {
            writeln!(out, "    linkStyle {} stroke:{stroke},stroke-width:2px", own.join(","))?;
        }
    }
    Ok(())
}

fn choose(backend: &Backend, target: &Target) -> Result<HashSet<Position>> {
    let landmarks = landmarks(&target.chain().head);
    let mut best = BinaryHeap::new();
    for note in backend.entries(target) {
        let note = note?;
        let (here, Some(shape)) = (note.entry.position, Shape::of(&note)) else {
            continue;
        };
        let is_revision = note.entry.step().is_some_and(|step| step.is_revision);
        let rank = match shape {
            _ if here == Position::FIRST || here == target.end() => 5,
            Shape::Conclusion => 4,
            Shape::Decision | Shape::DeadEnd => 3,
            _ if landmarks.contains(&here) => 2,
            _ if is_revision || note.revised_by.is_some() => 1,
            Shape::Step | Shape::Tool => 0,
        };
        // Among equals, round positions are spread evenly along the chain.
        best.push(Reverse((rank, here.0.trailing_zeros(), here)));
        if best.len() > MAX_NODES {
            best.pop();
        }
    }
    Ok(best.into_iter().map(|Reverse((.., position))| position).collect())
}

/// The steps that give the graph its shape.
fn landmarks(head: &Head) -> HashSet<Position> {
    let spans = head.branches.iter().map(|branch| branch.span).chain(head.main);
    let forks = head.branches.iter().filter_map(|branch| branch.from);
    spans.flat_map(|Span(first, last)| [first, last]).chain(forks).collect()
}

fn node(row: &Row, shape: Shape) -> String {
    let label = match &row.note.entry.body {
        Body::Step(step) => {
            match (row.note.findings().min_by_key(|it| (it.1, Reverse(it.0.kind))), &step.tool_call)
            {
                (Some((finding, is_withdrawn)), _) => {
                    format!("{} · {}", step.number, finding.describe(is_withdrawn))
                }
                (_, Some(call)) => format!("{} · {}: {}", step.number, call.tool, step.text),
                _ => format!("{} · {}", step.number, step.text),
            }
        }
        Body::Conclusion(conclusion) => format!("Conclusion: {}", conclusion.title),
        Body::Outcome(_) | Body::Upload(_) | Body::Retraction(_) => String::new(),
    };
    let (open, close) = match shape {
        Shape::Step | Shape::Decision => ("(", ")"),
        Shape::Tool => ("[[", "]]"),
        Shape::DeadEnd => ("{{", "}}"),
        Shape::Conclusion => ("([", "])"),
    };
    let class = if row.note.revised_by.is_some() { "superseded" } else { shape.class() };
    let label = escape(&text::line(&label, LABEL_CHARS), LABEL_BYTES);
    format!("s{}{open}\"{label}\"{close}:::{class}", row.note.entry.position.0)
}

fn edge(opened: Option<&String>, above: Anchor) -> String {
    let branch = opened.map(|id| escape(&text::line(id, BRANCH_CHARS), BRANCH_BYTES));
    let skipped = (above.skipped > 0).then(|| text::count(above.skipped, "more step"));
    let label: Vec<_> = branch.into_iter().chain(skipped).collect();
    if label.is_empty() { String::new() } else { format!("|\"{}\"|", label.join(", ")) }
}

/// Mermaid reads HTML, Markdown, maths, icons and some of its own keywords even inside quotes. So
/// all but letters and inert punctuation is written as `#code;`.
fn escape(text: &str, max_bytes: usize) -> String {
    let text = seqthink_app::terminal::safe(text);
    let mut escaped = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let is_inert = match c {
            ' ' => !escaped.ends_with("direction"),
            // Neither a list's number nor part of an address.
            '.' => !escaped.ends_with("www") && !escaped.bytes().all(|it| it.is_ascii_digit()),
            ':' => chars.peek() == Some(&' '),
            '-' | '+' | '=' => !escaped.is_empty(),
            ',' | '\'' | '?' | '/' | '·' | '…' | '、' | '。' => true,
            _ => c.is_alphanumeric(),
        };
        let written = if is_inert { c.to_string() } else { format!("#{};", u32::from(c)) };
        if escaped.len() + written.len() > max_bytes {
            return escaped + "…";
        }
        escaped += &written;
    }
    escaped
}
