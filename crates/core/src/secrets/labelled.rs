//! Finds a label, a separator and a value, in whichever syntax they are written.

use std::ops::Range;

use super::command;
use super::label::Label;
use super::literal::{self, Literal};
use super::scan::{
    Spans, ends_with_any, head, is_any, is_base64, is_name_byte, span, starts_with_any,
};
use super::value::{self, SCHEMES, Syntax};

/// Blanks that may pad a separator, as in an aligned table of settings.
const MAX_PADDING: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    /// `=` with no blank around it.
    Equals,
    /// `:`, ` = `, `:=` or `=>`.
    Assignment,
    /// The end of an XML tag.
    Tag,
    /// The `(` or `,` before an argument.
    Argument,
    /// A blank, `is`, or the bar between a table's cells.
    Blank,
}

/// Looks only at the names in or before a mark, since reading each word of prose is slow.
pub fn find(text: &[u8], spans: &mut Spans) {
    for [a, b, c] in [*b"=:>", *b"-_(", *b"\"'|"] {
        find_near(text, memchr::memchr3_iter(a, b, c, text), spans);
    }
    for mark in ["ssword ", "SSWORD", "pass ", "cret ", "key ", "oken ", "earer ", " is "] {
        find_near(text, memchr::memmem::find_iter(text, mark), spans);
    }
}

fn find_near(text: &[u8], marks: impl Iterator<Item = usize>, spans: &mut Spans) {
    let mut done = 0;
    for mark in marks {
        let Some(unread) = text.get(done..mark) else { continue };
        let end = match span(&text[mark..], is_name_byte) {
            0 => mark - unread.iter().rev().take_while(|it| b" \t\"'`\\]*".contains(it)).count(),
            length => mark + length,
        };
        let length = text[done..end].iter().rev().take_while(|&&it| is_name_byte(it)).count();
        let name = end - length..end;
        let labelled = secret(text, name.clone());
        let found = labelled.or_else(|| command::password(text, name));
        done = found.as_ref().map_or(0, |found| found.end).max(end).max(mark);
        spans.extend(found);
    }
}

fn secret(text: &[u8], name: Range<usize>) -> Option<Range<usize>> {
    let label = Label::of(&text[name.clone()])?;
    // In `API key` and `public key`, the word before decides.
    let label = match text[..name.start] {
        [.., b'A'..=b'z', b' '] if is_any(&text[name.clone()], "key token") => {
            Label::of(&text[name.start.saturating_sub(MAX_PADDING)..name.end])?
        }
        _ => label,
    };
    let (before, rest, name) = (&text[..name.start], &text[name.end..], &text[name]);
    let (separator, rest) = separator(before, name, label, rest)?;
    let Literal { range, is_quoted } = literal::read(text, text.len() - rest.len())?;
    if let Some(range) = after_scheme(text, &range) {
        return Some(range);
    }
    let (value, after) = (&text[range.clone()], &text[range.end..]);
    let is_flag = name.starts_with(b"-");
    let is_variable = !name.iter().any(u8::is_ascii_lowercase);
    let is_last = ends_line(after) || is_flag && after.starts_with(b" -");
    let syntax = match separator {
        Separator::Tag if after.starts_with(b"</") => Syntax::Quoted,
        Separator::Tag => return None,
        Separator::Argument if !is_quoted => return None,
        Separator::Argument if is_flag => Syntax::Quoted,
        Separator::Blank if is_quoted && (is_flag || is_variable) => Syntax::Quoted,
        // The next word is a setting of its own.
        Separator::Blank if value.windows(2).any(|it| it[0] == b'=' && it[1] != b'=') => {
            return None;
        }
        Separator::Blank if is_flag && is_last => Syntax::Line,
        Separator::Argument | Separator::Blank => Syntax::Inline,
        // Markdown quotes code as well as values.
        _ if is_quoted && after.starts_with(b"`") => Syntax::Line,
        _ if is_quoted => Syntax::Quoted,
        Separator::Equals if is_flag || is_variable || is_in_list(before, after) => Syntax::Setting,
        Separator::Equals if !after.starts_with(b",") && !after.starts_with(b")") => Syntax::Line,
        _ if is_last && (name.contains(&b'-') || starts_line(before)) => Syntax::Line,
        _ => Syntax::Inline,
    };
    let is_echo = letters(head(name, 64)).eq(letters(head(value, 64)));
    if is_echo || !value::is_secret(label, syntax, value) {
        return None;
    }
    Some(if is_quoted {
        range
    } else {
        literal::whole(text, range, is_any(name, "cookie set-cookie"))
    })
}

