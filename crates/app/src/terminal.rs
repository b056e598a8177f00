//! Keeps users' text from acting on a terminal.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

/// The text with control characters, other than line feeds and tabs, shown as escapes.
pub fn safe(text: &str) -> Cow<'_, str> {
    if !text.contains(acts) {
        return text.into();
    }
    let text = text.replace("\r\n", "\n");
    let shown = |c: char| if acts(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(shown).collect::<String>().into()
}

/// The same JSON value, with the characters that JSON allows bare and a terminal acts on escaped.
pub fn safe_json(json: &str) -> Cow<'_, str> {
    if !json.contains(acts) {
        return json.into();
    }
    let shown = |c: char| if acts(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    json.chars().map(shown).collect::<String>().into()
}

/// Includes the marks that reorder what is shown.
fn acts(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Buffered standard output. Unlike `println!`, a closed pipe is an error and not a panic.
pub fn stdout() -> impl Write {
    BufWriter::with_capacity(64 << 10, io::stdout().lock())
}

/// Prints a text, made [`safe`], and a line break.
pub fn print(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", safe(text))
}

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", safe_json(&seqthink_core::text::json(value)))
}

/// Asks on standard error. Anything but yes is no, and so is a standard input that is no terminal.
pub fn confirm(question: &str) -> io::Result<bool> {
    if !io::IsTerminal::is_terminal(&io::stdin()) {
        return Ok(false);
    }
    write!(io::stderr(), "{} [y/N] ", safe(question))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
