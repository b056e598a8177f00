//! One chain: a window on its entries, beside its outline.

use std::cell::LazyCell;

use anyhow::Result;
use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use seqthink_core::Error;
use seqthink_core::model::{Chain, ChainId, Digest, Position, Status, StepNumber};
use seqthink_core::read::Target;
use seqthink_core::search::Matcher;

use super::frame::Frame;
use super::outline::{self, Group};
use super::params::{BadParam, Params};
use super::site::Visit;
use crate::render::html::{Card, Heading, Medium};
use crate::render::prose::Highlight;
use crate::render::rows::{self, MAX_LANES};
use seqthink_app::operations::{Find, FindStep, Found};
use seqthink_app::{Backend, system};

/// Entries on a first screen. The script widens the window as the reader scrolls.
const PAGE: u32 = 50;
const MAX_SHOWN: u32 = 5 * PAGE;
/// Entries shown above the one that a link points at.
const LEAD: u32 = 10;
/// How much of each text is shown, except in the entry that a link points at.
const SHOWN_BYTES: usize = 12_000;

/// The first and the last position shown.
struct Window {
    from: u32,
    to: u32,
    /// The position that a link points at.
    at: Option<u32>,
}

impl Window {
    fn new(params: &Params, last: u32) -> Result<Self, BadParam> {
        let around = |at: u32| match at {
            _ if at <= PAGE / 2 => 1,
            _ => (at - LEAD).min(last.saturating_sub(PAGE - 1)),
        };
        let (at, from, to) = (params.number("at")?, params.number("from")?, params.number("to")?);
        let from = from.or(at.map(around)).unwrap_or(1).min(last).max(1);
        let to = to.unwrap_or(from + PAGE - 1).clamp(from, from + MAX_SHOWN - 1).min(last);
        Ok(Self { from, to, at })
    }

    fn earlier(&self) -> u32 {
        self.from.saturating_sub(PAGE).max(1)
    }
}

#[derive(Template)]
#[template(path = "chain.html")]
struct Page<'a> {
    frame: Frame,
    chain: &'a Chain,
    heading: Heading<'a>,
    outline: Vec<Group>,
    window: Window,
    entries: String,
}

impl Page<'_> {
    fn link(&self, position: &Position) -> String {
        self.frame.medium.link(self.chain.id, *position)
    }
}

pub async fn page(Path((_, id)): Path<(String, String)>, visit: Visit) -> Response {
    let answer = visit.answer(move |visit, backend| {
        let step = visit.params.number("step")?.map(StepNumber);
        let found = match backend.run(Find(id.clone())) {
            Err(Error::NotFound(_)) if id.parse::<ChainId>().is_ok() => {
                return Ok(gone(visit, &id));
            }
            found => found?,
        };
        let (chain, now) = (found.target.chain(), system::now());
        let linked = match &found.target {
            Target::Artifact(artifact) => Some(artifact.position),
            Target::Chain(_) => {
                step.map(|number| backend.run(FindStep(chain.id, number))).transpose()?
            }
        };
        if let Some(position) = linked {
            return Ok(
                Redirect::to(&Medium::Viewer { now }.link(chain.id, position)).into_response()
            );
        }
        // Entries never change. Their ages do, by the minute.
        let version = format!(
            "{:?}",
            (chain.id, chain.head.last, chain.handle(), &chain.project, now.0 / 60_000)
        );
        visit.show_version(&Digest::of(version.as_bytes()), || render(visit, backend, &found))
    });
    answer.await
}

/// A page that showed the chain adds its project to the address.
fn gone(visit: &Visit, id: &str) -> Response {
    let (title, text) = match visit.params.get("project") {
        Some(_) => ("This chain was removed", format!("{id} is no longer in the store.")),
        None => ("Not found", format!("{id} was removed, or is in another store.")),
    };
    visit.message(StatusCode::NOT_FOUND, title, &text)
}

fn render(visit: &Visit, backend: &Backend, Found { target, ancestors }: &Found) -> Result<String> {
    let (chain, params) = (target.chain(), &visit.params);
    let frame = Frame::new(backend, &params.with("project", &chain.project))?;
    let (medium, window) = (frame.medium, Window::new(params, chain.head.last.0)?);
    let (matcher, may_write) =
        (Matcher::new(params.text("q")), LazyCell::new(|| visit.may_write()));
    let find = |text: &str| matcher.find(text);
    let matches: Highlight<'_> = params.filled("q").and(Some(&find));
    let mut entries = String::new();
    for row in rows::within(backend, target, Position(window.from)..=Position(window.to), MAX_LANES)
    {
        let row = &row?;
        let is_linked = window.at == Some(row.note.entry.position.0);
        let (max_bytes, highlight) =
            if is_linked { (usize::MAX, matches) } else { (SHOWN_BYTES, None) };
        let correctable =
            (row.note.findings().next().is_some() && *may_write).then_some(&chain.project);
        Card { medium, chain: chain.id, row, max_bytes, highlight, correctable }
            .render_into(&mut entries)?;
    }
    let heading = Heading { medium, target, ancestors };
    let outline = outline::of(backend, chain)?;
    Ok(Page { frame, chain, heading, outline, window, entries }.render()?)
}
