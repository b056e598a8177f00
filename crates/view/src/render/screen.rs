//! Standard output as a person sees it: its width, its colours, and text fitted to it.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use seqthink_core::model::Status;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use seqthink_app::terminal;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default();
pub const NAME: Style = AnsiColor::Cyan.on_default();
pub const FINAL: Style = AnsiColor::Magenta.on_default();

const NARROWEST: usize = 20;
const SEPARATOR: &str = " · ";

#[derive(clap::Args)]
pub struct Options {
    /// Columns to fit the text to [default: COLUMNS, else the terminal's width, else no limit]
    #[arg(long, value_name = "COLUMNS", value_parser = clap::value_parser!(u16).range(NARROWEST as i64..))]
    pub width: Option<u16>,
}

#[derive(Clone, Copy)]
pub struct Screen {
    pub width: usize,
    is_coloured: bool,
}

impl Screen {
    pub fn new(options: &Options) -> Self {
        let columns = || std::env::var("COLUMNS").ok()?.parse().ok().filter(|&it| it > 0);
        // This asks the other standard streams too, so the text still fits a pager.
        let measured = || terminal_size::terminal_size().map(|(width, _)| width.0);
        let width = options.width.or_else(columns).or_else(measured);
        Self {
            width: width.map_or(usize::MAX / 2, usize::from).max(NARROWEST),
            is_coloured: AutoStream::choice(&io::stdout()) != ColorChoice::Never,
        }
    }

    /// Buffered. A Windows console is set up to take colours.
    pub fn out(self) -> Box<dyn Write> {
        if self.is_coloured {
            Box::new(BufWriter::new(AutoStream::always(io::stdout().lock())))
        } else {
            Box::new(terminal::stdout())
        }
    }

    pub fn paint(self, style: Style, text: &str) -> String {
        if self.is_coloured { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    /// Users' text as lines of at most `room` columns. A wrapped line keeps its indent.
    pub fn wrap(self, style: Style, text: &str, room: usize) -> Vec<String> {
        let text = terminal::safe(text).replace('\t', "    ");
        let lines = text.trim_end().lines().flat_map(|line| wrap_line(line.trim_end(), room));
        lines.map(|line| self.paint(style, &line)).collect()
    }

    /// Short phrases side by side, on as many lines as they need.
    pub fn flow(self, phrases: &[(Style, String)], room: usize) -> Vec<String> {
        let (mut lines, mut used) = (Vec::<String>::new(), 0);
        for (style, phrase) in phrases.iter().filter(|(_, phrase)| !phrase.is_empty()) {
            for (index, part) in wrap_line(&flat(phrase), room).iter().enumerate() {
                let joined = used + SEPARATOR.width() + part.width();
                match lines.last_mut().filter(|_| index == 0 && joined <= room) {
                    Some(line) => {
                        line.extend([self.paint(DIM, SEPARATOR), self.paint(*style, part)]);
                        used = joined;
                    }
                    None => {
                        lines.push(self.paint(*style, part));
                        used = part.width();
                    }
                }
            }
        }
        lines
    }
}

pub fn status_style(status: Status) -> Style {
    match status {
        Status::Open => NOTABLE,
        Status::Finished => GOOD,
        Status::Concluded => FINAL,
    }
}

/// Users' text, safe and on one line.
pub fn flat(text: &str) -> String {
    terminal::safe(text).replace(['\n', '\t'], " ")
}

/// The text in at most `room` columns, with `…` where it was cut.
pub fn cut(text: &str, room: usize) -> Cow<'_, str> {
    if text.width() <= room {
        return text.into();
    }
    let mut used = 0;
    let fits = |&c: &char| {
        used += columns_of(c);
        used < room
    };
    text.chars().take_while(fits).chain(['…']).collect::<String>().into()
}

/// Never too few: the selector that turns a symbol into an emoji also widens it.
fn columns_of(c: char) -> usize {
    if c == '\u{fe0f}' { 1 } else { c.width().unwrap_or(0) }
}

fn wrap_line(line: &str, room: usize) -> Vec<Cow<'_, str>> {
    if line.len() <= room {
        return vec![line.into()];
    }
    let indent = line.len() - line.trim_start_matches(' ').len();
    // textwrap counts a symbol as narrow even where a selector makes an emoji of it.
    let widened = line.matches('\u{fe0f}').count().min(room / 2);
    let options = textwrap::Options::new(room - widened)
        .subsequent_indent(&line[..indent.min(room / 4)])
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(line, options)
}