/// The separator after a name, and the text after that.
fn separator<'a>(
    before: &[u8],
    name: &[u8],
    label: Label,
    rest: &'a [u8],
) -> Option<(Separator, &'a [u8])> {
    let closed = skip(rest, b"\"'`\\]*");
    let is_closed = closed.len() < rest.len();
    // As in Kubernetes: `name: DB_PASSWORD`, and then `value: ...`.
    let field = skip(closed, b" \t\r\n,\"");
    if starts_with_any(field, "value: value= value\"") {
        let rest = skip(&field["value".len()..], b"\":= ");
        let quote = field[..field.len() - rest.len()].ends_with(b"\"");
        return Some((Separator::Equals, &field[field.len() - rest.len() - usize::from(quote)..]));
    }
    let is_flag = name.starts_with(b"-");
    let marked = skip(closed, b" \t");
    // As in `the password for staging is ...`.
    let owner = marked
        .strip_prefix(b"for ")
        .map(|it| skip(&it[span(head(it, MAX_PADDING), is_name_byte)..], b" "));
    let marked = owner.filter(|it| it.starts_with(b"is ")).unwrap_or(marked);
    let (separator, rest) = match marked {
        [b':', b':' | b'/', ..] => return None,
        // A test's verdict, an image's tag, or a part of a resource's name.
        [b':', ..] if name == b"PASS" || ends_with_any(before, "/ :") => return None,
        [b':', b'-', rest @ ..] if before.ends_with(b"${") => (Separator::Equals, rest),
        [b':', b'=', rest @ ..] | [b'=', b'>' | b'=', rest @ ..] => (Separator::Assignment, rest),
        [b':', b' ', b'|' | b'>', rest @ ..] if skip(rest, b"-\r").starts_with(b"\n") => {
            (Separator::Assignment, skip(rest, b"-\r\n"))
        }
        [b':', rest @ ..] => (Separator::Assignment, after_type(rest).unwrap_or(rest)),
        // Nothing follows this `=`: the setting is empty.
        [b'=', b' ', ..]
            if marked.len() == rest.len() && !skip(&marked[1..], b" ").starts_with(b"\"") =>
        {
            return None;
        }
        [b'=', after @ ..] if marked.len() == rest.len() => (Separator::Equals, after),
        [b'=', rest @ ..] => (Separator::Assignment, rest),
        [b'|', b' ', rest @ ..] => (Separator::Blank, rest),
        [b'>', rest @ ..] if before.ends_with(b"<") => (Separator::Tag, rest),
        [b',', rest @ ..] if is_closed && (is_flag || ends_with_any(before, "(\" ('")) => {
            (Separator::Argument, rest)
        }
        [b'(', rest @ ..] if starts_with_any(name, "set with password") => {
            (Separator::Argument, rest)
        }
        [b'i', b's', b' ' | b':', rest @ ..] if label != Label::Token => (Separator::Blank, rest),
        _ if rest.starts_with(b" ")
            && (is_flag
                || name.contains(&b'_')
                || before.ends_with(b".")
                || label == Label::Secret && name != b"pass"
                || is_any(name, "bearer")) =>
        {
            (Separator::Blank, marked)
        }
        _ => return None,
    };
    // Markdown puts the colon inside the emphasis: `**Password:** ...`.
    Some((separator, skip(rest.strip_prefix(b"** ").unwrap_or(rest), b" \t")))
}

/// The text after the `str =` of `password: str = "..."`.
fn after_type(rest: &[u8]) -> Option<&[u8]> {
    let is_type = |byte: u8| is_name_byte(byte) || b" &[]<>|".contains(&byte);
    let (kind, rest) = rest.split_at(span(head(rest, MAX_PADDING), is_type));
    rest.strip_prefix(b"= ").filter(|_| kind.ends_with(b" "))
}

/// The credential in a value such as `Bearer abc`.
pub fn after_scheme(text: &[u8], value: &Range<usize>) -> Option<Range<usize>> {
    let end = value.start + span(head(&text[value.start..], 8), |it| it.is_ascii_alphabetic());
    let has_scheme = is_any(&text[value.start..end], SCHEMES) && text.get(end) == Some(&b' ');
    let range = has_scheme.then(|| literal::read(text, end + 1))??.range;
    is_credential(&text[range.clone()]).then(|| literal::whole(text, range, false))
}

fn is_credential(value: &[u8]) -> bool {
    // Base64 of a short `user:password` may have no digit.
    let is_basic = value.len() >= 8
        && value.len().is_multiple_of(4)
        && value.iter().all(|&byte| is_base64(byte))
        && value.iter().filter(|it| it.is_ascii_uppercase()).count() * 4 > value.len()
        && value.iter().any(u8::is_ascii_lowercase);
    is_basic || value::is_secret(Label::Token, Syntax::Inline, value)
}

/// Whether a setting is one of a query string's or a connection string's.
fn is_in_list(before: &[u8], after: &[u8]) -> bool {
    ends_with_any(before, "? & ;") || matches!(after, [b'&' | b';', b'A'..=b'z', ..])
}

/// Whether only indentation or the start of a dotted key comes before on the line.
fn starts_line(before: &[u8]) -> bool {
    let near = before.iter().rev().take(2 * MAX_PADDING);
    let mut near = near.skip_while(|&&byte| is_name_byte(byte) || byte == b'.');
    near.find(|byte| !b" \t".contains(byte)).is_none_or(|&byte| byte == b'\n')
}

fn ends_line(after: &[u8]) -> bool {
    matches!(skip(after, b" \t"), [] | [b'\r' | b'\n' | b'#' | b'"' | b'\'' | b'`' | b'\\', ..])
}

fn skip<'a>(text: &'a [u8], bytes: &[u8]) -> &'a [u8] {
    &text[span(head(text, MAX_PADDING), |byte| bytes.contains(&byte))..]
}

fn letters(name: &[u8]) -> impl Iterator<Item = u8> {
    name.iter().filter(|it| it.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase)
}
