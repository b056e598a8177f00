//! A chain as HTML: the parts that the viewer and the export share, and the export's own frame.

use std::io::Write;

use anyhow::Result;
use askama::Template;
use base64::Engine;
use seqthink_core::answer::Artifact;
use seqthink_core::model::{
    Body, ChainId, Entry, FindingId, FindingKind, Position, ProjectId, Timestamp, ToolCall,
};
use seqthink_core::read::Target;
use sha2::{Digest, Sha256};

use super::prose::{self, Highlight};
use super::rows::{self, MAX_LANES, Row, Shape};
pub use super::svg::icon;
use super::{svg, wording};
use seqthink_app::operations::Found;
use seqthink_app::{Backend, terminal};

pub const STYLES: &str = concat!(
    include_str!("../../assets/base.css"),
    include_str!("../../assets/graph.css"),
    include_str!("../../assets/entries.css")
);

/// Where the HTML will be read.
#[derive(Clone, Copy)]
pub enum Medium {
    Viewer { now: Timestamp },
    File,
}

impl Medium {
    /// A file outlasts any age that it could state.
    pub fn when(&self, at: Timestamp) -> String {
        match *self {
            Self::Viewer { now } => wording::age(at, now),
            Self::File => at.date().unwrap_or_default(),
        }
    }

    /// A file may hold several chains.
    fn anchor(&self, chain: ChainId, position: Position) -> String {
        match self {
            Self::Viewer { .. } => format!("s{}", position.0),
            Self::File => format!("{chain}-s{}", position.0),
        }
    }

    pub fn link(&self, chain: ChainId, position: Position) -> String {
        let anchor = self.anchor(chain, position);
        match self {
            Self::Viewer { .. } => format!("{chain}?at={}#{anchor}", position.0),
            Self::File => format!("#{anchor}"),
        }
    }
}

#[derive(Template)]
#[template(path = "heading.html")]
pub struct Heading<'a> {
    pub medium: Medium,
    pub target: &'a Target,
    pub ancestors: &'a [Artifact],
}

#[derive(Template)]
#[template(path = "entry.html")]
pub struct Card<'a> {
    pub medium: Medium,
    pub chain: ChainId,
    pub row: &'a Row,
    /// Each of its texts is cut to this.
    pub max_bytes: usize,
    pub highlight: Highlight<'a>,
    /// The chain's project, if the reader may withdraw and restore its findings.
    pub correctable: Option<&'a ProjectId>,
}

/// The form that withdraws a finding, or restores it.
#[derive(Template)]
#[template(path = "correction.html")]
pub struct Correction<'a> {
    pub project: &'a ProjectId,
    pub finding: FindingId,
    pub is_withdrawn: bool,
}

impl Card<'_> {
    fn correction(&self, finding: FindingId, is_withdrawn: bool) -> Result<String, askama::Error> {
        let form = self.correctable.map(|project| Correction { project, finding, is_withdrawn });
        form.map_or(Ok(String::new()), |form| form.render())
    }

    fn entry(&self) -> &Entry {
        &self.row.note.entry
    }

    fn class(&self) -> &'static str {
        Shape::of(&self.row.note).map_or("outcome", Shape::class)
    }

    fn link(&self, position: &Position) -> String {
        self.medium.link(self.chain, *position)
    }

    /// The start of a text, and whether that leaves anything out.
    fn clip<'t>(&self, text: &'t str) -> (&'t str, bool) {
        (&text[..text.floor_char_boundary(self.max_bytes)], text.len() > self.max_bytes)
    }

    fn plain(&self, text: &str) -> String {
        prose::text_to_html(text, self.highlight)
    }

    /// The text, and where formatting changed it, a hidden copy as it was written.
    fn prose(&self, text: &str) -> Result<String, askama::Error> {
        let (shown, is_cut) = self.clip(text);
        let formatted = prose::to_html(shown, self.highlight);
        let written = format!("<p>{}</p>", self.plain(shown));
        let mut html = format!("<div class=\"text\">{formatted}</div>");
        if written != formatted {
            html.extend(["<div class=\"written\">", &written, "</div>"]);
        }
        Ok(html + &self.more(is_cut)?)
    }

    fn code(&self, text: &str) -> Result<String, askama::Error> {
        let (shown, is_cut) = self.clip(text);
        Ok(format!("<pre><code>{}</code></pre>{}", self.plain(shown), self.more(is_cut)?))
    }

    /// What to say of a tool call that has no result.
    fn missing_result(&self) -> &'static str {
        match self.medium {
            Medium::Viewer { now } if wording::may_be_running(self.entry().at, now) => {
                wording::NO_RESULT_YET
            }
            _ => "outcome unknown",
        }
    }

    fn more(&self, is_cut: bool) -> Result<String, askama::Error> {
        let link = self.link(&self.entry().position);
        if is_cut { More { link }.render() } else { Ok(String::new()) }
    }

    fn parameters(&self, call: &ToolCall) -> String {
        let compact = seqthink_core::text::json(&call.parameters);
        let spread = || serde_json::to_string_pretty(&call.parameters).ok();
        (compact.len() > 80).then(spread).flatten().unwrap_or(compact)
    }
}

#[derive(Template)]
#[template(ext = "html", source = r#"<p><a class="more" href="{{ link }}">Show all of it</a></p>"#)]
struct More {
    link: String,
}

#[derive(Template)]
#[template(path = "export.html")]
struct Opening<'a> {
    title: &'a str,
    styles: String,
    styles_hash: String,
}

pub fn open(out: &mut dyn Write, title: &str) -> Result<()> {
    // A browser hashes the text with plain line feeds, however it was checked out.
    let styles = STYLES.replace('\r', "");
    let styles_hash = base64::prelude::BASE64_STANDARD.encode(Sha256::digest(&styles));
    Ok(Opening { title: &terminal::safe(title), styles, styles_hash }.write_into(out)?)
}

pub fn write(
    out: &mut dyn Write,
    backend: &Backend,
    Found { target, ancestors }: &Found,
    progress: &dyn Fn(),
) -> Result<()> {
    let (medium, chain) = (Medium::File, target.chain().id);
    let heading = Heading { medium, target, ancestors }.render()?;
    writeln!(out, "<section class=\"chain\">{}<ol class=\"entries\">", terminal::safe(&heading))?;
    for row in rows::all(backend, target, MAX_LANES) {
        progress();
        let card = Card {
            medium,
            chain,
            row: &row?,
            max_bytes: usize::MAX,
            highlight: None,
            correctable: None,
        }
        .render()?;
        writeln!(out, "{}", terminal::safe(&card))?;
    }
    Ok(writeln!(out, "</ol></section>")?)
}

pub fn close(out: &mut dyn Write) -> Result<()> {
    Ok(writeln!(out, "</main>\n</body>\n</html>")?)
}
