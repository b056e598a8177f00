//! One chain: a window on its entries, beside its outline.

use anyhow::Result;
use askama::Template;
use axum::extract::{Path, Query};
use axum::response::{IntoResponse, Redirect, Response};
use seqthink_core::model::{Chain, Digest, Position, Status, StepNumber};
use seqthink_core::read::Target;

use super::frame::Frame;
use super::outline::{self, Group};
use super::site::Visit;
use crate::render::html::{Card, Heading, Medium};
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

/// The query string. All but `step` are positions.
#[derive(serde::Deserialize)]
pub struct Asked {
    at: Option<u32>,
    from: Option<u32>,
    to: Option<u32>,
    step: Option<StepNumber>,
}

/// The first and the last position shown.
struct Window {
    from: u32,
    to: u32,
}

impl Window {
    fn new(asked: &Asked, last: u32) -> Self {
        let around = |at: u32| match at {
            ..=PAGE => 1,
            _ => (at - LEAD).min(last.saturating_sub(PAGE - 1)),
        };
        let from = asked.from.or(asked.at.map(around)).unwrap_or(1).min(last).max(1);
        let to = asked.to.unwrap_or(from + PAGE - 1).clamp(from, from + MAX_SHOWN - 1).min(last);
        Self { from, to }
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

pub async fn page(
    visit: Visit,
    Path((_, id)): Path<(String, String)>,
    Query(asked): Query<Asked>,
) -> Response {
    let answer = visit.answer(move |visit, backend| {
        let found = backend.run(Find(id))?;
        let (chain, now) = (found.target.chain(), system::now());
        let linked = match (&found.target, asked.step) {
            (Target::Artifact(artifact), _) => Some(artifact.position),
            (_, step) => step.map(|number| backend.run(FindStep(chain.id, number))).transpose()?,
        };
        if let Some(position) = linked {
            return Ok(
                Redirect::to(&Medium::Viewer { now }.link(chain.id, position)).into_response()
            );
        }
        // Entries never change. Their ages do, by the minute.
        let version = format!("{:?}", (chain.id, chain.head.last, &chain.name, now.0 / 60_000));
        visit.show_version(&Digest::of(version.as_bytes()), || render(backend, &found, &asked))
    });
    answer.await
}

fn render(backend: &Backend, Found { target, ancestors }: &Found, asked: &Asked) -> Result<String> {
    let chain = target.chain();
    let frame = Frame::new(backend, Some(&chain.project.0))?;
    let (medium, window) = (frame.medium, Window::new(asked, chain.head.last.0));
    let mut entries = String::new();
    for row in rows::within(backend, target, Position(window.from)..=Position(window.to), MAX_LANES)
    {
        let row = &row?;
        let is_linked = asked.at == Some(row.note.entry.position.0);
        let max_bytes = if is_linked { usize::MAX } else { SHOWN_BYTES };
        Card { medium, chain: chain.id, row, max_bytes, highlight: None }
            .render_into(&mut entries)?;
    }
    let heading = Heading { medium, target, ancestors };
    let outline = outline::of(backend, chain)?;
    Ok(Page { frame, chain, heading, outline, window, entries }.render()?)
}
