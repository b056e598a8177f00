//! Prose as Markdown that others will render, with all escaped that they would misread.

use seqthink_app::terminal;

use super::blocks::{Block, Item, blocks, number};
use super::spans::{Span, spans};

const LINE_BREAK: &str = "  \n";

pub fn to_markdown(text: &str) -> String {
    blocks(&terminal::safe(text)).iter().map(block).collect::<Vec<_>>().join("\n\n")
}

/// A text with no line breaks, to go in a line of a document.
pub fn line_to_markdown(text: &str) -> String {
    inline(&spans(&terminal::safe(text)))
}

/// The text as a block of code.
pub fn fenced(text: &str) -> String {
    fence("", &terminal::safe(text))
}

fn fence(info: &str, code: &str) -> String {
    let fence = "`".repeat(most_backticks(code).max(2) + 1);
    format!("{fence}{info}\n{code}\n{fence}")
}

fn most_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn block(block: &Block<'_>) -> String {
    match block {
        Block::Paragraph(text) => lines(text, ""),
        Block::Heading(level, text) => format!("{} {}", "#".repeat(*level), inline(&spans(text))),
        Block::List(items) => list(items),
        Block::Table(rows) => table(rows),
        Block::Code(info, lines) => fence(info, &lines.join("\n")),
        Block::Verbatim(lines) => fence("", &lines.join("\n")),
    }
}

fn lines(lines: &[&str], margin: &str) -> String {
    let lines: Vec<_> = lines.iter().map(|line| opening_no_block(inline(&spans(line)))).collect();
    lines.join(&format!("{LINE_BREAK}{margin}"))
}

fn opening_no_block(mut line: String) -> String {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let (mark, rest) = (line.as_bytes().get(digits), line.get(digits + 1..).unwrap_or_default());
    let is_apart = rest.is_empty() || rest.starts_with([' ', '\t']);
    let opens = match mark {
        Some(b'.' | b')') => digits > 0 && is_apart,
        Some(b'*') => digits == 0 && is_apart,
        Some(b'#' | b'>' | b'-' | b'+' | b'=' | b'|' | b':') => digits == 0,
        _ => false,
    };
    if opens {
        line.insert(digits, '\\');
    }
    line
}

fn list(items: &[Item<'_>]) -> String {
    // The marker of the latest item at each depth.
    let mut open = Vec::<String>::new();
    let write = |item: &Item<'_>| {
        let sibling = open.drain(item.depth.min(open.len())..).next();
        let marker = marker_after(sibling.as_deref(), item.marker);
        let outer = open.iter().map(|it| it.len() + 1).sum();
        // Only a list that starts at 1 may follow a paragraph directly.
        let is_odd_start =
            sibling.is_none() && outer > 0 && number(&marker).is_some_and(|n| n != 1);
        let text = lines(&item.lines, &" ".repeat(outer + marker.len() + 1));
        let line = format!("{}{:outer$}{marker} {text}", if is_odd_start { "\n" } else { "" }, "");
        open.push(marker);
        line
    };
    items.iter().map(write).collect::<Vec<_>>().join("\n")
}

/// Renderers count on from a list's first number. A change between `.` and `)` starts a new list.
fn marker_after(sibling: Option<&str>, marker: &str) -> String {
    let numbers = sibling.and_then(number).zip(number(marker));
    let Some((previous, own)) = numbers else { return marker.into() };
    let follows = previous.checked_add(1) == Some(own);
    format!(
        "{own}{}",
        if sibling.is_some_and(|it| it.ends_with('.')) == follows { '.' } else { ')' }
    )
}

fn table(rows: &[Vec<&str>]) -> String {
    let row = |cells: &Vec<&str>| {
        let cells = cells.iter().map(|cell| inline(&spans(cell)).replace('|', "\\|"));
        format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
    };
    let mut lines: Vec<_> = rows.iter().map(row).collect();
    lines.insert(1, format!("|{}", " --- |".repeat(rows[0].len())));
    lines.join("\n")
}

fn inline(spans: &[Span<'_>]) -> String {
    let write = |span: &Span<'_>| match span {
        Span::Text(text) => escape(text),
        Span::Code(code) => match most_backticks(code) {
            0 => format!("`{code}`"),
            most => format!("{0} {code} {0}", "`".repeat(most + 1)),
        },
        Span::Strong(inner) => format!("**{}**", inline(inner)),
        Span::Link { label, address } => format!("[{}]({})", inline(label), escape(address)),
    };
    spans.iter().map(write).collect()
}

/// Escapes no more than it must, since the file is also read as it is.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_spaced = || before.ends_with(' ') && after.starts_with(' ');
        let acts = match c {
            '`' | '[' => true,
            '*' | '~' | '$' => !is_spaced(),
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            '\\' => after.chars().next().is_none_or(|next| next.is_ascii_punctuation()),
            '<' => !after.starts_with(' '),
            '&' => after
                .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#')
                .starts_with(';'),
            // These would close a heading.
            '#' => {
                (before.is_empty() || before.ends_with([' ', '\t']))
                    && !after.starts_with(char::is_alphanumeric)
            }
            _ => false,
        };
        escaped.extend(acts.then_some('\\').into_iter().chain([c]));
    }
    escaped
}
