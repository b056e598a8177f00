//! Splits a line into text, code, bold text and links.

/// A longer run of backticks is a fence, or no mark at all.
const MAX_BACKTICKS: usize = 2;

pub enum Span<'a> {
    Text(&'a str),
    Code(&'a str),
    Strong(Vec<Span<'a>>),
    Link { label: Vec<Span<'a>>, address: &'a str },
}

pub fn spans(line: &str) -> Vec<Span<'_>> {
    let (mut spans, mut done, mut from) = (Vec::new(), 0, 0);
    while let Some(at) = line[from..].find(['`', '*', '[']).map(|at| from + at) {
        let (before, rest) = (line[..at].chars().next_back(), &line[at..]);
        let run = rest.bytes().take_while(|&byte| byte == rest.as_bytes()[0]).count();
        let found = match rest.as_bytes()[0] {
            b'`' => code(before, rest, run),
            b'*' => strong(before, rest),
            _ => link(before, rest),
        };
        from = at + run;
        if let Some((span, after)) = found {
            spans.extend((done < at).then(|| Span::Text(&line[done..at])));
            spans.push(span);
            done = line.len() - after.len();
            from = done;
        }
    }
    spans.extend((done < line.len()).then(|| Span::Text(&line[done..])));
    spans
}

/// A span, and the text after it.
type Found<'a> = Option<(Span<'a>, &'a str)>;

fn code(before: Option<char>, text: &str, run: usize) -> Found<'_> {
    if run > MAX_BACKTICKS || before.is_some_and(|c| c.is_ascii_alphanumeric() || c == '\\') {
        return None;
    }
    let (inner, after) = text[run..].split_once(&text[..run])?;
    let inner = if run == 1 { inner } else { inner.trim_matches(' ') };
    let runs_on = after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '`');
    (is_snug(inner) && !runs_on).then_some((Span::Code(inner), after))
}

/// Not the stars of `**/*.rs`, `x**2` or `**kwargs`.
fn strong(before: Option<char>, text: &str) -> Found<'_> {
    let (inner, after) = text.strip_prefix("**")?.split_once('*')?;
    let after = after.strip_prefix('*')?;
    let (first, last) = (inner.chars().next()?, inner.chars().next_back()?);
    // Scripts with no spaces put the stars between two letters.
    let is_edge = |outside: Option<char>, inside: char, marks: &str| {
        outside.is_none_or(|c| marks.contains(c) || !c.is_ascii() && inside.is_alphabetic())
    };
    let opens = (first.is_alphanumeric() || first == '`') && is_edge(before, first, " (\"");
    let closes = last != '/' && is_edge(after.chars().next(), last, " .,;:!?)\"");
    (opens && closes && is_snug(inner)).then(|| (Span::Strong(spans(inner)), after))
}

fn link(before: Option<char>, text: &str) -> Found<'_> {
    let (label, rest) = text[1..].split_at(text[1..].find(['[', ']'])?);
    let rest = rest.strip_prefix("](")?;
    let ends = |c: char| c.is_whitespace() || "()<>\"\\`|".contains(c);
    let (address, after) = rest.split_at(rest.find(ends)?);
    let is_web = ["http://", "https://", "mailto:"].iter().any(|it| address.starts_with(it));
    let opens = before.is_none_or(|c| !c.is_ascii_alphanumeric() && !"!\\]".contains(c));
    let after = after.strip_prefix(')').filter(|_| is_web && opens && is_snug(label))?;
    Some((Span::Link { label: spans(label), address }, after))
}

fn is_snug(inner: &str) -> bool {
    !inner.is_empty() && inner.trim().len() == inner.len()
}
