//! Splits a text into paragraphs, lists, tables and code.

const FENCE: &str = "```";
/// Deeper list items are drawn at this depth.
const DEEPEST: usize = 4;

pub enum Block<'a> {
    Paragraph(Vec<&'a str>),
    Heading(usize, &'a str),
    List(Vec<Item<'a>>),
    /// The first row is the header.
    Table(Vec<Vec<&'a str>>),
    /// What follows the opening fence, and the lines inside.
    Code(&'a str, Vec<&'a str>),
    /// Lines whose layout matters, such as an unfenced diff or a stack trace.
    Verbatim(Vec<&'a str>),
}

pub struct Item<'a> {
    pub depth: usize,
    /// `-`, `*`, `3.` or `3)`.
    pub marker: &'a str,
    pub lines: Vec<&'a str>,
}

pub fn blocks(text: &str) -> Vec<Block<'_>> {
    let lines: Vec<_> = text.lines().collect();
    let (mut blocks, mut rest) = (Vec::new(), &lines[..]);
    while let Some(start) = rest.iter().position(|line| !is_blank(line)) {
        rest = &rest[start..];
        let length = match fence(rest[0]) {
            Some(opening) => read_code(opening, rest, &mut blocks),
            None => {
                let run = run(rest);
                blocks.extend(prose(run).unwrap_or_else(|| vec![Block::Verbatim(run.to_vec())]));
                run.len()
            }
        };
        rest = &rest[length..];
    }
    blocks
}

fn is_blank(line: &str) -> bool {
    indent(line) == line.len()
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The number of backticks, and the word after them.
fn fence(line: &str) -> Option<(usize, &str)> {
    let line = Some(line.trim_matches([' ', '\t'])).filter(|it| it.starts_with(FENCE))?;
    let info = line.trim_start_matches('`');
    let is_word = info.chars().all(|c| c.is_alphanumeric() || "+#-./:".contains(c));
    is_word.then_some((line.len() - info.len(), info))
}

/// Gives the number of lines read. After a fence that is never closed, all is verbatim.
fn read_code<'a>(
    (width, info): (usize, &'a str),
    lines: &[&'a str],
    blocks: &mut Vec<Block<'a>>,
) -> usize {
    let closes = |line: &&str| fence(line).is_some_and(|it| it.0 >= width && it.1.is_empty());
    let Some(length) = lines[1..].iter().position(closes) else {
        blocks.push(Block::Verbatim(lines.to_vec()));
        return lines.len();
    };
    let code = &lines[1..=length];
    let filled = code.iter().filter(|line| !is_blank(line));
    let margin = filled.map(|line| indent(line)).fold(indent(lines[0]), usize::min);
    blocks.push(Block::Code(info, code.iter().map(|it| &it[margin.min(it.len())..]).collect()));
    length + 2
}

/// The lines up to a fence or a blank line. A list or indented code goes on past a blank line.
fn run<'l, 'a>(lines: &'l [&'a str]) -> &'l [&'a str] {
    let hangs = |line: &str| indent(line) > 0 || item(line).is_some();
    let mut last = 0;
    for (index, line) in lines.iter().enumerate().skip(1).filter(|(_, line)| !is_blank(line)) {
        if fence(line).is_some() || index > last + 1 && !(hangs(lines[last]) && hangs(line)) {
            break;
        }
        last = index;
    }
    &lines[..=last]
}

/// `None` where the lines are laid out as no prose is.
fn prose<'a>(run: &[&'a str]) -> Option<Vec<Block<'a>>> {
    if run.len() > 1 && run.iter().any(|line| line.starts_with('+') || line.starts_with("@@")) {
        return None;
    }
    let (mut blocks, mut indents) = (Vec::new(), Vec::new());
    for group in run.chunk_by(|one, next| one.starts_with('|') && next.starts_with('|')) {
        let &[line] = group else {
            blocks.push(table(group).map_or_else(|| Block::Verbatim(group.to_vec()), Block::Table));
            continue;
        };
        let margin = indent(line);
        if let Some((marker, text)) = item(line) {
            let is_listing = matches!(blocks.last(), Some(Block::List(_)));
            indents.retain(|&outer| is_listing && outer < margin);
            let item = Item { depth: indents.len().min(DEEPEST), marker, lines: vec![text] };
            indents.push(margin);
            match blocks.last_mut() {
                Some(Block::List(items)) => items.push(item),
                _ => blocks.push(Block::List(vec![item])),
            }
        } else if is_blank(line) {
            continue;
        } else if margin > 0 {
            let Some(Block::List(items)) = blocks.last_mut() else { return None };
            let item = items.last_mut().filter(|it| margin <= hang(&indents, it.marker))?;
            item.lines.push(&line[margin..]);
        } else if let Some(heading) = heading(line, run.len() == 1) {
            blocks.push(heading);
        } else if let Some(Block::Paragraph(lines)) = blocks.last_mut() {
            lines.push(line);
        } else {
            blocks.push(Block::Paragraph(vec![line]));
        }
    }
    Some(blocks)
}

/// How far a further line of the last item may be indented.
fn hang(indents: &[usize], marker: &str) -> usize {
    indents.last().unwrap_or(&0) + marker.len() + 2
}

/// A list item's marker and text.
fn item(line: &str) -> Option<(&str, &str)> {
    let (marker, text) = line[indent(line)..].split_once(' ')?;
    let is_marker = matches!(marker, "-" | "*") || number(marker).is_some();
    (is_marker && indent(text) == 0 && !text.is_empty()).then_some((marker, text))
}

/// The 3 of `3.` or `3)`.
pub fn number(marker: &str) -> Option<u16> {
    let digits = marker.strip_suffix(['.', ')'])?;
    digits.parse().ok().filter(|number: &u16| number.to_string() == digits)
}

/// A single `#` next to other lines is more likely a script's comment.
fn heading(line: &str, is_alone: bool) -> Option<Block<'_>> {
    let (marks, text) = line.split_once(' ')?;
    let levels = if is_alone { 1..=6 } else { 2..=6 };
    let is_heading = levels.contains(&marks.len()) && marks.bytes().all(|byte| byte == b'#');
    (is_heading && !is_blank(text)).then(|| Block::Heading(marks.len(), &text[indent(text)..]))
}

/// `None` unless every row has as many cells as the rule below the header.
fn table<'a>(lines: &[&'a str]) -> Option<Vec<Vec<&'a str>>> {
    let mut rows = lines.iter().map(|line| cells(line)).collect::<Option<Vec<_>>>()?;
    let rule = rows.remove(1);
    let is_rule = |cell: &&str| cell.contains('-') && cell.trim_matches(['-', ':']).is_empty();
    (rule.iter().all(is_rule) && rows.iter().all(|row| row.len() == rule.len())).then_some(rows)
}

/// A `|` in backticks or after a backslash ends no cell.
fn cells(line: &str) -> Option<Vec<&str>> {
    let inner = line.trim_end_matches(' ').strip_prefix('|')?.strip_suffix('|')?;
    let (mut is_code, mut previous) = (false, ' ');
    let ends_cell = move |c| {
        is_code ^= c == '`';
        std::mem::replace(&mut previous, c) != '\\' && c == '|' && !is_code
    };
    Some(inner.split(ends_cell).map(|cell| cell.trim_matches([' ', '\t'])).collect())
}
