//! Prose as HTML. Markup in it stays text, and nothing loads.

use std::ops::Range;

use askama::filters::{Escaper, Html};
use seqthink_app::terminal;

use super::blocks::{Block, blocks};
use super::spans::{Span, spans};

/// Finds the parts of a text to highlight, in order.
pub type Highlight<'a> = Option<&'a dyn Fn(&str) -> Vec<Range<usize>>>;

pub fn to_html(text: &str, highlight: Highlight<'_>) -> String {
    let mut writer = Writer { html: String::new(), highlight };
    blocks(&terminal::safe(text)).iter().for_each(|block| writer.block(block));
    writer.html
}

/// The text as it was written, with none of it read as Markdown.
pub fn text_to_html(text: &str, highlight: Highlight<'_>) -> String {
    let mut writer = Writer { html: String::new(), highlight };
    writer.text(&terminal::safe(text));
    writer.html
}

struct Writer<'a> {
    html: String,
    highlight: Highlight<'a>,
}

impl Writer<'_> {
    /// `tag` is a name and any attributes.
    fn element(&mut self, tag: &str, content: impl FnOnce(&mut Self)) {
        self.html.extend(["<", tag, ">"]);
        content(self);
        self.html.extend(["</", tag.split(' ').next().unwrap_or(tag), ">"]);
    }

    fn block(&mut self, block: &Block<'_>) {
        match block {
            Block::Paragraph(lines) => self.element("p", |it| it.lines(lines)),
            // Below the page's own headings.
            Block::Heading(_, text) => self.element("h3", |it| it.lines(&[text])),
            // A marker is shown as written: it may be a minus sign, or a number out of order.
            Block::List(items) => self.element("ul", |it| {
                for item in items {
                    it.element(&format!("li class=\"d{}\" dir=\"auto\"", item.depth), |it| {
                        it.element("span", |it| it.html.extend([item.marker, " "]));
                        it.element("p", |it| it.lines(&item.lines));
                    });
                }
            }),
            Block::Table(rows) => self.element("table dir=\"auto\"", |it| {
                for (index, row) in rows.iter().enumerate() {
                    let tag = if index == 0 { "th" } else { "td" };
                    it.element("tr", |it| {
                        row.iter().for_each(|cell| it.element(tag, |it| it.lines(&[cell])));
                    });
                }
            }),
            Block::Code(info, lines) => self.element("pre", |it| {
                if !info.is_empty() {
                    it.element("small", |it| it.text(info));
                }
                it.element("code", |it| it.text(&lines.join("\n")));
            }),
            Block::Verbatim(lines) => {
                self.element("p class=\"verbatim\"", |it| it.text(&lines.join("\n")));
            }
        }
    }

    fn lines(&mut self, lines: &[&str]) {
        for (index, line) in lines.iter().enumerate() {
            self.html.extend((index > 0).then_some('\n'));
            self.spans(&spans(line));
        }
    }

    fn spans(&mut self, spans: &[Span<'_>]) {
        for span in spans {
            match span {
                Span::Text(text) => self.text(text),
                Span::Code(code) => self.element("code dir=\"ltr\"", |it| it.text(code)),
                Span::Strong(inner) => self.element("strong", |it| it.spans(inner)),
                Span::Link { label, address } => {
                    let address = text_to_html(address, None);
                    let tag = format!("a href=\"{address}\" title=\"{address}\"");
                    self.element(&tag, |it| it.spans(label));
                }
            }
        }
    }

    fn text(&mut self, text: &str) {
        let mut done = 0;
        for found in self.highlight.map(|find| find(text)).unwrap_or_default() {
            let parts = text.get(done..found.start).zip(text.get(found.clone()));
            let Some((before, word)) = parts else { continue };
            self.escaped(before);
            self.element("mark", |it| it.escaped(word));
            done = found.end;
        }
        self.escaped(&text[done..]);
    }

    fn escaped(&mut self, text: &str) {
        let _ = Html.write_escaped_str(&mut self.html, text);
    }
}
