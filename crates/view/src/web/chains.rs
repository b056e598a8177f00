//! The list of a project's chains.

use std::collections::BTreeSet;

use askama::Template;
use axum::response::Response;
use seqthink_app::operations::{Cursor, ListChains};
use seqthink_core::model::{Chain, Status};

use super::frame::Frame;
use super::params::{BadParam, Params};
use super::site::Visit;
use crate::render::{filter, wording};

const PAGE: usize = 50;
const NAMED_AUTHORS: usize = 12;
const STATUSES: [Status; 3] = [Status::Open, Status::Finished, Status::Concluded];

#[derive(Template)]
#[template(path = "chains.html")]
struct Page {
    frame: Frame,
    filter: filter::Chains,
    chains: Vec<Chain>,
    has_newer: bool,
    older: Option<Cursor>,
}

impl Page {
    fn authors(&self) -> BTreeSet<&str> {
        let tips = self.chains.iter().flat_map(|it| it.head.authors.iter().take(NAMED_AUTHORS));
        tips.map(|tip| tip.author.as_str()).collect()
    }
}

fn read_filter(params: &Params) -> Result<filter::Chains, BadParam> {
    let status = |name: &str| {
        let mut known = STATUSES.into_iter();
        known
            .find(|it| it.to_string().eq_ignore_ascii_case(name.trim()))
            .ok_or("use open, finished or concluded")
    };
    Ok(filter::Chains {
        statuses: params
            .read("status", |names| names.split(',').map(status).collect())?
            .unwrap_or_default(),
        agent: filter::Agent(params.filled("agent").map(str::to_owned)),
        since: params.read("since", filter::moment)?,
        until: params.read("until", filter::moment)?,
    })
}

pub async fn page(visit: Visit) -> Response {
    let answer = visit.answer(|visit, backend| {
        let (frame, filter) = (Frame::new(backend, &visit.params)?, read_filter(&visit.params)?);
        let parse = |it: &str| it.to_owned().try_into().map_err(|_| "follow the list's own links");
        let mut cursor = visit.params.read("before", parse)?;
        let read = |cursor| {
            let request = ListChains { projects: frame.shown(), cursor, ..Default::default() };
            filter.read(backend, request).take(PAGE + 1).collect::<Result<Vec<_>, _>>()
        };
        let mut chains = read(cursor)?;
        // Every older chain has moved up, or is gone.
        if chains.is_empty() && cursor.take().is_some() {
            chains = read(None)?;
        }
        let older = chains.get(PAGE).map(|_| Cursor::after(&chains[PAGE - 1]));
        chains.truncate(PAGE);
        visit.show(&Page { frame, filter, chains, has_newer: cursor.is_some(), older })
    });
    answer.await
}
