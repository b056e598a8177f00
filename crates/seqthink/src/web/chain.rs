//! One chain: a window on its entries, beside its outline.

use anyhow::Result;
use askama::Template;
use axum::extract::{Path, Query};
use axum::response::{IntoResponse, Redirect, Response};
use seqthink_core::Error;
use seqthink_core::model::{Chain, Digest, Position, Status, StepNumber};
use seqthink_core::read::{self, Target};
use seqthink_core::store::{Access, Transaction};

use super::frame::Frame;
use super::outline::{self, Section};
use super::site::Visit;
use crate::render::html::{Card, Heading, Medium};
use crate::render::rows::{MOST_LANES, Rows};
use crate::system;

/// Entries on a first screen. The script widens the window as the reader scrolls.
const PAGE: u32 = 50;
const MOST_SHOWN: u32 = 5 * PAGE;
/// Entries shown above the one that a link points at.
const LEAD: u32 = 10;
/// Of each text, except in the entry that a link points at.
const SHOWN_BYTES: usize = 12_000;

/// All but `step` are positions.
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
        let to = asked.to.unwrap_or(from + PAGE - 1).clamp(from, from + MOST_SHOWN - 1).min(last);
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
    outline: Vec<Section>,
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
    let answer = visit.answer(move |visit, store| {
        let transaction = &mut *store.begin(Access::Read)?;
        let target = read::find_by_prefix(transaction, visit.scope(), &id)?;
        let (chain, now) = (target.chain(), system::now());
        if let Some(position) = meant_entry(transaction, &target, asked.step)? {
            return Ok(
                Redirect::to(&Medium::Viewer { now }.link(chain.id, position)).into_response()
            );
        }
        // Entries never change. Their ages do, by the minute.
        let version = format!("{:?}", (chain.id, chain.head.last, &chain.name, now.0 / 60_000));
        visit.show_version(&Digest::of(version.as_bytes()), || {
            render(transaction, visit, &target, &asked)
        })
    });
    answer.await
}

/// The entry that an artifact's id or a step's number stands for.
fn meant_entry(
    transaction: &mut dyn Transaction,
    target: &Target,
    step: Option<StepNumber>,
) -> Result<Option<Position>> {
    match (target, step) {
        (Target::Artifact(artifact), _) => Ok(Some(artifact.position)),
        (Target::Chain(chain), Some(number)) => {
            let missing = || Error::Invalid(format!("This chain has no step {number}."));
            Ok(Some(transaction.numbered(chain.key, number, 1)?.pop().ok_or_else(missing)?))
        }
        (Target::Chain(_), None) => Ok(None),
    }
}

fn render(
    transaction: &mut dyn Transaction,
    visit: &Visit,
    target: &Target,
    asked: &Asked,
) -> Result<String> {
    let chain = target.chain();
    let frame = Frame::new(transaction, &visit.scope().project, Some(&chain.project.0))?;
    let (medium, window) = (frame.medium, Window::new(asked, chain.head.last.0));
    let mut rows = Rows::new(transaction, target, Position(window.from), MOST_LANES)?;
    let (mut entries, mut next) = (String::new(), window.from);
    while next <= window.to {
        let read = rows.read(transaction, window.to + 1 - next)?;
        for row in &read {
            let is_linked = asked.at == Some(row.note.entry.position.0);
            let most_bytes = if is_linked { usize::MAX } else { SHOWN_BYTES };
            Card { medium, chain: chain.id, row, most_bytes }.render_into(&mut entries)?;
        }
        next += read.len().max(1) as u32;
    }
    let ancestors = &read::ancestors(transaction, visit.scope(), chain)?;
    let heading = Heading { medium, target, ancestors };
    let outline = outline::of(transaction, chain)?;
    Ok(Page { frame, chain, heading, outline, window, entries }.render()?)
}
